import { Paged } from "./paged.js";
import { Code, Dim } from "./parts.js";
import type { Topic } from "./topics.js";

export function Findings({ topic: { id, title, lead, notes, count, none, more } }: { topic: Topic }) {
  return (
    <section aria-labelledby={id}>
      <h2 id={id}>{title}</h2>
      {lead && <Dim>{lead}</Dim>}
      {count === 0 && none && <p>{none}</p>}
      {notes.length > 0 && (
        <Paged items={notes} first={8}>
          {(shown) => (
            <ul class="notes">
              {shown.map(({ kind, subject, message }) => (
                <li data-item tabIndex={-1}>
                  {kind && <span class="tag">{kind}</span>} {subject && <Code text={subject} />} {message}
                </li>
              ))}
            </ul>
          )}
        </Paged>
      )}
      {more}
    </section>
  );
}
