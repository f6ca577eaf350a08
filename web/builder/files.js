/** The rev's files, as replies and as blob: URLs. What is not here is left to the real URL. */
import { encodePath } from "../addresses.js";
import { IN_TAB_ROOT } from "../protocol.js";
import { mapCssUrls } from "../runtime/css.js";
import { checkFile, UNCOMPILED } from "../runtime/missing.js";
import { mapGetter, wrapMethod } from "../runtime/patch.js";
import { copies, pathOf, resolve, root, toPlain } from "../runtime/resolver.js";
import { settings } from "../runtime/settings.js";
import { typeOf } from "./types.js";

const order = /** @type {import("../protocol.js").BuildOrder} */ (settings.order);

export const isInTab = root === IN_TAB_ROOT;
export const { files } = order;
export const INDEXED_DB = ".saferoom/indexeddb.js";

/** @param {string} path */
export const urlOf = (path) => root + encodePath(path);

/** @param {string} path */
export const textOf = (path) => new TextDecoder().decode(files.get(path));

/**
 * The path of the file that a real URL names, if it is held.
 * @param {string} url
 */
export function heldPath(url) {
  const path = url.startsWith(root) ? pathOf(url)?.normalize() : undefined;
  return path !== undefined && (files.has(path) || path === INDEXED_DB) ? path : undefined;
}

/** @param {string} path */
function contentOf(path) {
  return files.get(path) ?? `${order.indexedDb}//# sourceURL=saferoom-indexeddb`;
}

/**
 * @param {BlobPart} content
 * @param {string} type
 * @param {string} url the real one, by which the app and the console will know it
 */
export function copyOf(content, type, url) {
  const copy = URL.createObjectURL(new Blob([content], { type }));
  copies.set(copy, { url });
  return copy;
}

/** @type {Map<string, string>} */
const written = new Map();
/** @type {Map<string, string>} scripts and stylesheets, made to work from a blob: URL */
export const prepared = new Map();

/** @param {string} path */
export function asWritten(path) {
  const copy = written.get(path) ?? copyOf(contentOf(path), typeOf(path), urlOf(path));
  written.set(path, copy);
  return copy;
}

/** @param {string} path */
function prepareStylesheet(path) {
  // A sheet that comes to import itself gets nothing, as from a server.
  prepared.set(path, "data:text/css,");
  const base = toPlain(urlOf(path));
  const css = mapCssUrls(textOf(path), (url) => sourceOf(resolve(url, base)));
  prepared.set(path, copyOf(css, typeOf(path), urlOf(path)));
}

/**
 * @param {string} url real
 * @returns {string}
 */
export function sourceOf(url) {
  const path = heldPath(url);
  if (!path || UNCOMPILED.test(path)) return url;
  if (!prepared.has(path) && typeOf(path).startsWith("text/css")) prepareStylesheet(path);
  return (prepared.get(path) ?? asWritten(path)) + new URL(url).hash;
}

/**
 * What a server would answer, or undefined if the server is to be asked.
 * @param {string} url real
 * @param {string} method
 */
function replyTo(url, method) {
  const path = heldPath(url);
  if (!path && !(isInTab && url.startsWith(root))) return undefined;
  if (!/^(GET|HEAD)$/i.test(method)) return { status: 405, body: "", type: "" };
  if (path) return { status: 200, body: contentOf(path), type: typeOf(path), path };
  const body = `404 ${pathOf(url)} (referenced but not in the project)`;
  return { status: 404, body, type: "text/plain" };
}

/** Lies under the runtime's own wrappers, so it sees real URLs. */
export function answerRequests() {
  wrapMethod(window, "fetch", async (native, [input, init]) => {
    const { url, method, signal } = input instanceof Request ? input : new Request(input, init);
    const reply = replyTo(url, init?.method ?? method);
    if (!reply) return native(input, init);
    signal.throwIfAborted();
    const blob = new Blob([reply.body]);
    const headers = { "content-type": reply.type, "content-length": String(blob.size) };
    const body = typeof reply.body === "string" ? blob : reply.body;
    const response = new Response(body, { status: reply.status, headers });
    return Object.defineProperty(response, "url", { value: url.split("#")[0] });
  });
  wrapMethod(XMLHttpRequest.prototype, "open", (native, [method, url, ...rest], request) => {
    const reply = replyTo(url, method);
    delete request.status;
    if (!reply) return native(method, url, ...rest);
    if (reply.path) return native("GET", asWritten(reply.path), ...rest);
    Object.defineProperty(request, "status", { value: reply.status, configurable: true });
    request.addEventListener("load", () => checkFile(url), { once: true });
    return native("GET", "data:,", ...rest);
  });
}

/** Loaders find their other files from their own script's URL. */
export function hideCopies() {
  /** @param {string | null} url */
  function original(url) {
    const copy = url?.startsWith("blob:") ? copies.get(url) : undefined;
    return copy?.before ? "" : (copy?.url ?? url);
  }
  for (const { prototype } of [HTMLScriptElement, HTMLImageElement, HTMLMediaElement]) {
    mapGetter(prototype, "src", original);
  }
  mapGetter(HTMLLinkElement.prototype, "href", original);
  wrapMethod(Element.prototype, "getAttribute", (native, args) => original(native(...args)));
}
