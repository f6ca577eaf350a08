/** Writes the page into the shell's document, with the runtime started before its first element. */
import { SHELL_PATH } from "../protocol.js";
import { delivery } from "../runtime/delivery.js";
import { fixTree } from "../runtime/elements.js";
import { checkFile } from "../runtime/missing.js";
import { origin, pageUrl, root, toPlain, toReal } from "../runtime/resolver.js";
import { startRuntime } from "../runtime/start.js";
import { answerRequests, heldPath, hideCopies, isInTab, sourceOf } from "./files.js";
import { installLocation, navigate, redirectLocation, reload } from "./location.js";
import { builtImportMap, checkImports, prepareScripts } from "./scripts.js";
import { keepAddressInHistory } from "./tab-history.js";
import { workerUrl } from "./tab-workers.js";

const write = document.write.bind(document);

function takeOverDelivery() {
  delivery.source = sourceOf;
  delivery.open = (url, how) => {
    const route = toPlain(url).slice(origin.length);
    location[how](`${root}${SHELL_PATH}?${encodeURIComponent(route)}`);
  };
  answerRequests();
  hideCopies();
  installLocation();
  if (!isInTab) return;
  /** @param {Event} event */
  const onError = ({ target }) => {
    const source = target instanceof HTMLScriptElement && target.getAttributeNode("src");
    if (source) checkImports(source.value);
  };
  addEventListener("error", onError, true);
  delivery.workerUrl = workerUrl;
  keepAddressInHistory();
}

/** @param {Element} meta */
function refreshByCode(meta) {
  const parts = /^\s*([\d.]+)(?:[\s;,]+(?:url\s*=\s*)?["']?([^"']*))?/i;
  const [, seconds, url] = parts.exec(meta.getAttribute("content") ?? "") ?? [];
  const refresh = () => (url ? navigate("replace", url) : reload());
  if (seconds) addEventListener("load", () => setTimeout(refresh, 1000 * parseFloat(seconds)));
}

/** @param {Document} parsed */
function adaptMarkup(parsed) {
  for (const meta of parsed.querySelectorAll("meta[http-equiv]")) {
    const kind = meta.getAttribute("http-equiv")?.toLowerCase();
    if (kind === "refresh") refreshByCode(meta);
    if (/^(refresh|content-security-policy)$/.test(`${kind}`)) meta.setAttribute("http-equiv", "");
  }
  fixTree(parsed.documentElement);
  for (const element of parsed.querySelectorAll("*")) {
    for (const attribute of [...element.attributes]) {
      const { name, value } = attribute;
      if (name.startsWith("on")) attribute.value = redirectLocation(value);
      // The hash of a file of the rev is that of its text before it was prepared.
      const isOwn = /^(src|href)$/.test(name) && value.startsWith("blob:");
      if (isOwn) element.removeAttribute("integrity");
    }
  }
}

/** @param {Element} element */
function startTag(element) {
  const { outerHTML } = /** @type {Element} */ (element.cloneNode());
  return outerHTML.slice(0, outerHTML.lastIndexOf("</"));
}

/** @param {import("./read-page.js").Page} page */
export async function writePage(page) {
  const { doctype, documentElement: html, head } = page.parsed;
  await prepareScripts(page);
  document.open();
  write(doctype ? new XMLSerializer().serializeToString(doctype) : "");
  write(startTag(html) + startTag(head));
  takeOverDelivery();
  startRuntime(builtImportMap);
  if (!heldPath(toReal(pageUrl))) checkFile(toReal(pageUrl));
  adaptMarkup(page.parsed);
  const rest = [...html.children].filter((child) => child !== head);
  write(`${head.innerHTML}</head>${rest.map((child) => child.outerHTML).join("")}`);
  document.close();
}
