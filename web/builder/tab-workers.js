/** Workers where there is no server to fall back on. A blob worker can read the page's blobs. */
import { root } from "../runtime/resolver.js";
import { readBlob } from "../runtime/workers.js";
import { asWritten, copyOf, files, heldPath, INDEXED_DB, textOf } from "./files.js";
import { importsIn, resolveImport } from "./scripts.js";
import { isScript, typeOf } from "./types.js";

/**
 * Runs in the worker from its source text, under the runtime's own wrappers.
 * @param {[string, string][]} list each decoded URL with its blob: URL
 * @param {string} root
 */
function answerFrom(list, root) {
  const copies = new Map(list);
  const { fetch } = self;
  /** @param {string} url */
  const copyAt = (url) => copies.get(decodeURIComponent(url.split(/[?#]/)[0]));
  self.fetch = async (/** @type {any} */ request, options) => {
    const copy = copyAt(request.url);
    if (copy || !request.url.startsWith(root)) return copy ? fetch(copy) : fetch(request, options);
    return Object.defineProperty(new Response("", { status: 404 }), "url", { value: request.url });
  };
  XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, {
    apply: (native, request, [method, url, ...rest]) =>
      Reflect.apply(native, request, [method, copyAt(url) ?? url, ...rest]),
  });
}

/**
 * Runs in the worker too. Messages wait until the module has had its chance to listen.
 * @param {() => Promise<unknown>} load
 */
function startModule(load) {
  /** @type {MessageEvent[]} */
  const held = [];
  /** @param {MessageEvent} event */
  const hold = (event) => (event.stopImmediatePropagation(), held.push(event));
  addEventListener("message", hold);
  load().then(() => {
    removeEventListener("message", hold);
    for (const { data, ports } of held) {
      dispatchEvent(new MessageEvent("message", { data, ports: [...ports] }));
    }
  }, reportError);
}

/** @type {Map<string, string>} */
const linked = new Map();

/**
 * A worker has no import map, so its modules name each other's copies, and can have no cycle.
 * @param {string} url real
 * @returns {string}
 */
function link(url) {
  const path = heldPath(url);
  if (!path || !isScript(path)) return path ? asWritten(path) : url;
  if (!linked.has(path)) {
    linked.set(path, url);
    linked.set(path, linkCode(textOf(path), url));
  }
  return /** @type {string} */ (linked.get(path));
}

/**
 * @param {string} code
 * @param {string} url real
 */
function linkCode(code, url) {
  for (const { n: name, s: start, e: end, d: kind } of [...importsIn(code)].reverse()) {
    const target = name && link(resolveImport(name, url) ?? name);
    const meta = code.slice(start, end) === "import.meta" && `({url:${JSON.stringify(url)}})`;
    // A dynamic import's range takes in its quotes.
    const text = meta || (target && (kind < 0 ? target : JSON.stringify(target)));
    if (text) code = code.slice(0, start) + text + code.slice(end);
  }
  return copyOf(code, typeOf(".js"), url);
}

/** @type {NonNullable<typeof import("../runtime/delivery.js").delivery.workerUrl>} */
export function workerUrl(setUp, url, isModule) {
  const list = [...files.keys(), INDEXED_DB].map((path) => [root + path, asWritten(path)]);
  const answering = `(${answerFrom})(${JSON.stringify(list)},"${root}");`;
  const module = isModule && (url.startsWith(root) ? link(url) : linkCode(readBlob(url), root));
  const start = module
    ? `(${startModule})(()=>import(${JSON.stringify(module)}))`
    : `importScripts(${JSON.stringify(url)})`;
  const code = `${answering}${setUp}${start}//# sourceURL=saferoom-runtime`;
  return URL.createObjectURL(new Blob([code], { type: typeOf(".js") }));
}
