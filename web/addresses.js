/**
 * A file has two addresses. Its real one is under the link's `root`. Its plain one is where a plain
 * server would have it, directly under the same origin. Each function here stands alone, because
 * workers are given their source text.
 */

/**
 * @param {string} url absolute
 * @param {string} root
 */
export function realUrl(url, root) {
  const top = new URL("/", root).href;
  return url.startsWith(top) && !url.startsWith(root) ? root + url.slice(top.length) : url;
}

/**
 * @param {string} url absolute
 * @param {string} root
 */
export function plainUrl(url, root) {
  return url.startsWith(root) ? new URL("/", root).href + url.slice(root.length) : url;
}

/** @param {string} path of a file, to put in a URL */
export function encodePath(path) {
  return path.split("/").map(encodeURIComponent).join("/");
}

/**
 * The path of the file that either address names, or undefined for one outside the rev.
 * @param {string} url absolute
 * @param {string} root
 */
export function filePath(url, root) {
  const real = realUrl(url, root);
  if (!real.startsWith(root)) return undefined;
  const path = real.slice(root.length).replace(/[?#].*/s, "");
  const file = /(^|\/)$/.test(path) ? `${path}index.html` : path;
  try {
    return decodeURIComponent(file);
  } catch {
    return file;
  }
}
