import { setFlagsFromString } from "node:v8";
import { type SurveyOptions, survey } from "../../commands/survey.js";

import { renderDiagnostics } from "../render/diagnostics.js";
import { renderSurvey } from "../render/survey.js";
import { printAside, report } from "../terminal.js";

export async function run(flags: SurveyOptions): Promise<void> {
  // V8 lets the heap grow to four times what is live before it collects, and a long survey makes garbage to fill it.
  setFlagsFromString("--heap-growing-percent=40");
  const result = await survey({ ...flags, onProgress }).finally(clearProgress);
  report(result, flags.json, () => [...renderDiagnostics(result.diagnostics), ...renderSurvey(result)]);
}

let isShowingProgress = false;

const onProgress: SurveyOptions["onProgress"] = ({ step, done, total }) => {
  const text = `${step} ${done}/${total} sources`;
  clearProgress();
  isShowingProgress = process.stderr.isTTY === true && done < total;
  if (isShowingProgress) process.stderr.write(text);
  else if (done === total && step === "fetched") printAside([text]);
};

function clearProgress(): void {
  if (isShowingProgress) process.stderr.write("\r\u001b[K");
}
