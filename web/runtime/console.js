/** Reports console calls, uncaught errors and unhandled rejections. */
import { format, formatTable } from "./format.js";
import { inspect } from "./inspect.js";
import { addLine } from "./lanes.js";
import { wrapMethod } from "./patch.js";
import { callerPosition, positionOf, positionOfEvent, stackText } from "./stack.js";
import { workerErrorFor } from "./worker-console.js";

export { flushConsole } from "./lanes.js";

/** @typedef {import("../protocol.js").Entry["level"]} Level */

const MAX_INDENT = 10;
const HIDDEN =
  "error in a script that was loaded without CORS, so the browser hides its details. " +
  "Load it with <script crossorigin>, or from the project's own files.";

let depth = 0;
let isWriting = false;
let isFlooded = false;

/** @type {Map<string, number>} */
const counts = new Map();
/** @type {Map<string, number>} */
const timers = new Map();

/**
 * @param {Level} level
 * @param {unknown[]} values
 * @param {(values: unknown[]) => string} [toText]
 */
function write(level, values, toText = format) {
  // Reading a value can run the app's code, such as a proxy's, which may log in its turn.
  if (isWriting) return;
  isWriting = true;
  const indent = "  ".repeat(Math.min(depth, MAX_INDENT));
  try {
    const indented = () => indent + toText(values);
    isFlooded = !addLine({ level, values, toText: indented, find: callerPosition });
  } finally {
    isWriting = false;
  }
}

/** @type {(title: string, values: unknown[]) => string} */
const titled = (title, values) => (values.length ? `${title}: ${format(values)}` : title);

/** @param {unknown[]} values */
function group(...values) {
  if (values.length) write("log", values);
  depth++;
}

/** @param {unknown[]} values */
function timeLog(label = "default", ...values) {
  const start = timers.get(label);
  if (start === undefined) write("warn", ['There is no timer called "%s".', label]);
  else write("log", ["%s: %s ms", label, (performance.now() - start).toFixed(1), ...values]);
}

/** @type {Record<string, (...values: any[]) => void>} */
const methods = {
  log: (...values) => write("log", values),
  info: (...values) => write("info", values),
  debug: (...values) => write("debug", values),
  warn: (...values) => write("warn", values),
  error: (...values) => write("error", values),
  dir: (value) => write("log", [value]),
  dirxml: (...values) => write("log", values),
  table: (...values) => write("log", values, formatTable),
  assert(holds, ...values) {
    if (!holds) write("error", values, () => titled("Assertion failed", values));
  },
  trace(...values) {
    const here = new Error();
    write("log", values, () => titled("Trace", values) + stackText(here));
  },
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    write("log", ["%s: %d", label, counts.get(label)]);
  },
  countReset: (label = "default") => counts.delete(label),
  time: (label = "default") => timers.set(label, timers.get(label) ?? performance.now()),
  timeLog,
  timeEnd(label = "default") {
    timeLog(label);
    timers.delete(label);
  },
  group,
  groupCollapsed: group,
  groupEnd: () => (depth = Math.max(0, depth - 1)),
};

/** @param {ErrorEvent} event */
function reportUncaught(event) {
  if (!(event instanceof ErrorEvent)) return;
  const { message } = event;
  const error = event.error ?? workerErrorFor(message);
  const told = /^Script error\.?$/.test(message) ? HIDDEN : message.replace(/^Uncaught /i, "");
  addLine({
    level: "error",
    values: [error ?? told],
    toText: () => `Uncaught ${inspect(error ?? told)}`,
    find: () => positionOf(error) ?? positionOfEvent(event),
  });
}

/** @param {PromiseRejectionEvent} event */
function reportRejection({ reason }) {
  addLine({
    level: "error",
    values: [reason],
    toText: () => `Uncaught (in promise) ${inspect(reason)}`,
    find: () => positionOf(reason),
  });
}

export function installConsole() {
  for (const [name, method] of Object.entries(methods)) {
    wrapMethod(console, name, (native, values) => {
      isFlooded = false;
      method(...values);
      if (!isFlooded) native(...values);
    });
  }
  // V8 keeps ten frames, and ours would use them up.
  Object.assign(Error, "stackTraceLimit" in Error && { stackTraceLimit: 20 });
  // Ahead of the app's listeners: an error that the app hushes is still one to fix.
  addEventListener("error", reportUncaught, true);
  addEventListener("unhandledrejection", reportRejection, true);
}
