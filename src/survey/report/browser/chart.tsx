import { type PlotOptions, plot } from "@observablehq/plot";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** A plot as wide as its place. To a screen reader it is one picture, so its figures must also be in the page. */
export function Chart({ label, options }: { label: string; options: (width: number) => PlotOptions }) {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (width === 0) return;
    const picture = plot({ width, style: { fontSize: "12px" }, ...options(width) });
    picture.setAttribute("aria-hidden", "true");
    box.current?.replaceChildren(picture);
  }, [width, options]);
  return <div ref={box} class="chart" role="img" aria-label={label} />;
}
