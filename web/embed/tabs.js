/** The row of tabs, one for each port. */
import { element, setAttribute, setText } from "./dom.js";

/** @typedef {import("./preview.js").Preview} Preview */

/** @param {Preview} preview */
function stateLabel({ state, rev }) {
  if (state === "ready") return `rev ${rev}`;
  return state === "loading" ? "loading…" : state;
}

export class Tabs {
  root = element("div", { class: "tabs", role: "tablist", "aria-label": "Ports" });

  /** @type {Map<number, HTMLButtonElement>} */
  #tabs = new Map();
  #onSelect;

  /** @param {(port: number) => void} onSelect */
  constructor(onSelect) {
    this.#onSelect = onSelect;
    this.root.addEventListener("keydown", (event) => this.#move(event));
  }

  /**
   * @param {Preview[]} previews in order
   * @param {Preview | undefined} selected
   */
  render(previews, selected) {
    for (const [port, tab] of this.#tabs) {
      if (previews.some((preview) => preview.port === port)) continue;
      tab.remove();
      this.#tabs.delete(port);
    }
    previews.forEach((preview, index) => {
      const tab = this.#tabs.get(preview.port) ?? this.#add(preview.port, index);
      const [, , entry, , state] = tab.childNodes;
      const failing = preview.state === "ready" && preview.log.errors > 0;
      setText(entry, preview.entry && `/${preview.entry}`);
      setAttribute(tab, "title", `sandbox:${preview.port}${entry.textContent}`);
      setText(state, stateLabel(preview));
      setAttribute(tab, "data-state", failing ? "failing" : preview.state);
      setAttribute(tab, "aria-selected", preview === selected);
      setAttribute(tab, "tabindex", preview === selected ? 0 : -1);
    });
    this.root.hidden = !previews.length;
  }

  /**
   * @param {number} port
   * @param {number} index
   */
  #add(port, index) {
    const tab = element(
      "button",
      { role: "tab", part: "tab", "aria-controls": "stage" },
      element("span", { class: "dot" }),
      `sandbox:${port}`,
      element("span", { class: "entry" }),
      " ",
      element("span", { class: "state" }),
    );
    tab.addEventListener("click", () => this.#onSelect(port));
    this.#tabs.set(port, tab);
    return this.root.insertBefore(tab, this.root.children[index] ?? null);
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const tabs = [...this.root.querySelectorAll("button")];
    const at = tabs.findIndex((tab) => tab === event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const tab = tabs.at(to % tabs.length);
    tab?.click();
    tab?.focus();
  }
}
