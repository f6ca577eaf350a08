/** What a run did, step by step. Each step opens to its arguments and evidence. */
import { h } from "./dom.js";
import { count, duration, moment } from "./format.js";
import { tokensOf } from "./runs.js";
import { valueView } from "./value.js";
import { badge } from "./widgets.js";

/** @typedef {import("./types.js").RunEvent} RunEvent */

/** @type {Record<string, string>} */
const TOOLS = {
  digest: "Read the opening digest",
  get_error: "Read an error",
  list_groups: "Listed the groups",
  find_changes: "Looked for what changed",
  search_logs: "Searched the logs",
  get_timeline: "Counted errors over time",
};

/** @type {Record<string, string>} */
const ENDINGS = { succeeded: "Completed", failed: "Failed", cancelled: "Cancelled" };

/** @type {Record<string, (event: RunEvent) => [title: string, parts?: Record<string, unknown>]>} */
const STEPS = {
  queued: () => ["Queued"],
  started: ({ resumed }) => [resumed ? "Taken over by another worker" : "Taken by a worker"],
  evidence: ({ tool, arguments: given, result, error }) => [
    Object.hasOwn(TOOLS, tool) ? TOOLS[tool] : `Called ${tool}`,
    { Arguments: given, Evidence: result, Error: error },
  ],
  model_request: ({ request }) => ["Asked the model", { Request: request }],
  model_reply: ({ text, tool_calls: calls }) => [
    calls?.length ? `The model asked for ${count(calls.length, "lookup")}` : "The model answered",
    { Text: text, Lookups: calls },
  ],
  step_failed: ({ attempt, error, detail }) => [
    `Attempt ${attempt} failed`,
    { Error: error, Detail: detail },
  ],
  finished: ({ status, error }) => [ENDINGS[status], { Error: error }],
};

/** @param {RunEvent} event */
function gistOf({ arguments: given, error }) {
  const pairs = Object.entries(given ?? {}).map(([name, v]) => `${name}: ${JSON.stringify(v)}`);
  return error?.message ?? pairs.join(", ");
}

/**
 * @param {RunEvent} event
 * @param {string} title
 */
function headline(event, title) {
  const { tokens, duration_ms: took, kept_from } = event;
  return [
    h("strong", { title: moment(event.at) }, title),
    kept_from && badge("Kept"),
    h("span", { class: "gist" }, gistOf(event)),
    tokens && h("span", { class: "cost" }, count(tokensOf({ tokens }), "token")),
    took != null && event.type !== "model_request" && h("span", { class: "cost" }, duration(took)),
  ];
}

export class Timeline {
  element = h("ol", { class: "card timeline" });

  /** @type {Map<number, () => HTMLDetailsElement>} opens the step of an event */
  #openers = new Map();

  /** @param {RunEvent[]} events */
  add(events) {
    for (const event of events) {
      const kind = event.error ? "bad" : event.type;
      this.element.append(h("li", { class: kind }, this.#step(event)));
    }
  }

  /**
   * Opens a step, and marks where it names `id`.
   * @param {number} seq
   * @param {string} id
   */
  reveal(seq, id) {
    const step = this.#openers.get(seq)?.();
    if (!step) return;
    for (const old of this.element.querySelectorAll(".cited")) old.classList.remove("cited");
    const leaf = [...step.querySelectorAll(".leaf")].find((each) => each.textContent?.includes(id));
    const place = /** @type {HTMLElement} */ (leaf?.closest("tr, dl") ?? step);
    place.classList.add("cited");
    place.tabIndex = -1;
    place.focus({ preventScroll: true });
    place.scrollIntoView({ block: "center" });
  }

  /** @param {RunEvent} event */
  #step(event) {
    const [title, all = {}] = STEPS[event.type]?.(event) ?? [event.type];
    const parts = Object.entries(all).filter(([, value]) => value && Object.keys(value).length);
    if (!parts.length) return h("div", { class: "step" }, headline(event, title));

    const details = h("details", {}, h("summary", { class: "step" }, headline(event, title)));
    // Evidence can be long, so it is laid out only when it is first opened.
    const layOut = () => {
      if (details.childElementCount > 1) return;
      const views = parts.map(([name, value]) => [h("h3", {}, name), valueView(value, name)]);
      details.append(h("div", {}, views));
    };
    details.addEventListener("toggle", layOut);
    this.#openers.set(event.seq, () => {
      layOut();
      details.open = true;
      return details;
    });
    return details;
  }
}
