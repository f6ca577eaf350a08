/** The runtime's line to the relay. */
import { nextTask } from "../next-task.js";
import { MAX_TEXT_LENGTH } from "../protocol.js";
import { settings } from "./settings.js";

/** @typedef {import("../protocol.js").Entry} Entry */
/** @typedef {import("../protocol.js").ToRuntime} ToRuntime */

const { port1: ours, port2: theirs } = new MessageChannel();
// A built page's shell has said hello already.
const relay = settings.order?.port ?? ours;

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

/** @type {ToRuntime[]} what came while the page was being built */
const early = [];
/** @type {(message: ToRuntime) => void} */
let receive = (message) => void early.push(message);

// Pings are answered from the outset, or the building of a large page would be taken for a hang.
relay.onmessage = (/** @type {MessageEvent<ToRuntime>} */ { data }) => {
  if (data.type === "ping") send({ type: "pong", id: data.id });
  else receive(data);
};

/** @param {typeof receive} listener is given all but pings, from the next task on */
export function openChannel(listener) {
  receive = listener;
  for (const message of early) nextTask().then(() => listener(message));
  if (settings.order) return;
  parent.postMessage({ saferoom: "hello" }, "*", [theirs]);
  // Chromium sends that only after this task, which goes on into the app's first script unless the
  // parser has to wait. Nothing would be heard from a page that hangs or leaves there.
  const pause = new Blob(["document.currentScript.remove()"], { type: "text/javascript" });
  document.write(`<script src="${URL.createObjectURL(pause)}"></script>`);
}
