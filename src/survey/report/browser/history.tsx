import { dot, lineY, type PlotOptions, ruleY } from "@observablehq/plot";
import type { HistoryPoint, PageData } from "../page-data.js";
import { Chart } from "./chart.js";
import { counted, percent } from "./format.js";
import { Share } from "./parts.js";

export function describeHistory({ history }: PageData): string {
  if (!history) return "No history was counted.";
  if (history.sources === 0) return "No history could be counted, since no source has one.";
  return `The history covers ${counted(history.sources, "repository", "repositories")}.`;
}

/** A field's share at each date. A date with no example at all has no share, and leaves a gap in the line. */
export function History({ points, unit }: { points: HistoryPoint[]; unit: string }) {
  const x = ({ date }: HistoryPoint) => new Date(date);
  const y = ({ count, total }: HistoryPoint) => count / total;
  const title = ({ date, count, total }: HistoryPoint) => `${date}: ${count} of ${total} ${unit}`;
  const highest = Math.max(0.01, ...points.map((point) => y(point) || 0));
  const options = (width: number): PlotOptions => ({
    height: 170,
    marginLeft: 48,
    marginBottom: 36,
    x: { type: "utc", ticks: width / 90, inset: 8 },
    y: { domain: [0, highest], nice: true, grid: true, ticks: 4, tickFormat: percent },
    marks: [
      ruleY([0]),
      lineY(points, { x, y, stroke: "var(--examples)", strokeWidth: 2 }),
      dot(points, { x, y, title, fill: "var(--examples)", r: 3.5 }),
    ],
  });
  return (
    <>
      <Chart label={`Its share of ${unit} over time`} options={options} />
      <details>
        <summary>The figures</summary>
        <ul class="tallies">
          {points.map(({ date, count, total }) => (
            <li>
              <time>{date}</time> <Share count={count} total={total} of={unit} />
            </li>
          ))}
        </ul>
      </details>
    </>
  );
}
