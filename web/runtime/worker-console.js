/** Carries a worker's console calls and errors to the page, where they are put into words. */
import { ConsoleCalls } from "./console-calls.js";

/** Runs in the worker, from its source text, so it can use nothing else of this file. */
function prelude() {
  const CALLS_PER_SECOND = 1000;
  const post = self.postMessage.bind(self);
  let second = 0;
  let calls = { errors: 0, others: 0 };

  /** @param {unknown} value */
  function portable(value) {
    try {
      return structuredClone(value);
    } catch {
      return typeof value === "object" ? "[object that cannot leave its worker]" : String(value);
    }
  }

  /** @type {(method: string, values: unknown[], origin?: any) => void} */
  function tell(method, values, origin = new Error()) {
    // Firefox leaves an error's stack out of its clone.
    const stacks = values.map((value) => value instanceof Error && value.stack);
    const call = { method, stack: String(origin?.stack), stacks, now: performance.now() };
    post({ saferoomConsole: { ...call, values: values.map(portable) } });
  }

  /** @type {typeof tell} */
  function tellUnlessFlooded(method, values, origin) {
    const now = Math.floor(Date.now() / 1000);
    if (now !== second) [second, calls] = [now, { errors: 0, others: 0 }];
    const count = ++calls[method === "error" || method === "thrown" ? "errors" : "others"];
    if (count < CALLS_PER_SECOND) tell(method, values, origin);
    if (count === CALLS_PER_SECOND) tell("warn", ["A worker logs too fast: lines were dropped."]);
  }

  for (const method of Object.keys(console)) {
    Reflect.set(console, method, (/** @type {unknown[]} */ ...values) => {
      if (method !== "assert" || !values[0]) tellUnlessFlooded(method, values);
    });
  }
  self.addEventListener("unhandledrejection", ({ reason }) => {
    tellUnlessFlooded("error", ["Uncaught (in promise)", reason], reason ?? null);
  });
  self.addEventListener("error", ({ error }) => tellUnlessFlooded("thrown", [error]));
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
  /** @type {{method: string, values: any[], stack: string, stacks: unknown[], now: number}} */
  let call;
  const { methods } = new ConsoleCalls({
    stack: () => Object.assign(new Error(), { stack: call.stack }),
    now: () => call.now,
  });
  worker.addEventListener("message", (event) => {
    if (!event.data?.saferoomConsole) return;
    event.stopImmediatePropagation();
    call = event.data.saferoomConsole;
    for (const [index, stack] of call.stacks.entries()) {
      if (stack) Reflect.set(Object(call.values[index]), "stack", stack);
    }
    if (call.method === "thrown") [lastThrown] = call.values;
    else methods[call.method]?.(...call.values);
  });
}
