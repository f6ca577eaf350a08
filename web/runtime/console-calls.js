/** What each method of a console prints. */
import { format, formatTable } from "./format.js";
import { addLine } from "./lanes.js";
import { positionOf, stackText } from "./stack.js";

/** @typedef {import("../protocol.js").Entry["level"]} Level */

/**
 * Where and when a call was made.
 * @typedef {{stack: () => Error, now: () => number}} Caller
 */

const MAX_INDENT = 10;

/** @type {(title: string, values: unknown[]) => string} */
const titled = (title, values) => (values.length ? `${title}: ${format(values)}` : title);

/** The console of a page or of a worker. */
export class ConsoleCalls {
  /** Whether the last line came in a flood. */
  isFlooded = false;
  #isWriting = false;
  #depth = 0;
  /** @type {Map<string, number>} */
  #counts = new Map();
  /** @type {Map<string, number>} */
  #timers = new Map();
  #caller;

  /** @type {Record<string, (...values: any[]) => void>} */
  methods = {
    log: (...values) => this.#write("log", values),
    info: (...values) => this.#write("info", values),
    debug: (...values) => this.#write("debug", values),
    warn: (...values) => this.#write("warn", values),
    error: (...values) => this.#write("error", values),
    dir: (value) => this.#write("log", [value]),
    dirxml: (...values) => this.#write("log", values),
    table: (...values) => this.#write("log", values, formatTable),
    assert: (holds, ...values) => {
      if (!holds) this.#write("error", values, () => titled("Assertion failed", values));
    },
    trace: (...values) => {
      const stack = this.#caller.stack();
      this.#write("log", values, () => titled("Trace", values) + stackText(stack));
    },
    count: (label = "default") => {
      this.#counts.set(label, (this.#counts.get(label) ?? 0) + 1);
      this.#write("log", ["%s: %d", label, this.#counts.get(label)]);
    },
    countReset: (label = "default") => this.#counts.delete(label),
    time: (label = "default") => {
      if (!this.#timers.has(label)) this.#timers.set(label, this.#caller.now());
    },
    timeLog: (label = "default", ...values) => {
      const ms = this.#caller.now() - (this.#timers.get(label) ?? NaN);
      if (isNaN(ms)) this.#write("warn", ['There is no timer called "%s".', label]);
      else this.#write("log", ["%s: %s ms", label, ms.toFixed(1), ...values]);
    },
    timeEnd: (label = "default") => {
      this.methods.timeLog(label);
      this.#timers.delete(label);
    },
    group: (...values) => {
      if (values.length) this.#write("log", values);
      this.#depth++;
    },
    groupCollapsed: (...values) => this.methods.group(...values),
    groupEnd: () => (this.#depth = Math.max(0, this.#depth - 1)),
  };

  /** @param {Caller} caller */
  constructor(caller) {
    this.#caller = caller;
  }

  /**
   * @param {Level} level
   * @param {unknown[]} values
   * @param {(values: unknown[]) => string} [toText]
   */
  #write(level, values, toText = format) {
    // Reading a value can run the app's code, such as a proxy's, which may log in its turn.
    if (this.#isWriting) return;
    this.#isWriting = true;
    const indent = "  ".repeat(Math.min(this.#depth, MAX_INDENT));
    const find = () => positionOf(this.#caller.stack());
    try {
      this.isFlooded = !addLine({ level, values, toText: () => indent + toText(values), find });
    } finally {
      this.#isWriting = false;
    }
  }
}
