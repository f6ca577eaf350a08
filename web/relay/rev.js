/** The relay's link or files, and the URLs of places in them. */
import { encodePath, filePath, realUrl } from "../addresses.js";
import { IN_TAB_ROOT, ROUTE_FRAGMENT } from "../protocol.js";

/** @typedef {import("../protocol.js").Place} Place */
/** @typedef {import("../protocol.js").Rev} Rev */

const given = /** @type {Record<string, string>} */ (document.body.dataset);

export const { root } = given;
export const { origin } = new URL(root);
export const isPort = "port" in given;
export const isInTab = root === IN_TAB_ROOT;
export const isEmbedded = location.hash === "#embed" && parent !== window;

/**
 * Our code for built pages, and in a download the rev, with its files in base64.
 * @type {{builder: string, indexedDb: string, packed?: {entry: string, files: [string, string][]}}}
 */
const kit = JSON.parse(document.getElementById("kit")?.textContent ?? "{}");

/** @type {Rev | undefined} */
let held;

/** @param {string} name */
async function fetchBundle(name) {
  const response = await fetch(`/static/${name}.js?${given.version}`);
  if (!response.ok) throw new Error(response.statusText);
  return response.text();
}

/**
 * Has pages built from these files, or from those of a download. If the builder cannot be had, they
 * are loaded by URL.
 * @param {Rev | undefined} rev
 */
export async function holdRev(rev = unpack()) {
  try {
    if (rev && !isInTab) {
      [kit.builder, kit.indexedDb] = await Promise.all(["builder", "indexeddb"].map(fetchBundle));
    }
    held = rev;
  } catch {}
}

/** @returns {Rev | undefined} */
function unpack() {
  /** @param {string} text */
  const decode = (text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0));
  const { entry = "", files } = kit.packed ?? {};
  return files && { entry, files: new Map(files.map(([path, text]) => [path, decode(text)])) };
}

export const isBuilt = () => held !== undefined;

/** @param {string} page */
export const isHeld = (page) => held?.files.has(page);

/** @returns {Place} */
export function entryPlace() {
  const page = given.page ?? held?.entry;
  // A plain server shows an index.html at its folder's address, and routers expect that.
  const path = isPort ? page.replace(/(^|\/)index\.html$/, "$1") : page;
  const route = `/${encodePath(path)}${location.search}${isEmbedded ? "" : location.hash}`;
  return { page, route, x: 0, y: 0 };
}

/** @param {string} route */
export const pageAt = (route) => filePath(origin + route, root);

/** @param {Place} place */
export function urlOfPlace({ page, route }) {
  if (pageAt(route) === page) return realUrl(origin + route, root);
  return root + encodePath(page) + ROUTE_FRAGMENT + encodeURIComponent(route);
}

/** @param {Place} place */
export function buildOrder(place) {
  const { builder, indexedDb } = kit;
  return { builder, indexedDb, files: held?.files, root, url: urlOfPlace(place) };
}

/**
 * Like fetch(), but from the files that are held if it can be.
 * @param {string} url real
 * @param {RequestInit} options
 */
export async function fetchOwn(url, options) {
  const bytes = held?.files.get(filePath(url, root) ?? "");
  if (bytes) return new Response(bytes);
  return isInTab ? new Response(null, { status: 404 }) : fetch(url, options);
}

/**
 * What is known of a file. The status is 0 if the server cannot be reached.
 * @param {string} page
 */
export async function lookUp(page) {
  const ask = isInTab ? fetchOwn : fetch;
  const { status, headers } = await ask(root + encodePath(page), { method: "HEAD" }).catch(() =>
    Response.error(),
  );
  // The builder makes a page of any file.
  const isHtml = isBuilt() ? status > 0 : /^text\/html/.test(`${headers.get("content-type")}`);
  return { status, isHtml };
}
