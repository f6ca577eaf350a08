/** A group's errors over time, as bars. */
import { h, svg } from "./dom.js";
import { count, minute, number } from "./format.js";

const HEIGHT = 100;
const LEAST_BAR = 8;

/** @typedef {import("./types.js").Trend} Trend */

/**
 * @param {Trend} trend
 * @param {number} step
 */
const startOf = (trend, step) => minute(Date.parse(trend.from) + step * trend.step_seconds * 1000);

/**
 * @param {number} value
 * @param {number} step
 * @param {number} peak
 */
function bar(value, step, peak) {
  const height = value && Math.max(LEAST_BAR, (value / peak) * HEIGHT);
  return `M${step + 0.1} ${HEIGHT}h.8v${-height}h-.8z`;
}

/**
 * @param {Trend} trend
 * @param {(peak: number) => import("./dom.js").Child} draw
 */
function chart(trend, draw) {
  const peak = Math.max(...trend.counts);
  const label = peak
    ? `At its highest, ${number(peak)}, from ${startOf(trend, trend.counts.indexOf(peak))}`
    : `None since ${startOf(trend, 0)}`;
  const box = { viewBox: `0 0 ${trend.counts.length} ${HEIGHT}`, preserveAspectRatio: "none" };
  return svg("svg", { class: "trend", role: "img", "aria-label": label, ...box }, draw(peak));
}

/** @param {Trend} trend */
export const smallTrend = (trend) =>
  chart(trend, (peak) =>
    svg("path", { d: trend.counts.map((value, step) => bar(value, step, peak)).join("") }),
  );

/** @param {Trend} trend */
export function largeTrend(trend) {
  const bars = chart(trend, (peak) =>
    trend.counts.map((value, step) => {
      const tip = svg("title", {}, `${count(value, "event")} from ${startOf(trend, step)}`);
      return svg("path", { d: bar(value, step, peak) }, tip);
    }),
  );
  const marks = [startOf(trend, 0), `Peak ${number(Math.max(...trend.counts))}`, "Now"];
  return h(
    "figure",
    {},
    bars,
    h(
      "figcaption",
      {},
      marks.map((text) => h("span", {}, text)),
    ),
  );
}
