/** Building the pages. Nothing here parses markup, so text from anywhere stays text. */
import { element } from "../embed/dom.js";

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {Array<Child>} Children */

/**
 * Shows the characters that reorder text, with which "exe.txt" could pass for "txt.exe".
 * @param {string} text
 */
export function reveal(text) {
  return text.replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `[U+${mark.charCodeAt(0).toString(16).toUpperCase()}]`,
  );
}

/**
 * @param {Child} child
 * @returns {Array<Node | string>}
 */
function nodesOf(child) {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  if (child === false || child == null || child === "") return [];
  return [child instanceof Node ? child : reveal(String(child))];
}

/**
 * An element. A function is a listener ("onclick"), and false or null leaves an attribute out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((e: any) => any)>} given
 * @param {Children} children
 */
export function h(tag, given = {}, ...children) {
  const made = element(tag, {}, ...nodesOf(children));
  for (const [name, value] of Object.entries(given)) {
    if (typeof value === "function") made.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) made.setAttribute(name, String(value));
  }
  return made;
}

/**
 * @param {Element} target
 * @param {Children} children
 */
export function fill(target, ...children) {
  target.replaceChildren(...nodesOf(children));
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Children} children
 */
export function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  fill(made, children);
  return made;
}

const ICONS = {
  logo: "M4 4h8v8H4zM8 7.4v1.2M7.4 8h1.2",
  folder: "M1.75 3.25h4l1.5 1.75h7v7.75H1.75z",
  file: "M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5",
  play: "M4.5 2.75v10.5L13 8z",
  stop: "M3.75 3.75h8.5v8.5h-8.5z",
  upload: "M8 10.5v-8M4.75 5.5 8 2.25l3.25 3.25M2.5 10.5v3h11v-3",
  download: "M8 2.25v8M4.75 7.25 8 10.5l3.25-3.25M2.5 10.5v3h11v-3",
  trash: "M2.5 4.25h11M6 4.25v-2h4v2M4 4.25l.6 9.5h6.8l.6-9.5",
  plus: "M8 3v10M3 8h10",
  pulse: "M1.5 8.5h3l2-5.5 3 10 2-4.5h3",
  shield: "M8 1.75 13.25 3.5v4.25c0 3-2.1 5.3-5.25 6.5-3.15-1.2-5.25-3.5-5.25-6.5V3.5z",
  alert: "M8 2 14.5 13.5h-13zM8 6.5v3M8 11.5v.01",
  copy: "M5.75 5.75h8v8h-8zM10.25 3.5V2.25h-8v8H3.5",
};

/** @typedef {keyof typeof ICONS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: `icon ${name}-icon`, viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}
