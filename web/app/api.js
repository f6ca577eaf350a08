/** The public API, called with the person's cookie. */

/** Fires "signed-out" when the session turns out to have ended. */
export const session = new EventTarget();

export class Problem extends Error {
  /**
   * @param {number} status 0 if there was no reply
   * @param {string} [body] a problem document, unless a proxy answered
   */
  constructor(status, body = "") {
    const { code = "", detail = "" } = body.startsWith("{") ? JSON.parse(body) : {};
    const usual = status
      ? `The server answered with status ${status}.`
      : "The server is not there.";
    super(detail || `${usual} Check your connection, and try again.`);
    this.status = status;
    this.code = code;
  }
}

/** @typedef {Record<string, string | number | null | undefined>} Query */

/**
 * @param {string} path
 * @param {Query} query what is empty is left out
 */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value);
  const parts = given.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`);
  return parts.length ? `${path}?${parts.join("&")}` : path;
}

/** @param {string} path */
export const encodePath = (path) => path.split("/").map(encodeURIComponent).join("/");

/** @param {string} route */
export const apiUrl = (route) => `/api/v1${route}`;

/**
 * @param {string} project
 * @param {"files" | "versions" | "view"} resource
 * @param {string} path
 */
export const fileRoute = (project, resource, path) =>
  `/projects/${project}/${resource}/${encodePath(path)}`;

/**
 * @param {string} route
 * @param {RequestInit} options
 */
export async function request(route, options) {
  const reply = await fetch(apiUrl(route), options).catch((error) => {
    throw options.signal?.aborted ? error : new Problem(0);
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && route !== "/session") session.dispatchEvent(new Event("signed-out"));
  throw new Problem(reply.status, await reply.text());
}

/**
 * @param {string} route
 * @param {Query} [query]
 * @param {AbortSignal} [signal]
 */
export async function get(route, query = {}, signal) {
  return (await request(withQuery(route, query), { signal })).json();
}

/**
 * It is completed even if the tab closes.
 * @param {"POST" | "PUT" | "DELETE"} method
 * @param {string} route
 * @param {object} [body]
 */
export async function send(method, route, body) {
  const reply = await request(route, { method, body: JSON.stringify(body), keepalive: true });
  return reply.status === 204 ? undefined : reply.json();
}

/**
 * Makes a reply of 404 into `fallback`.
 * @param {any} fallback
 */
export const ifMissing = (fallback) => (/** @type {unknown} */ error) => {
  if (error instanceof Problem && error.status === 404) return fallback;
  throw error;
};
