/** The console panel. All that it shows came from the app, and is set as text. */
import { element, icon, setAttribute, setText } from "./dom.js";

const NEAR_END_PIXELS = 8;

/**
 * @typedef {import("./log.js").Line} Line
 * @typedef {import("./log.js").Log} Log
 */

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return count ? `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}` : "";
}

/** @param {Line} line */
function makeRow({ level, text, source, line, column }) {
  const where = source ? [source, line, column].filter(Boolean).join(":") : "";
  return element(
    "li",
    { "data-level": level },
    element("span", { class: "count" }),
    element("span", { class: "text" }, text),
    element("span", { class: "where" }, where),
  );
}

export class ConsolePanel {
  #errors = element("span", { class: "badge errors" });
  #warnings = element("span", { class: "badge warnings" });
  #toggle = element(
    "button",
    { class: "toggle", "aria-expanded": "false", "aria-controls": "lines" },
    ...[icon("chevron"), "Console ", this.#errors, " ", this.#warnings],
  );
  #send = element("button", { class: "primary", part: "send" }, "Send to agent");
  #note = element("p");
  #list = element("ol");
  #lines = element(
    "div",
    { id: "lines", role: "region", "aria-label": "Console output", tabindex: "0", hidden: "" },
    ...[this.#note, this.#list],
  );
  root = element(
    "section",
    { class: "console", part: "console" },
    element("div", { class: "bar" }, this.#toggle, this.#send),
    this.#lines,
  );

  /** @type {Log | undefined} */
  #log;
  /** @type {Map<Line, HTMLElement>} */
  #rows = new Map();

  /** @param {() => void} onSend */
  constructor(onSend) {
    this.#send.addEventListener("click", onSend);
    this.#toggle.addEventListener("click", () => {
      this.#lines.hidden = !this.#lines.hidden;
      setAttribute(this.#toggle, "aria-expanded", !this.#lines.hidden);
      this.#renderLines();
    });
  }

  /**
   * @param {Log | undefined} log
   * @param {boolean} maySend
   */
  render(log, maySend) {
    this.#log = log;
    this.root.hidden = !log;
    this.#send.hidden = !maySend || !log?.errors;
    setText(this.#errors, counted(log?.errors ?? 0, "error"));
    setText(this.#warnings, counted(log?.warnings ?? 0, "warning"));
    this.#renderLines();
  }

  /** Changes only the rows that differ, and follows the end unless the person has scrolled up. */
  #renderLines() {
    if (!this.#log || this.#lines.hidden) return;
    const { lines, dropped } = this.#log;
    const { scrollTop, scrollHeight, clientHeight } = this.#lines;
    const kept = new Set(lines);
    for (const [line, row] of this.#rows) {
      if (kept.has(line)) continue;
      row.remove();
      this.#rows.delete(line);
    }
    for (const line of lines) {
      const row = this.#rows.get(line) ?? this.#list.appendChild(makeRow(line));
      this.#rows.set(line, row);
      setText(row.children[0], line.count > 1 ? `×${line.count}` : "");
    }
    const note = dropped ? `${counted(dropped, "earlier line")} not shown` : "";
    setText(this.#note, lines.length ? note : "The page has logged nothing.");
    if (scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS) {
      this.#lines.scrollTop = this.#lines.scrollHeight;
    }
  }
}
