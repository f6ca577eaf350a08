/** Takes positions in a bundler's output back to the sources, through the rev's source maps. */
import { FlattenMap, originalPositionFor } from "@jridgewell/trace-mapping";

import { encodePath } from "../addresses.js";
import { fetchOwn } from "./rev.js";

/** @typedef {import("../protocol.js").Entry} Entry */
/** @typedef {import("@jridgewell/trace-mapping").TraceMap} TraceMap */
/** @typedef {{source: string, line: number, column: number}} Position */

const MAX_FILES = 64;
const MAX_BYTES_IN_ALL = 64 * 1024 * 1024;
/** How long entries wait for a map. One that comes later serves the entries after it. */
const PATIENCE_MS = 3000;

const SCRIPT = /\.[cm]?js$/i;
const MAP_COMMENT = /^\/[/*][#@] ?sourceMappingURL=([^\s*]+)/;
const FRAME = /^( +at (?:async )?(?:.*? \()?|[^@\n]*@)(.+?):(\d+):(\d+)(\)?)$/;

/** @type {Map<string, {map?: TraceMap, ready: Promise<unknown>}>} by the script's URL */
const scripts = new Map();
let bytesRead = 0;

/**
 * The app chooses what is asked for, so nothing outside the rev is fetched.
 * @param {string} url
 * @param {string} contentRoot
 */
async function readText(url, contentRoot) {
  if (!url.startsWith(contentRoot) || bytesRead > MAX_BYTES_IN_ALL) throw new Error("Not read");
  const response = await fetchOwn(url, { credentials: "omit", redirect: "error" });
  if (!response.ok) throw new Error(response.statusText);
  const text = await response.text();
  bytesRead += text.length;
  if (bytesRead > MAX_BYTES_IN_ALL) throw new Error("Too large");
  return text;
}

/** @param {string} url */
function decodeDataUrl(url) {
  const comma = url.indexOf(",");
  const data = url.slice(comma + 1);
  if (!url.slice(0, comma).endsWith(";base64")) return decodeURIComponent(data);
  return new TextDecoder().decode(Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0)));
}

/**
 * @param {string} url the script's
 * @param {string} contentRoot
 */
async function loadMap(url, contentRoot) {
  const code = await readText(url, contentRoot);
  const comment = code.slice(code.lastIndexOf("sourceMappingURL=") - "//# ".length);
  const [, link] = MAP_COMMENT.exec(comment) ?? [];
  if (!link) return undefined;
  const isInline = link.startsWith("data:");
  const mapUrl = isInline ? url : new URL(link.replace(/^\/(?!\/)/, contentRoot), url).href;
  const text = isInline ? decodeDataUrl(link) : await readText(mapUrl, contentRoot);
  // Sources are resolved against the map's path in the rev, so that none can show the link.
  return new FlattenMap(text, decodeURIComponent(mapUrl.slice(contentRoot.length)));
}

/**
 * @param {string} path
 * @param {string} contentRoot
 */
async function mapOf(path, contentRoot) {
  if (!SCRIPT.test(path) || /^\w+:/.test(path)) return undefined;
  const url = new URL(encodePath(path), contentRoot).href;
  if (!scripts.has(url) && scripts.size < MAX_FILES) {
    const script = {
      /** @type {TraceMap | undefined} */
      map: undefined,
      ready: new Promise((resolve) => {
        setTimeout(resolve, PATIENCE_MS);
        loadMap(url, contentRoot).then((map) => resolve((script.map = map)), resolve);
      }),
    };
    scripts.set(url, script);
  }
  await scripts.get(url)?.ready;
  return scripts.get(url)?.map;
}

/**
 * @param {Position} position
 * @param {string} contentRoot
 * @returns {Promise<Position | undefined>}
 */
async function mapPosition({ source, line, column }, contentRoot) {
  try {
    const map = await mapOf(source, contentRoot);
    const found = map && originalPositionFor(map, { line, column: column - 1 });
    if (!found?.source) return undefined;
    // A build's sources lie above its output: "../src/app.ts" is the project's "src/app.ts".
    const path = found.source.replace(/^(webpack:\/\/[^/]*\/)?(\.{0,2}\/)*/, "");
    return { source: path, line: found.line, column: found.column + 1 };
  } catch {
    return undefined;
  }
}

/**
 * @param {string} text one line
 * @param {string} contentRoot
 */
async function mapFrame(text, contentRoot) {
  const [, before, source, line, column, after] = FRAME.exec(text) ?? [];
  if (!source) return text;
  const at = await mapPosition({ source, line: Number(line), column: Number(column) }, contentRoot);
  return at ? `${before}${at.source}:${at.line}:${at.column}${after}` : text;
}

/**
 * Never fails: what cannot be mapped stays as it is.
 * @param {Entry} entry
 * @param {string} contentRoot the URL of the rev's root, with its slash
 * @returns {Promise<Entry>}
 */
export async function mapEntry(entry, contentRoot) {
  const { source = "", line = 0, column = 1, text } = entry;
  const [position, ...lines] = await Promise.all([
    mapPosition({ source, line, column }, contentRoot),
    ...text.split("\n").map((each) => mapFrame(each, contentRoot)),
  ]);
  return { ...entry, ...position, text: lines.join("\n") };
}
