/** Carries a worker's console calls and errors to the page, where they are put into words. */
import { format, formatTable } from "./format.js";
import { addLine } from "./lanes.js";
import { positionOf } from "./stack.js";

/** Runs in the worker, from its source text, so it can use nothing else of this file. */
function prelude() {
  const post = self.postMessage.bind(self);
  let second = 0;
  let sent = 0;

  /** @param {unknown} value */
  function portable(value) {
    try {
      return structuredClone(value);
    } catch {
      return typeof value === "object" ? "[object that cannot leave its worker]" : String(value);
    }
  }

  /** @type {(method: string, values: unknown[], findsPlace?: boolean) => void} */
  function tell(method, values, findsPlace = true) {
    const now = Math.floor(Date.now() / 1000);
    sent = now === second ? sent + 1 : 0;
    second = now;
    if (sent === 1000) [method, values] = ["warn", ["A worker logs too fast: lines were dropped."]];
    if (sent > (method === "error" ? 1100 : 1000)) return;
    const stack = findsPlace ? new Error().stack : undefined;
    // Firefox leaves an error's stack out of its clone.
    const stacks = values.map((value) => value instanceof Error && value.stack);
    post({ saferoomConsole: { method, values: values.map(portable), stack, stacks } });
  }

  for (const method of /** @type {const} */ (["log", "info", "debug", "warn", "error", "table"])) {
    console[method] = (...values) => tell(method, values);
  }
  console.assert = (holds, ...values) => holds || tell("error", ["Assertion failed:", ...values]);
  self.addEventListener("unhandledrejection", ({ reason }) => {
    tell("error", ["Uncaught (in promise)", reason], false);
  });
  self.addEventListener("error", ({ error }) => tell("thrown", [error], false));
}

/** One line of JavaScript to run first in a worker. */
export const WORKER_PRELUDE = `(${prelude})();`;

/** @type {unknown} */
let lastThrown;

/**
 * A worker's uncaught error reaches the window as a message alone. This gives the error itself.
 * @param {string} message
 */
export function workerErrorFor(message) {
  const error = lastThrown;
  lastThrown = undefined;
  return error instanceof Error && message.endsWith(error.message) ? error : undefined;
}

/**
 * Call this before the app can add a listener.
 * @param {Worker} worker
 */
export function watchWorker(worker) {
  worker.addEventListener("message", (event) => {
    if (!event.data?.saferoomConsole) return;
    event.stopImmediatePropagation();
    const { method, values, stack, stacks } = event.data.saferoomConsole;
    for (const [index, each] of stacks.entries()) {
      if (each) Reflect.set(Object(values[index]), "stack", each);
    }
    if (method === "thrown") return void ([lastThrown] = values);
    addLine({
      level: method === "table" ? "log" : method,
      values,
      toText: method === "table" ? formatTable : format,
      find: () => positionOf(stack ? Object.assign(new Error(), { stack }) : values.at(-1)),
    });
  });
}
