/** Logs each file that the page asked for and did not get, once, in the server's words. */
import { bareNameAdvice, uncompiledAdvice } from "./advice.js";
import { report } from "./channel.js";
import { mapCssUrls } from "./css.js";
import { pathOf, resolve, root, toPlain } from "./resolver.js";

export const UNCOMPILED = /\.(tsx?|jsx|mts|vue|svelte)$/i;
const IS_FIREFOX = CSS.supports("-moz-appearance", "none");

/** @type {Map<string, Promise<void>>} */
const checks = new Map();
/** The runtime's own, which an app that mocks fetch() does not replace. */
let ask = fetch;
const said = new Set();

/** @param {string} text */
export function reportOnce(text) {
  if (!said.has(text)) report({ level: "error", text });
  said.add(text);
}

/**
 * Browsers hide why most loads failed, so this asks the server.
 * @param {string} url real
 */
export function checkFile(url) {
  const path = url.startsWith(root) && pathOf(url);
  if (!path || checks.has(path)) return;
  const check = ask(url).then(async (response) => {
    if (response.status === 404) reportOnce((await response.text()).trim());
    else if (path.endsWith(".css")) checkStylesheet(await response.text(), url);
    else await response.body?.cancel();
  });
  checks.set(
    path,
    check.catch(() => {}),
  );
}

/** @param {string} url of a script that did not load */
export function checkScript(url) {
  const path = pathOf(url) ?? "";
  if (UNCOMPILED.test(path)) reportOnce(uncompiledAdvice(path));
  checkFile(url);
}

/**
 * Chromium hides what an imported sheet loads, and Firefox what any sheet of the rev loads, so the
 * references of those are checked one by one.
 * @param {string} css
 * @param {string} url
 */
function checkStylesheet(css, url) {
  mapCssUrls(css, (reference) => {
    // No browser asks for an EOT font, so many packages leave them out.
    if (!/\.eot\b/.test(reference)) checkFile(resolve(reference, toPlain(url)));
    return reference;
  });
}

/** @param {PerformanceEntry[]} entries */
function checkResources(entries) {
  for (const entry of /** @type {PerformanceResourceTiming[]} */ (entries)) {
    const { name, responseStatus, encodedBodySize, initiatorType } = entry;
    const path = pathOf(name) ?? "";
    const isSheet = path.endsWith(".css") && /^(link|css)$/.test(initiatorType);
    const isUnknown = responseStatus ? isSheet && IS_FIREFOX : isSheet || !encodedBodySize;
    if (responseStatus === 404 || isUnknown) checkFile(name);
    else if (UNCOMPILED.test(path) && /^(script|other)$/.test(initiatorType)) {
      reportOnce(uncompiledAdvice(path));
    }
  }
}

const resources = new PerformanceObserver((list) => checkResources(list.getEntries()));

/** @param {Event} event */
function onError(event) {
  const { currentSrc, src, href } = /** @type {any} */ (event.target);
  const url = currentSrc || src || href;
  if (typeof url === "string") checkFile(url);
  if (event instanceof ErrorEvent) checkSpecifier(event.message);
}

/** @param {string} message in Chromium's words or in Firefox's */
function checkSpecifier(message) {
  const found = /resolve module specifier ["'](.+?)["']|specifier .(.+?). was a bare/.exec(message);
  if (found) reportOnce(bareNameAdvice(found[1] ?? found[2]));
}

/**
 * The errors of an element outside the document do not reach the window.
 * @param {Element} element
 */
export function watchLoad(element) {
  element.addEventListener("error", onError);
}

/** Settles when all the failures so far have been logged. */
export async function missingFilesLogged() {
  checkResources(resources.takeRecords());
  // This also reaches the checks that are added meanwhile.
  for (const check of checks.values()) await check;
}

export function watchMissingFiles() {
  ask = fetch;
  resources.observe({ type: "resource" });
  addEventListener("error", onError, true);
  // Where there is no preview site, what the builder had no file for is blocked.
  addEventListener("securitypolicyviolation", ({ blockedURI, effectiveDirective }) => {
    (/^script/.test(effectiveDirective) ? checkScript : checkFile)(blockedURI);
  });
  addEventListener("unhandledrejection", ({ reason }) => {
    if (reason instanceof TypeError) checkSpecifier(reason.message);
  });
}
