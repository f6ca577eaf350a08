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
 * What the server says of a file. The status is 0 if it cannot be reached.
 * @param {string} page
 */
export async function lookUp(page) {
  const reply = await fetch(urlOfPage(page), { method: "HEAD" }).catch(() => Response.error());
  const isHtml = /^text\/html/.test(reply.headers.get("content-type") ?? "");
  return { status: reply.status, isHtml };
}
