import type { ComponentChildren } from "preact";
import type { PageData, PageKind, PageNote } from "../page-data.js";
import { number } from "./format.js";
import { Dim, Files } from "./parts.js";

/** A section of the page that lists what the survey found besides the fields. */
export interface Topic {
  id: string;
  title: string;
  lead?: string;
  notes: (PageNote & { kind?: string })[];
  count: number;
  /** What to say when the count is nought. Without it, such a topic is left out. */
  none?: string;
  needsAttention?: boolean;
  more?: ComponentChildren;
}

export function listTopics(data: PageData, kinds: readonly PageKind[]): Topic[] {
  const of = (key: "drift" | "former" | "proposals" | "clusters" | "audit" | "disagreements") =>
    kinds.flatMap(({ kind, [key]: notes }) => notes.map((note) => ({ ...note, kind })));
  const kindsWith = (hasBaseline: boolean) =>
    kinds.flatMap((one) => (one.hasBaseline === hasBaseline ? one.kind : [])).join(", ");
  const topics: (Omit<Topic, "count"> & { count?: number })[] = [
    {
      id: "drift",
      title: "Drift",
      lead: kindsWith(false) && `There are no earlier counts for ${kindsWith(false)}, so only the schema was compared.`,
      notes: of("drift"),
      none: kindsWith(true) && `No drift in ${kindsWith(true)}.`,
      needsAttention: true,
    },
    { id: "former", title: "No longer written", notes: of("former") },
    { id: "proposals", title: "Would change in the schema", notes: of("proposals") },
    {
      id: "clusters",
      title: "Clusters",
      lead: "Keys that the runtime takes for one field. A cluster acts only once its ADR is accepted.",
      notes: of("clusters"),
      none: "None was proposed.",
      more: kinds.map((kind) => kind.clusterNotes && <ClusterNotes key={kind.kind} kind={kind} />),
    },
    {
      id: "audit",
      title: "Audit",
      lead: `The runtime's answer (${data.runtime}) was checked against the counts. Where they differ, the counts win.`,
      notes: of("audit"),
      none: "It passed.",
      needsAttention: true,
    },
    { id: "disagreements", title: "Where the two counts disagree", notes: of("disagreements") },
    {
      id: "passed-over",
      title: "Passed over",
      notes: [],
      count: data.passedOver.reduce((sum, { count }) => sum + count, 0),
      none: data.offline ? "An offline survey sees no files, so it cannot tell." : "No file was passed over.",
      more: data.passedOver.map((group) => <PassedOver {...group} />),
    },
    {
      id: "unfetched",
      title: "Sources not fetched",
      notes: data.unfetched,
      none: data.offline
        ? "An offline survey fetches nothing: its counts are the recorded ones."
        : "Every source was read.",
      needsAttention: true,
    },
    { id: "no-history", title: "Sources with no history", notes: data.history?.without ?? [] },
    { id: "warnings", title: "Warnings", notes: data.warnings, needsAttention: true },
  ];
  return topics
    .map((topic) => ({ count: topic.notes.length, ...topic }))
    .filter(({ count, none }) => count > 0 || none !== undefined);
}

const ClusterNotes = ({ kind }: { kind: PageKind }) => (
  <details>
    <summary>The runtime's notes on {kind.kind}</summary>
    <pre>{kind.clusterNotes}</pre>
  </details>
);

const PassedOver = ({ why, count, files }: PageData["passedOver"][number]) => (
  <details>
    <summary>
      {why.charAt(0).toUpperCase() + why.slice(1)} <span class="tag">{number(count)}</span>
    </summary>
    {count > files.length && <Dim>The first {number(files.length)} are listed.</Dim>}
    <Files files={files} />
  </details>
);
