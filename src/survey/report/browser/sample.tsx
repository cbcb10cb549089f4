import type { PageKind, PageUsage } from "../page-data.js";
import { counted, inWords, number } from "./format.js";
import { Dim, Files, Share } from "./parts.js";

const MOST_SECTIONS = 12;

/** What the examples of one kind are like, apart from their fields. */
export function Sample({ kind, isOpen }: { kind: PageKind; isOpen: boolean }) {
  const { unit, total, distinct, owners, dialects, failures, sections } = kind;
  const shares = (usage: PageUsage) => (
    <>
      <Share count={usage.count} total={total} of={unit} /> <Share count={usage.owners} total={owners} of="owners" />
    </>
  );
  return (
    <details class="sample" open={isOpen}>
      <summary>
        <strong>{kind.kind}</strong>{" "}
        <span class="dim">
          {counted(total, unit === "files" ? "file" : "entry", unit)}, {number(distinct)} distinct, from{" "}
          {counted(owners, "owner")}
        </span>
      </summary>
      <p>Dialects: {inWords(dialects)}.</p>
      {kind.unseen.length > 0 && <p>Hosts' settings that no example has: {kind.unseen.join(", ")}.</p>}
      <h3>Refused by a strict parser</h3>
      {failures.length === 0 && <Dim>None.</Dim>}
      {failures.map((failure) => (
        <>
          <div class="usage">
            <span>{failure.name.replaceAll("-", " ")}</span> {shares(failure)}
          </div>
          <Files files={failure.examples} />
        </>
      ))}
      {sections.length > 0 && <h3>{kind.kind === "hook" ? "Events" : "Body sections"}</h3>}
      {sections.slice(0, MOST_SECTIONS).map((section) => (
        <div class="usage">
          <span>{section.name}</span> {shares(section)}
        </div>
      ))}
    </details>
  );
}
