/** The parts that pages share. */
import { fill, h, icon } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {import("./dom.js").IconName} IconName */

const TOAST_MS = 6000;

export const toasts = h("div", { class: "toasts", role: "status" });

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} text */
export function toast(text) {
  const note = h("p", { class: "toast" }, text);
  fill(toasts, note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/**
 * It cannot be pressed again while `action` runs, and tells the person if that fails.
 * @param {string} label
 * @param {() => unknown} action
 * @param {{kind?: string, icon?: IconName, name?: string}} [options] `name` is a fuller label
 */
export function button(label, action, options = {}) {
  const attributes = { type: "button", class: options.kind, "aria-label": options.name };
  const made = h("button", attributes, options.icon && icon(options.icon), label);
  made.addEventListener("click", async () => {
    if (made.ariaDisabled) return;
    made.ariaDisabled = "true";
    try {
      await action();
    } catch (error) {
      toast(messageOf(error));
    }
    made.ariaDisabled = null;
  });
  return made;
}

/**
 * @param {string} text
 * @param {string} [tone]
 */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/**
 * @param {{title: Child, above?: Child, below?: Child, actions?: Child}} parts
 */
export function heading({ title, above, below, actions }) {
  return h(
    "div",
    { class: "heading" },
    h(
      "div",
      {},
      above,
      h("h1", { tabindex: -1 }, title),
      below && h("p", { class: "about" }, below),
    ),
    h("div", { class: "actions" }, actions),
  );
}

/** @param {[label: string, url: string][]} steps */
export function crumbs(steps) {
  const links = steps.map(([label, href]) => h("a", { href }, label));
  return h("nav", { class: "crumbs", "aria-label": "Breadcrumb" }, links);
}

/**
 * @param {string} name
 * @param {[label: string, url: string, current: boolean][]} items
 */
export function tabs(name, items) {
  const links = items.map(([label, href, current]) =>
    h("a", { href, "aria-current": current && "page" }, label),
  );
  return h("nav", { class: "tabs", "aria-label": name }, links);
}

/**
 * Buttons of which one is down, at first the first.
 * @param {string} name
 * @param {string[]} labels
 * @param {(label: string) => unknown} choose
 */
export function segments(name, labels, choose) {
  /** @type {HTMLElement[]} */
  const buttons = labels.map((label) =>
    button(label, () => {
      press(label);
      return choose(label);
    }),
  );
  /** @param {string} label */
  const press = (label) => buttons.forEach((b, i) => (b.ariaPressed = `${labels[i] === label}`));
  press(labels[0]);
  return h("div", { class: "segments", role: "group", "aria-label": name }, buttons);
}

/**
 * @param {Record<string, string | ((event: Event) => unknown)>} attributes
 * @param {[value: string, label: string][]} options
 * @param {string} chosen
 */
export function select(attributes, options, chosen) {
  const items = options.map(([value, label]) =>
    h("option", { value, selected: value === chosen }, label),
  );
  return h("select", attributes, items);
}

/**
 * @param {string} label
 * @param {Record<string, string | number | boolean>} attributes
 */
export const field = (label, attributes) =>
  h("label", { class: "field" }, label, h("input", attributes));

/**
 * What stands where there is nothing else to show, and says what to do next.
 * @param {IconName} picture
 * @param {string} title
 * @param {Child[]} rest a string is a paragraph
 */
export function notice(picture, title, ...rest) {
  const parts = rest.map((part) => (typeof part === "string" ? h("p", {}, part) : part));
  return h("div", { class: "notice" }, icon(picture), h("h2", {}, title), parts);
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function failure(error, retry) {
  const again = button("Try again", retry);
  return h("div", { role: "alert" }, notice("alert", "That did not load", messageOf(error), again));
}

/** @param {[name: string, value: Child][]} pairs those with no value are left out */
export function facts(pairs) {
  const items = pairs.map(
    ([name, value]) => !!value && h("div", {}, h("dt", {}, name), h("dd", {}, value)),
  );
  return h("dl", { class: "facts" }, items);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) => h("section", {}, h("h2", {}, title), children);
