/** Rebuilds what the app's frame sent from the parts that are valid. Any of it may be forged. */
import { MAX_TEXT_LENGTH } from "../protocol.js";

const LEVELS = ["log", "info", "debug", "warn", "error"];
const MAX_PATH_LENGTH = 1024;
const MAX_ROUTE_LENGTH = 8192;
const MAX_PANE_DEPTH = 100;
const MAX_NUMBER = 1e9;

/** @param {any} value */
const isCount = (value) => Number.isInteger(value) && value > 0 && value <= MAX_NUMBER;

/** @param {any} value */
const isOffset = (value) => typeof value === "number" && Math.abs(value) <= MAX_NUMBER;

/**
 * @param {any} value
 * @param {number} limit
 */
const isText = (value, limit) =>
  typeof value === "string" && value.length <= limit && !/\p{Surrogate}/u.test(value);

/** @param {any} route */
export const isRoute = (route) => isText(route, MAX_ROUTE_LENGTH) && route.startsWith("/");

/** @param {any} path */
export const isPath = (path) => isText(path, MAX_PATH_LENGTH) && !path.split("/").includes("..");

/**
 * At most `limit` characters, with no half of a surrogate pair and no NUL.
 * @param {string} text
 * @param {number} limit
 */
function shorten(text, limit) {
  const short = text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
  return short.replace(/[\p{Surrogate}\0]/gu, "\uFFFD");
}

/**
 * @param {any} entry
 * @returns {import("../protocol.js").Entry | undefined}
 */
export function checkEntry(entry) {
  if (!LEVELS.includes(entry?.level) || typeof entry.text !== "string") return undefined;
  const { level, text, source, line, column, count } = entry;
  return {
    level,
    text: shorten(text, MAX_TEXT_LENGTH),
    ...(typeof source === "string" && source && { source: shorten(source, MAX_TEXT_LENGTH) }),
    ...(isCount(line) && { line }),
    ...(isCount(column) && { column }),
    ...(isCount(count) && count > 1 && { count }),
  };
}

/** @param {any} pane */
function checkPane(pane) {
  if (!Array.isArray(pane?.path) || pane.path.length > MAX_PANE_DEPTH) return undefined;
  const { x, y } = pane;
  const path = [...pane.path];
  return [...path, x, y].every(isOffset) ? { path, x, y } : undefined;
}

/**
 * @param {any} place
 * @returns {import("../protocol.js").Place | undefined}
 */
export function checkPlace(place) {
  const { page, route, x, y } = place ?? {};
  if (!isPath(page) || !isRoute(route)) return undefined;
  const pane = checkPane(place.pane);
  return isOffset(x) && isOffset(y) ? { page, route, x, y, ...(pane && { pane }) } : undefined;
}

/**
 * @param {any} size
 * @returns {size is import("../protocol.js").Size}
 */
export const isSize = (size) => isOffset(size?.width) && isOffset(size.height);
