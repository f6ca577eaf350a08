/** Moving between pages without loading the document again. */
import { encodePath } from "./api.js";

/** Fires "change" when the page for the address must be shown. */
export const address = new EventTarget();

/**
 * @param {string} project
 * @param {string} [path] a folder's ends in a slash
 */
export const libraryUrl = (project, path = "") => `/library/${project}/files/${encodePath(path)}`;

/** @param {string} project */
export const previewsUrl = (project) => `/library/${project}/previews`;

export const refresh = () => address.dispatchEvent(new Event("change"));

/** @param {string} url */
export function navigate(url) {
  if (url !== location.pathname + location.search) history.pushState(null, "", url);
  refresh();
}

/**
 * Changes the address and nothing else, as when a filter changes.
 * @param {string} url
 */
export const remember = (url) => history.replaceState(null, "", url);

/** @param {MouseEvent} event */
function followLink(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  if (!link || modified || event.defaultPrevented) return;
  if (link.origin !== location.origin || link.hasAttribute("download")) return;
  event.preventDefault();
  navigate(link.pathname + link.search);
}

export function watchAddress() {
  document.addEventListener("click", followLink);
  addEventListener("popstate", refresh);
  // A page that comes back from the browser's cache has given up its links and tokens.
  addEventListener("pageshow", (event) => event.persisted && refresh());
}
