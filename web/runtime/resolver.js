/** Turns the URLs that an app writes into those to load, and those in a stack into paths. */
import { filePath, plainUrl, realUrl } from "../addresses.js";
import { delivery } from "./delivery.js";
import { settings } from "./settings.js";

const { order } = settings;

export const { isPort } = settings;

/** The real URL of the rev's root, with its slash. */
export const root = order?.root ?? location.href.split("/", 5).join("/") + "/";
export const { origin } = new URL(root);

/** @param {string} url absolute */
export const toReal = (url) => realUrl(url, root);

/** @param {string} url absolute */
export const toPlain = (url) => plainUrl(url, root);

/** The plain URL that the app is at. */
export const currentUrl = () => toPlain(delivery.address());

/** The plain URL that this document was loaded from. */
export const pageUrl = toPlain(order?.url ?? location.href).split("#")[0];

/** This document's file. */
export const page = /** @type {string} */ (filePath(pageUrl, root));

/**
 * @param {string | URL} url
 * @param {string} base
 * @returns {string} `url` itself if it is malformed, for the browser to refuse in its own words
 */
function absolute(url, base) {
  try {
    return new URL(url, base).href;
  } catch {
    return String(url);
  }
}

/** The plain URL that relative URLs in markup start from. */
export const pageBase = absolute(settings.base ?? "", pageUrl);

let movedBase = pageBase;

/**
 * Makes relative URLs in code follow a history router, as they do without a <base>.
 * @param {string} url plain
 */
export function moveBase(url) {
  if (settings.base === null) movedBase = url;
}

/**
 * What `url` would mean on a plain server.
 * @param {string | URL} url
 */
export function resolvePlain(url, base = movedBase) {
  const staysOnPage = settings.base === null && /^\s*([?#]|$)/.test(String(url));
  return toPlain(absolute(url, staysOnPage ? currentUrl() : base));
}

/**
 * The URL to load for one that the app gave.
 * @param {string | URL} url
 */
export function resolve(url, base = movedBase) {
  return toReal(resolvePlain(url, base));
}

/**
 * What each of our blob: URLs is a copy of: a real URL, and for an inline script how many lines and
 * columns of the page come before it.
 * @type {Map<string, {url: string, before?: {lines: number, columns: number}}>}
 */
export const copies = new Map();

/**
 * The path of the file that a real, plain or blob: URL names, or undefined outside the rev.
 * @param {string} url absolute
 */
export const pathOf = (url) => filePath(copies.get(url)?.url ?? url, root);

const shifts = settings.shifts.split(";").map((shift) => shift.split(",").map(Number));

/**
 * Where a position that the browser gave is in the files as they were written. Code from elsewhere
 * keeps its URL, and our own has no position.
 * @param {string} url
 * @param {number} line
 * @param {number} column
 * @returns {{source: string, line: number, column: number} | undefined}
 */
export function locate(url, line, column) {
  if (/^saferoom-(runtime|indexeddb)$/.test(url)) return undefined;
  const { lines, columns } = copies.get(url)?.before ?? {};
  if (lines !== undefined && columns !== undefined) {
    return { source: page, line: line + lines, column: column + (line === 1 ? columns : 0) };
  }
  // Files are loaded by their real URLs, so a plain one is the address bar's: an inline script.
  const isInline = isPort ? toReal(url) !== url : url.startsWith(root);
  const source = isInline ? page : (pathOf(url) ?? url);
  const moved = source === page ? shifts.filter(([at, from]) => at === line && from <= column) : [];
  return { source, line, column: column - (moved.pop()?.[2] ?? 0) };
}

/**
 * Text with paths and true positions for the rev's URLs, and without our own stack frames.
 * @param {string} text
 */
export function cleanStack(text) {
  return text
    .replace(/(^|\n).{0,200}saferoom-(runtime|indexeddb):\d+:\d+\)?/g, "")
    .replace(/((?:blob:|https?:\/\/)\S{1,2000}?):(\d+):(\d+)(?![\w/])/g, (frame, url, line, column) => {
      const at = locate(url, Number(line), Number(column));
      return at ? `${at.source}:${at.line}:${at.column}` : frame;
    })
    .replaceAll(root, "");
}
