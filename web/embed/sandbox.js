/** One relay frame, and the channel to it. */
import { element } from "./dom.js";
import { after, sleep } from "./time.js";
import { probeAll, unwatch, watch } from "./watchdog.js";

const HELLO_AFTER_LOAD_MS = 3000;
const HELLO_AFTER_COMMIT_MS = 8000;
const COMMIT_POLL_MS = 500;
const ANSWER_POLL_MS = 20;
const SETTLED_AFTER_LOAD_MS = 1000;

/**
 * @typedef {import("../protocol.js").FromRelay} FromRelay
 * @typedef {import("../protocol.js").ToRelay} ToRelay
 *
 * @typedef {object} SandboxOrder
 * @property {string} url the relay's
 * @property {string} title
 * @property {import("./recovery.js").Party} party whose sandbox it is
 * @property {import("./recovery.js").Trial} [trial] if it is being run alone, after a hang
 * @property {() => Promise<ToRelay>} start gives the first message
 * @property {(message: FromRelay) => void} onMessage
 * @property {() => void} onRefused the frame holds something other than the relay
 */

export class Sandbox {
  /** Whether the relay has said hello. */
  connected = false;
  /** Whether the app's document has arrived. */
  running = false;

  #order;
  #origin;
  #startedAt = 0;
  #loadedAt = Infinity;
  /** @type {MessagePort | undefined} */
  #port;
  #pinged = 0;
  #answered = 0;
  #pingsInDoubt = 0;
  #overdue = false;
  #silentSince = 0;

  /**
   * Adds the frame to `parent`, unseen, until `signal`.
   * @param {Element} parent
   * @param {AbortSignal} signal
   * @param {SandboxOrder} order
   */
  constructor(parent, signal, order) {
    this.#order = order;
    this.signal = signal;
    this.party = order.party;
    this.trial = order.trial;
    // On the preview site the relay keeps its origin. In the tab that would be the embedder's.
    const inTab = order.url.startsWith("blob:");
    this.#origin = inTab ? "null" : new URL(order.url).origin;
    this.frame = element("iframe", {
      sandbox: inTab ? "allow-scripts" : "allow-scripts allow-same-origin",
      referrerpolicy: "no-referrer",
      title: order.title,
      inert: "",
      src: `${order.url}#embed`,
    });
    addEventListener("message", (event) => this.#greet(event), { signal: this.signal });
    this.frame.addEventListener("load", () => {
      after(HELLO_AFTER_LOAD_MS, this.signal, () => this.connected || order.onRefused());
    });
    addEventListener("securitypolicyviolation", (event) => this.#onViolation(event), { signal });
    this.signal.addEventListener("abort", () => {
      this.#port?.close();
      this.frame.remove();
      unwatch(this);
    });
    parent.prepend(this.frame);
    watch(this);
    if (!inTab) this.#noticeErrorPage();
  }

  /** How many pings in a row have had no answer. */
  get missed() {
    return this.#pinged - this.#answered;
  }

  /** How long the oldest of those has waited. */
  get silentMs() {
    return this.missed ? performance.now() - this.#silentSince : 0;
  }

  /** For how long it ran before it fell silent. */
  get ranMs() {
    return this.#silentSince - this.#startedAt;
  }

  /**
   * Whether its silence may be none of its doing: its page has not been able to begin, or another's
   * frame may have left a loop running in its process.
   */
  get inDoubt() {
    return !this.trial && (this.#overdue || this.#answered < this.#pingsInDoubt);
  }

  /** Puts it in doubt until it answers a later ping. */
  doubt() {
    this.#pingsInDoubt = this.#pinged + 1;
    this.probe();
  }

  /**
   * Whether it was silent already when `other` was told to start.
   * @param {Sandbox} other
   */
  fellSilentBefore(other) {
    return this.missed > 0 && this.#silentSince <= other.#startedAt;
  }

  /**
   * Whether its page had loaded a while before `other` was told to start, and still answered then.
   * @param {Sandbox} other
   */
  hadSettledBefore(other) {
    const hadLoaded = this.#loadedAt + SETTLED_AFTER_LOAD_MS <= other.#startedAt;
    return hadLoaded && !this.fellSilentBefore(other);
  }

  /** Pings it out of turn, unless a ping is waiting. */
  probe() {
    if (!this.missed) this.ping();
  }

  ping() {
    if (!this.#port) return;
    if (!this.missed) this.#silentSince = performance.now();
    this.#port.postMessage({ type: "ping", id: ++this.#pinged });
  }

  /** Waits until it answers a ping, or is removed. */
  async answered() {
    this.probe();
    while (this.missed && !this.signal.aborted) await sleep(ANSWER_POLL_MS);
  }

  /** Firefox fires no load event for its error page: all that shows is a change of origin. */
  async #noticeErrorPage() {
    const undecided = () => !this.connected && !this.signal.aborted;
    while (undecided() && this.frame.contentDocument) await sleep(COMMIT_POLL_MS, this.signal);
    if (undecided()) await sleep(HELLO_AFTER_COMMIT_MS, this.signal);
    if (undecided()) this.#order.onRefused();
  }

  /**
   * Firefox fires no load event for a frame that the page's CSP has blocked.
   * @param {SecurityPolicyViolationEvent} event
   */
  #onViolation({ effectiveDirective, disposition, blockedURI }) {
    const blocked = effectiveDirective === "frame-src" && disposition === "enforce";
    const ours = blockedURI && this.frame.src.startsWith(blockedURI);
    if (blocked && ours && !this.connected) this.#order.onRefused();
  }

  /** @param {MessageEvent} event */
  async #greet({ source, origin, data, ports: [port] }) {
    if (source !== this.frame.contentWindow || origin !== this.#origin) return;
    if (data?.saferoom !== "hello" || !port) return;
    this.#port?.close();
    this.#port = port;
    this.connected = true;
    port.onmessage = (event) => this.signal.aborted || this.#hear(event.data);
    const start = await this.#order.start().catch(() => undefined);
    if (!start) return;
    probeAll();
    this.#startedAt = performance.now();
    port.postMessage(start);
  }

  /** @param {FromRelay} message */
  #hear(message) {
    const isPong = message.type === "pong";
    if (message.type === "loaded") this.#loadedAt = performance.now();
    this.running = !(isPong && message.waiting);
    this.#overdue = isPong && Boolean(message.overdue);
    if (!isPong) this.#order.onMessage(message);
    else if (!this.#overdue) this.#answered = this.#pinged;
  }
}
