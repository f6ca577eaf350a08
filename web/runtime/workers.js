/** An opaque origin cannot start a worker from a URL, but can from a data: URL that loads it. */
import { realUrl } from "../addresses.js";
import { delivery } from "./delivery.js";
import { loadIndexedDbOnUse } from "./indexeddb-loader.js";
import { checkFile } from "./missing.js";
import { wrapConstructor } from "./patch.js";
import { copies, resolve, root } from "./resolver.js";
import { watchWorker, WORKER_PRELUDE } from "./worker-console.js";

/**
 * Makes a worker believe that it came from `url`. It runs there from its source text.
 * @param {string} url
 * @param {string} root
 * @param {typeof realUrl} toReal
 */
function settleIn(url, root, toReal) {
  const worker = /** @type {any} */ (self);
  const { fetch, importScripts, postMessage } = worker;
  const { open } = XMLHttpRequest.prototype;
  /** @param {any} given */
  const resolve = (given) => toReal(new URL(given, url).href, root);
  /** @param {string} failed */
  const noteFailure = (failed) => postMessage({ saferoomFailed: failed });

  /**
   * Errors in a script from another origin are muted, and those in a blob are not.
   * @param {string} real
   */
  function importOwn(real) {
    const request = new XMLHttpRequest();
    request.open("GET", real, false);
    request.send();
    if (request.status !== 200) {
      noteFailure(real);
      return importScripts(real);
    }
    const parts = [request.responseText, `\n//# sourceURL=${real}`];
    const blob = URL.createObjectURL(new Blob(parts, { type: "text/javascript" }));
    postMessage({ saferoomCopy: [blob, real] });
    importScripts(blob);
    URL.revokeObjectURL(blob);
  }

  Object.defineProperty(worker, "location", { value: new URL(url) });
  worker.importScripts = (/** @type {unknown[]} */ ...urls) => {
    for (const real of urls.map(resolve)) (real.startsWith(root) ? importOwn : importScripts)(real);
  };
  worker.Request = new Proxy(Request, {
    construct: (Native, [input, init]) =>
      new Native(input instanceof Native ? input : resolve(input), init),
  });
  worker.fetch = async (/** @type {any} */ input, /** @type {any} */ init) => {
    const response = await fetch(new Request(input, init), { mode: "cors", credentials: "omit" });
    if (response.status === 404) noteFailure(response.url);
    return response;
  };
  XMLHttpRequest.prototype.open = new Proxy(open, {
    apply: (native, request, [method, given, ...rest]) =>
      Reflect.apply(native, request, [method, resolve(given), ...rest]),
  });
}

/** @param {string} code */
const dataUrl = (code) => `data:text/javascript;charset=utf-8,${encodeURIComponent(code)}`;

/**
 * Read at once, since an app may revoke the URL as soon as it has its worker.
 * @param {string} url
 */
export function readBlob(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.send();
  return request.responseText;
}

/**
 * @param {string} url real, or for a module also blob:
 * @param {boolean} isModule
 */
function starter(url, isModule) {
  const isBlob = url.startsWith("blob:");
  const [home, top] = [isBlob ? root : url, root].map((text) => JSON.stringify(text));
  const setUp =
    `${WORKER_PRELUDE}(${settleIn})(${home},${top},${realUrl});` +
    `(${loadIndexedDbOnUse})(${top});`;
  const name = "//# sourceURL=saferoom-runtime";
  if (delivery.workerUrl) return delivery.workerUrl(setUp, url, isModule);
  if (!isModule) return dataUrl(`${setUp}importScripts(${home})${name}`);
  const modules = [dataUrl(setUp + name), isBlob ? dataUrl(readBlob(url)) : url];
  return dataUrl(modules.map((module) => `import ${JSON.stringify(module)};`).join(""));
}

export function installWorkers() {
  wrapConstructor("Worker", (native, [given, options]) => {
    const url = resolve(given);
    const isModule = options?.type === "module";
    // Chromium refuses a module worker from an opaque origin's blob.
    const needsStarter = url.startsWith(root) || (isModule && url.startsWith("blob:"));
    // Another delivery's starter is a classic script, which imports the module.
    const type = needsStarter && delivery.workerUrl ? "classic" : options?.type;
    /** @type {Worker} */
    const worker = native(needsStarter ? starter(url, isModule) : given, { ...options, type });
    watchWorker(worker);
    worker.addEventListener("error", () => checkFile(url));
    worker.addEventListener("message", (event) => {
      const { saferoomFailed: failed, saferoomCopy: copy } = event.data ?? {};
      if (failed || copy) event.stopImmediatePropagation();
      if (failed) checkFile(failed);
      if (copy) copies.set(copy[0], { url: copy[1] });
    });
    return worker;
  });
}
