export { type KindSurvey, type SurveyOptions, type SurveyReport, survey } from "../commands/survey.js";
export { type Acceptance, type AcceptOptions, acceptSurvey } from "../commands/survey-accept.js";
export { type Proposals, type ProposeOptions, proposeSources } from "../commands/survey-discover.js";
export { type AdrCheck, type AdrProblem, checkAdrs } from "./adr/check.js";
export { type Adr, findAdr, listAdrs } from "./adr/records.js";
export { commonSections } from "./count/common-sections.js";
export type { FieldDecision } from "./review/derive.js";
export type { Finding as SurveyFinding } from "./runtime/audit.js";
