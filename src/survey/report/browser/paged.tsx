import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { number } from "./format.js";

interface Props<Item> {
  items: readonly Item[];
  /** How many to show at first. */
  first: number;
  /** Each item's element has `data-item`, and can take the focus. */
  children: (shown: Item[]) => ComponentChildren;
}

const STEP = 200;

/** Draws a long list a part at a time, which keeps the page quick. */
export function Paged<Item>({ items, first, children }: Props<Item>) {
  const [added, setAdded] = useState({ items, count: 0 });
  const count = first + (added.items === items ? added.count : 0);
  const box = useRef<HTMLDivElement>(null);
  // The keyboard goes on from the first new item.
  useLayoutEffect(() => {
    if (added.count > 0) box.current?.querySelectorAll<HTMLElement>("[data-item]")[count - STEP]?.focus();
  }, [added]);
  const left = items.length - count;
  return (
    <div ref={box}>
      {children(items.slice(0, count))}
      {left > 0 && (
        <button type="button" class="more" onClick={() => setAdded({ items, count: count - first + STEP })}>
          Show {left > STEP ? `${STEP} more of ${number(left)}` : `${left} more`}
        </button>
      )}
    </div>
  );
}
