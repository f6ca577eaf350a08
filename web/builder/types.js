/** The types that browsers insist on. They tell images, fonts and media by their bytes. */

/** @type {[RegExp, string][]} */
const TYPES = [
  [/\.html?$/i, "text/html"],
  [/\.[cm]?js$/i, "text/javascript; charset=utf-8"],
  [/\.css$/i, "text/css; charset=utf-8"],
  [/\.(json|map|geojson)$/i, "application/json; charset=utf-8"],
  [/\.svg$/i, "image/svg+xml"],
  [/\.xml$/i, "application/xml"],
  [/\.vtt$/i, "text/vtt"],
  [/\.wasm$/i, "application/wasm"],
  [/\.(txt|md|csv)$/i, "text/plain; charset=utf-8"],
];

/** @param {string} path */
export const typeOf = (path) => TYPES.find(([ending]) => ending.test(path))?.[1] ?? "";

/** @param {string} path */
export const isScript = (path) => typeOf(path).startsWith("text/javascript");
