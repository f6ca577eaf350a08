/** The text of a console call, after the Console Standard. */
import { MAX_TEXT_LENGTH } from "../protocol.js";
import { clip, inspect } from "./inspect.js";

/** Text is cut to its final length only after its URLs have shrunk to paths. */
const ROOM = 4 * MAX_TEXT_LENGTH;
const MAX_TABLE_ROWS = 20;
const MAX_TABLE_COLUMNS = 10;
const MAX_CELL_LENGTH = 60;

/**
 * @param {string} specifier
 * @param {unknown} value
 */
function convert(specifier, value) {
  if (specifier === "%c") return "";
  const text = inspect(value);
  if (specifier === "%f") return String(parseFloat(text));
  return specifier === "%d" || specifier === "%i" ? String(parseInt(text, 10)) : text;
}

/** @param {unknown[]} values */
export function format(values) {
  if (values.length === 0) return "";
  let next = 1;
  let text = clip(inspect(values[0]), ROOM);
  if (typeof values[0] === "string" && values.length > 1) {
    text = text.replace(/%[%sdifoOc]/g, (specifier) => {
      if (specifier === "%%") return "%";
      return next < values.length ? clip(convert(specifier, values[next++]), ROOM) : specifier;
    });
  }
  while (next < values.length && text.length < ROOM) text += ` ${inspect(values[next++])}`;
  return clip(text, ROOM);
}

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null;

/** @param {unknown} value */
const formatCell = (value) => clip(inspect(value), MAX_CELL_LENGTH);

/** @param {unknown[]} values the data, and the names of the columns to show */
export function formatTable([data, wanted]) {
  if (!isObject(data) || data instanceof Map || data instanceof Set) return format([data]);
  const isArray = Array.isArray(data);
  const all = isArray ? data : Object.keys(data);
  const rows = all.slice(0, MAX_TABLE_ROWS).map((item, index) => {
    const row = isArray ? item : Reflect.get(data, item);
    return { index: isArray ? index : item, cells: isObject(row) ? row : { Value: row } };
  });
  const found = new Set(rows.flatMap(({ cells }) => Object.keys(cells)));
  const columns = (Array.isArray(wanted) ? wanted : [...found]).slice(0, MAX_TABLE_COLUMNS);
  const lines = rows.map(({ index, cells }) => [
    index,
    ...columns.map((key) => (key in cells ? formatCell(Reflect.get(cells, key)) : "")),
  ]);
  const more = all.length > rows.length ? `\n… ${all.length - rows.length} more` : "";
  return [["(index)", ...columns], ...lines].map((line) => line.join(" | ")).join("\n") + more;
}
