/** Any JSON value, laid out to be read: an error's context, or a step's evidence. */
import { h } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const isRecord = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {unknown} value */
function leaf(value) {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return h("span", { class: text.length > 40 ? "leaf long" : "leaf" }, text);
}

/**
 * @param {Record<string, unknown>[]} rows
 * @param {string} name
 */
function table(rows, name) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  /** @param {Record<string, unknown>} row */
  const cells = (row) => columns.map((c) => h("td", {}, Object.hasOwn(row, c) && leaf(row[c])));
  return h(
    "div",
    { class: "rows", tabindex: 0, role: "group", "aria-label": name },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          columns.map((column) => h("th", {}, column)),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((row) => h("tr", {}, cells(row))),
      ),
    ),
  );
}

/**
 * Rows that share little would make a table that grows as the square of their number.
 * @param {unknown[]} items
 * @returns {items is Record<string, unknown>[]}
 */
const fitsTable = (items) =>
  items.length > 0 && items.every(isRecord) && new Set(items.flatMap(Object.keys)).size <= 20;

/**
 * @param {unknown} value
 * @param {string} name
 * @returns {Child}
 */
export function valueView(value, name) {
  if (Array.isArray(value) && fitsTable(value)) return table(value, name);
  if (!isRecord(value) || !Object.keys(value).length) return leaf(value);
  const members = Object.entries(value).map(([key, member]) => [
    h("dt", {}, key),
    h("dd", {}, valueView(member, key)),
  ]);
  return h("dl", { class: "value" }, members);
}
