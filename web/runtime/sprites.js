/** <use> takes no file from another origin, so a sprite file is copied into the document. */
import { resolve, root } from "./resolver.js";

const copied = new Set();

/** @param {string} url */
async function copy(url) {
  const response = await fetch(url);
  if (!response.ok) return;
  const svg = new DOMParser().parseFromString(await response.text(), "image/svg+xml");
  const holder = document.createElement("div");
  // Not `display: none`, which would turn off the gradients and masks in it.
  holder.style.cssText = "position: fixed; width: 0; height: 0; overflow: hidden";
  holder.inert = true;
  holder.append(svg.documentElement);
  document.documentElement.append(holder);
}

/**
 * The href that shows the same symbol from the copy.
 * @param {string} href
 * @param {string} [base]
 */
export function localSprite(href, base) {
  const [url, id] = resolve(href, base).split("#");
  if (href.startsWith("#") || !id || !url.startsWith(root)) return href;
  if (!copied.has(url)) copy(url).catch(() => copied.delete(url));
  copied.add(url);
  return `#${id}`;
}
