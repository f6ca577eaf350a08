/** Reports console calls, uncaught errors and unhandled rejections. */
import { ConsoleCalls } from "./console-calls.js";
import { inspect } from "./inspect.js";
import { addLine } from "./lanes.js";
import { wrapMethod } from "./patch.js";
import { positionOf, positionOfEvent } from "./stack.js";
import { workerErrorFor } from "./worker-console.js";

export { flushConsole } from "./lanes.js";

const HIDDEN =
  "error in a script that was loaded without CORS, so the browser hides its details. " +
  "Load it with <script crossorigin>, or from the project's own files.";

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
  const calls = new ConsoleCalls({ stack: () => new Error(), now: () => performance.now() });
  for (const [name, method] of Object.entries(calls.methods)) {
    wrapMethod(console, name, (native, values) => {
      calls.isFlooded = false;
      method(...values);
      if (!calls.isFlooded) native(...values);
    });
  }
  // V8 keeps ten frames, and ours would use them up.
  Object.assign(Error, "stackTraceLimit" in Error && { stackTraceLimit: 20 });
  // Ahead of the app's listeners: an error that the app hushes is still one to fix.
  addEventListener("error", reportUncaught, true);
  addEventListener("unhandledrejection", reportRejection, true);
}
