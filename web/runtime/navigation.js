/**
 * The page's address. Routers read `location.pathname`, which cannot be wrapped, so a port's page
 * takes its plain URL, and a <base> keeps relative URLs on the real one.
 *
 * That makes `location.href = "#x"` load the page anew, since it is resolved against the <base>.
 * The server marks code that does so, and such a page goes back to its real URL.
 */
import { ROUTE_FRAGMENT } from "../protocol.js";
import { afterDispatch } from "./after-dispatch.js";
import { report, send } from "./channel.js";
import { delivery } from "./delivery.js";
import { mapGetter, wrapMethod } from "./patch.js";
import { sendPlace } from "./place.js";
import {
  currentUrl,
  isPort,
  moveBase,
  origin,
  page,
  pageBase,
  pathOf,
  resolvePlain,
  toPlain,
  toReal,
} from "./resolver.js";
import { settings } from "./settings.js";

const replaceState = history.replaceState.bind(history);
let keepsRealUrl = !isPort;

/** @param {string} url plain */
const shown = (url) => (keepsRealUrl ? toReal(url) : url);

/** @param {string} url */
const withoutHash = (url) => url.split("#")[0];

function addBase() {
  const base = document.createElement("base");
  base.href = toReal(pageBase);
  // Routers take their prefix from the first <base>.
  base.getAttribute = (name) => (name === "href" ? (settings.base ?? "/") : null);
  document.head.append(base);
}

function takeAddress() {
  const [url, route] = (settings.order?.url ?? location.href).split(ROUTE_FRAGMENT);
  const address = shown(route ? origin + decodeURIComponent(route) : toPlain(url));
  if (address !== delivery.address()) history.replaceState(history.state, "", address);
}

function keepRealUrl() {
  if (withoutHash(currentUrl()) !== pageBase) return;
  keepsRealUrl = true;
  replaceState(history.state, "", toReal(location.href));
}

function followHistory() {
  const currentPath = () => new URL(currentUrl()).pathname;
  let path = currentPath();
  const moved = () => {
    if (path !== currentPath()) moveBase(currentUrl());
    path = currentPath();
    sendPlace();
  };
  for (const name of ["pushState", "replaceState"]) {
    wrapMethod(History.prototype, name, (native, [state, title, url]) => {
      const plain = url == null ? url : resolvePlain(url);
      if (isPort && plain && withoutHash(plain) !== pageBase) keepsRealUrl = false;
      native(state, title, plain && shown(plain));
      moved();
    });
  }
  addEventListener("popstate", moved);
}

function showPlainLinks() {
  mapGetter(Node.prototype, "baseURI", (url, node) =>
    (node.ownerDocument ?? node) === document ? resolvePlain("") : url,
  );
  for (const part of /** @type {const} */ (["href", "pathname", "search"])) {
    mapGetter(HTMLAnchorElement.prototype, part, (value, link) => {
      const url = link.hasAttribute("href") ? resolvePlain(link.getAttribute("href")) : "";
      return pathOf(url) === undefined ? value : new URL(shown(url))[part];
    });
  }
}

/**
 * @param {string} url plain
 * @param {"assign" | "replace"} how
 */
export function visit(url, how = "assign") {
  const target = pathOf(url);
  if (url.includes("#") && withoutHash(url) === withoutHash(currentUrl())) {
    location[how](withoutHash(location.href) + url.slice(url.indexOf("#")));
  } else if (target === undefined) {
    const text = `The link to ${url} was not followed: a preview cannot leave its own files.`;
    report({ level: "warn", text: `${text} Show the address as text instead.` });
  } else if (!isPort && target !== page) {
    const text = `The link to ${target} was not followed: this preview is of one file.`;
    report({ level: "warn", text: `${text} Serve the folder on a port instead.` });
  } else {
    send({ type: "opening", page: target });
    delivery.open(toReal(url), how);
  }
}

/** @param {MouseEvent} event */
function followLink(event) {
  const link = event
    .composedPath()
    .find((node) => node instanceof Element && node.matches(":any-link"));
  if (!(link instanceof Element) || link.hasAttribute("download")) return;
  const url = resolvePlain(link.getAttribute("href") ?? link.getAttribute("xlink:href") ?? "");
  const inThisFrame = /^(|_self|_parent|_top)$/i.test(link.getAttribute("target") ?? "");
  const isEditable = link instanceof HTMLElement && link.isContentEditable;
  if (!inThisFrame || isEditable || url.startsWith("javascript:")) return;
  event.preventDefault();
  visit(url);
}

export function installNavigation() {
  if (isPort) addBase();
  takeAddress();
  if (isPort) {
    showPlainLinks();
    if (settings.assignsHash) keepRealUrl();
    addEventListener("saferoom-hash", keepRealUrl);
  }
  followHistory();
  afterDispatch("click", followLink);
  addEventListener("pagehide", (event) => event.isTrusted && send({ type: "leaving" }));
}
