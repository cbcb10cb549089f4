import { axisY, dot, type PlotOptions, ruleY } from "@observablehq/plot";
import { Chart } from "./chart.js";
import { percent } from "./format.js";
import type { Row } from "./rows.js";

const MOST_ROWS = 15;

/** The table's first rows, each with how far its share could move. */
export function Intervals({ rows }: { rows: readonly Row[] }) {
  const shown = rows.slice(0, MOST_ROWS);
  const hasSeveralKinds = shown.some(({ kind }) => kind !== shown[0]?.kind);
  const labels = new Map(
    shown.map(({ key, kind, field }) => [key, hasSeveralKinds ? `${kind.kind}: ${field.name}` : field.name]),
  );
  const options = (width: number): PlotOptions => {
    const marginLeft = Math.min(210, width * 0.42);
    return {
      height: 44 + 22 * shown.length,
      marginLeft,
      x: { domain: [0, 1], inset: 6, grid: true, ticks: width < 500 ? 2 : 10, tickFormat: percent },
      y: { domain: [...labels.keys()] },
      marks: [
        axisY({
          label: null,
          tickSize: 0,
          tickFormat: (key: string) => labels.get(key),
          lineWidth: marginLeft / 14,
          textOverflow: "ellipsis",
        }),
        ruleY(shown, {
          y: "key",
          x1: ({ field }: Row) => field.interval[0],
          x2: ({ field }: Row) => field.interval[1],
          stroke: "var(--examples)",
          strokeOpacity: 0.35,
          strokeWidth: 8,
        }),
        dot(shown, { y: "key", x: ({ field, kind }: Row) => field.count / kind.total, fill: "var(--examples)", r: 4 }),
        dot(shown, {
          y: "key",
          x: ({ field, kind }: Row) => field.owners / kind.owners,
          stroke: "var(--owners)",
          r: 6,
        }),
      ],
    };
  };
  return (
    <figure>
      <figcaption class="dim">
        The table's first fields, over all dialects. A blue dot is the share of examples, its band the 95% interval, and
        an orange ring the share of owners.
      </figcaption>
      <Chart label="Shares and their intervals. Each field's summary has the figures." options={options} />
    </figure>
  );
}
