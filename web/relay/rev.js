/** The relay's link, and the URLs of places in it. */
import { filePath, realUrl } from "../addresses.js";
import { ROUTE_FRAGMENT } from "../protocol.js";

/** @typedef {import("../protocol.js").Place} Place */

const given = /** @type {Record<string, string>} */ (document.body.dataset);

export const { root } = given;
export const isPort = "port" in given;
export const isEmbedded = location.hash === "#embed" && parent !== window;

/** @type {Place} */
export const entryPlace = {
  page: given.page,
  route: given.route + location.search + (isEmbedded ? "" : location.hash),
  x: 0,
  y: 0,
};

/** @param {string} route */
export const pageAt = (route) => filePath(location.origin + route, root);

/** @param {string} page */
const urlOfPage = (page) => root + page.split("/").map(encodeURIComponent).join("/");

/** @param {Place} place */
export function urlOfPlace({ page, route }) {
  if (pageAt(route) === page) return realUrl(location.origin + route, root);
  return urlOfPage(page) + ROUTE_FRAGMENT + encodeURIComponent(route);
}

/**
 * The status that the server gives for a page, or 0 if it cannot be reached.
 * @param {string} page
 */
export function statusOf(page) {
  return fetch(urlOfPage(page), { method: "HEAD" }).then(
    ({ status }) => status,
    () => 0,
  );
}
