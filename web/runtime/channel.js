/** The runtime's line to the relay. */
import { MAX_TEXT_LENGTH } from "../protocol.js";
import { settings } from "./settings.js";

/** @typedef {import("../protocol.js").Entry} Entry */
/** @typedef {import("../protocol.js").ToRuntime} ToRuntime */

const { port1: ours, port2: theirs } = new MessageChannel();
// A built page's shell has said hello already.
const relay = settings.order?.port ?? ours;
const { port1: ticks, port2: ticker } = new MessageChannel();

/** @type {(() => void)[]} */
const waiting = [];
ticks.onmessage = () => waiting.shift()?.();

/**
 * Settles in a later task. Unlike a timer, it is not slowed in a background tab.
 * @returns {Promise<void>}
 */
export function nextTask() {
  ticker.postMessage(0);
  return new Promise((resolve) => waiting.push(resolve));
}

/** @type {Entry | undefined} */
let last;
let repeats = 0;

function sendRepeats() {
  if (repeats) relay.postMessage({ type: "entry", entry: { ...last, count: repeats } });
  repeats = 0;
}

/** @param {import("../protocol.js").FromRuntime} message */
export function send(message) {
  sendRepeats();
  relay.postMessage(message);
}

/**
 * Sends a console line at once, so that a hang cannot lose it. Its repeats follow as one.
 * @param {Entry} entry
 */
export function report(entry) {
  const { level, source, line, column, count = 1 } = entry;
  const text = entry.text.slice(0, 2 * MAX_TEXT_LENGTH);
  const same = last?.text === text && last.level === level && last.source === source;
  if (same && last?.line === line && last?.column === column) {
    if (!repeats) nextTask().then(sendRepeats);
    repeats += count;
  } else {
    send({ type: "entry", entry: { ...entry, text } });
    last = { ...entry, text };
  }
}

/** @param {(message: ToRuntime) => void} receive */
export function openChannel(receive) {
  relay.onmessage = ({ data }) => receive(data);
  if (settings.order) return;
  parent.postMessage({ saferoom: "hello" }, "*", [theirs]);
  // Chromium sends that only after this task, which goes on into the app's first script unless the
  // parser has to wait. Nothing would be heard from a page that hangs or leaves there.
  const pause = new Blob(["document.currentScript.remove()"], { type: "text/javascript" });
  document.write(`<script src="${URL.createObjectURL(pause)}"></script>`);
}
