/** Building elements without markup, so that text stays text and Trusted Types allows it. */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Array<Node | string>} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * Sets or, for null, removes an attribute. Observers hear only of real changes.
 * @param {Element} target
 * @param {string} name
 * @param {string | number | boolean | null} value
 */
export function setAttribute(target, name, value) {
  if (value === null) target.removeAttribute(name);
  else if (target.getAttribute(name) !== String(value)) target.setAttribute(name, String(value));
}

/**
 * Leaves equal text alone, so that a selection survives and a screen reader does not repeat it.
 * @param {Node} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

const ICONS = {
  reload: "M13.25 8a5.25 5.25 0 1 1-1.7-3.87L13.25 5.75M13.25 2.5v3.25H10",
  open: "M9.5 2.75h3.75V6.5M13 3 7.75 8.25M11.75 9.5v3.75h-9v-9H6.5",
  share: "M8 10V2.5M5.25 5 8 2.25 10.75 5M3 8.5v4.75h10V8.5",
  shield: "M8 2 3 3.75v4c0 3 2 5.1 5 6.25 3-1.15 5-3.25 5-6.25v-4Z",
  chevron: "m4.5 9.75 3.5-3.5 3.5 3.5",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const namespace = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(namespace, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(namespace, "path")).setAttribute("d", ICONS[name]);
  return svg;
}
