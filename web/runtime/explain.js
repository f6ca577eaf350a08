import { addLine } from "./lanes.js";
import { callerPosition } from "./stack.js";

const MAX_REMEMBERED = 200;
const said = new Set();

/**
 * Logs something that the sandbox refused, and what to do instead, the first time it happens.
 * @param {string} text
 * @param {{level?: "warn" | "error", position?: import("./stack.js").Position}} [options]
 */
export function explain(text, { level = "warn", position } = {}) {
  if (said.has(text)) return;
  if (said.size < MAX_REMEMBERED) said.add(text);
  addLine({ level, values: [text], toText: () => text, find: () => position ?? callerPosition() });
}
