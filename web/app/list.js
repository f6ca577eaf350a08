/** A table over one of the API's lists, which it reads a page at a time. */
import { sleep } from "../embed/time.js";
import { fill, h } from "./dom.js";
import { button, failure } from "./widgets.js";

const TYPING_PAUSE_MS = 200;

/** @typedef {import("./dom.js").Child} Child */

/**
 * @template Item
 * @typedef {object} Listing
 * @property {(cursor: string | null) => Promise<any>} fetch gives one page
 * @property {string} member the page's array
 * @property {[heading: string, classes: string, cell: (item: Item) => Child][]} columns
 * @property {() => Child} empty
 */

/** @template Item */
export class List {
  element = h("div", { class: "list card" });

  #listing;
  /** Counts requests, so that a slow reply cannot replace a later one. */
  #turn = 0;
  /** The first page, as JSON. Empty once more is on show. */
  #shown = "";
  #typing = 0;

  /** @param {Listing<Item>} listing */
  constructor(listing) {
    this.#listing = listing;
  }

  /** Shows the first page, or why it cannot. */
  async load() {
    const turn = ++this.#turn;
    this.element.ariaBusy = "true";
    try {
      const page = await this.#listing.fetch(null);
      if (turn === this.#turn) this.#show(page);
    } catch (error) {
      if (turn === this.#turn)
        fill(
          this.element,
          failure(error, () => this.load()),
        );
    }
    if (turn === this.#turn) this.element.ariaBusy = null;
  }

  /** Loads once the person stops typing. */
  loadSoon() {
    clearTimeout(this.#typing);
    this.#typing = setTimeout(() => this.load(), TYPING_PAUSE_MS);
  }

  /**
   * Keeps the first page fresh, but never from under the keyboard or someone who has read further.
   * @param {number} everyMs
   * @param {AbortSignal} signal
   */
  async follow(everyMs, signal) {
    while ((await sleep(everyMs, signal), !signal.aborted)) {
      const turn = this.#turn;
      const page = !document.hidden && (await this.#listing.fetch(null).catch(() => {}));
      const inUse = !this.#shown || this.element.querySelector(":focus-visible");
      const isNews = page && turn === this.#turn && JSON.stringify(page) !== this.#shown;
      if (isNews && !inUse) this.#show(page);
    }
  }

  /** @param {any} page */
  #show(page) {
    const { member, columns, empty } = this.#listing;
    const headings = columns.map(([text, classes]) => h("th", { class: classes }, text));
    const body = h("tbody");
    this.#shown = JSON.stringify(page);
    if (!page[member].length) return fill(this.element, empty());
    fill(this.element, h("table", {}, h("thead", {}, h("tr", {}, headings)), body));
    this.#append(body, page);
  }

  /**
   * @param {HTMLElement} body
   * @param {any} page
   */
  #append(body, page) {
    const { member, columns, fetch } = this.#listing;
    const rows = /** @type {Item[]} */ (page[member]).map((item) =>
      h(
        "tr",
        {},
        columns.map(([, classes, cell]) => h("td", { class: classes }, cell(item))),
      ),
    );
    body.append(...rows);
    if (page.next_cursor) {
      const showMore = async () => {
        const next = await fetch(page.next_cursor);
        if (!more.isConnected) return;
        this.#shown = "";
        more.remove();
        this.#append(body, next)[0]?.querySelector("a")?.focus({ preventScroll: true });
      };
      const more = button("Show more", showMore, { kind: "more" });
      this.element.append(more);
    }
    return rows;
  }
}
