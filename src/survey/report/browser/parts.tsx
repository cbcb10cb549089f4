import type { ComponentChildren } from "preact";
import type { PageFile } from "../page-data.js";
import { number } from "./format.js";
import { Paged } from "./paged.js";

/** A key or a value, as it was written. */
export const Code = ({ text }: { text: string }) => <code>{text.trim() ? text : JSON.stringify(text)}</code>;

/** The figures say it all, so the bar is for the eye alone. */
export const Share = ({ count, total, of }: { count: number; total: number; of: string }) => (
  <span class="share" data-of={of}>
    <meter value={count} max={total} aria-hidden="true" />
    <span>
      {number(count)}
      <span class="dim">
        /{number(total)} <span class="unit">{of}</span>
      </span>
    </span>
  </span>
);

export const Files = ({ files }: { files: readonly PageFile[] }) => (
  <Paged items={files} first={10}>
    {(shown) => (
      <ul class="files">
        {shown.map(({ name, address }) => (
          <li data-item tabIndex={-1}>
            {address ? (
              <a href={address} rel="noreferrer">
                {name}
              </a>
            ) : (
              name
            )}
          </li>
        ))}
      </ul>
    )}
  </Paged>
);

export const Dim = ({ children }: { children: ComponentChildren }) => <p class="dim">{children}</p>;
