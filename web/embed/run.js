/** The host's side of run_js: an agent's module, run once in a hidden sandbox. */
import { MAX_ENTRIES_AT_ONCE } from "../protocol.js";
import { randomId } from "./id.js";
import { Log } from "./log.js";
import { inTurn, processEnded, RUN_KEY } from "./recovery.js";
import { Sandbox } from "./sandbox.js";
import { after, sleep, within } from "./time.js";
import { clearOut } from "./watchdog.js";

const LOAD_MS = 10_000;
// A sandbox that has missed this many pings when its time is up is in a loop, and not just waiting.
const MISSES_OF_A_LOOP = 2;
// What fits in one call to the server, less the lines that are added here.
const LINES = MAX_ENTRIES_AT_ONCE - 2;

/**
 * @typedef {import("./preview.js").Surroundings} Surroundings
 * @typedef {import("../protocol.js").Entry} Entry
 * @typedef {{code: string, url: string, timeout_ms: number, attempts: number}} Claim
 * @typedef {{status: "ok" | "error" | "timeout", duration_ms: number, entries: Entry[]}} Result
 * @typedef {(result?: Result) => void} Settle given nothing if the code never had its chance
 */

/** One attempt at a claim. It is a party to the watchdog. */
class Attempt {
  #timeoutMs;
  #life;
  #sandbox;
  #settle;
  #log = new Log(LINES);
  /** @type {number | undefined} */
  #startedAt;

  /**
   * @param {Claim} claim
   * @param {Element} stage
   * @param {AbortController} life
   * @param {Settle} settle
   */
  constructor(claim, stage, life, settle) {
    // Until its code runs, it may only have walked into another's loop. That is excused once.
    this.key = claim.attempts++ ? RUN_KEY : randomId();
    this.#timeoutMs = claim.timeout_ms;
    this.#life = life;
    this.#settle = settle;
    this.#sandbox = new Sandbox(stage, life.signal, {
      url: claim.url,
      title: "run_js",
      party: this,
      start: async () => ({ type: "start", code: claim.code }),
      onMessage: (message) => this.#hear(message),
      onRefused: () => this.#finish("error", "The preview site could not be loaded."),
    });
    after(LOAD_MS, life.signal, () => {
      if (this.#startedAt === undefined) this.#finish("error", "The page did not finish loading.");
    });
  }

  suspend() {
    this.#life.abort();
  }

  convict() {
    this.#finish("timeout");
  }

  resume() {
    this.#settle();
  }

  /** @param {import("../protocol.js").FromRelay} message */
  #hear(message) {
    if (message.type === "entries") this.#log.add(message.entries);
    if (message.type === "ran") this.#finish(message.status);
    if (message.type === "stopped") this.#finish("error", "The page kept navigating away.");
    if (message.type === "running" && this.#startedAt === undefined) {
      this.#startedAt = performance.now();
      this.key = RUN_KEY;
      after(this.#timeoutMs, this.#life.signal, () => {
        if (this.#sandbox.missed >= MISSES_OF_A_LOOP) clearOut();
        if (!this.#life.signal.aborted) this.#finish("timeout");
      });
    }
  }

  /**
   * @param {Result["status"]} status
   * @param {string} [why]
   */
  #finish(status, why) {
    const { lines, dropped } = this.#log;
    const elapsed = performance.now() - (this.#startedAt ?? performance.now());
    /** @type {Entry[]} */
    const entries = [...lines];
    if (dropped) entries.unshift({ level: "warn", text: `${dropped} earlier lines were dropped.` });
    if (why) entries.push({ level: "error", text: why });
    this.#life.abort();
    this.#settle({
      status,
      duration_ms: status === "timeout" ? this.#timeoutMs : Math.round(elapsed),
      entries,
    });
  }
}

/**
 * Ends once the sandbox is gone. The result may come later.
 * @param {Claim} claim
 * @param {Surroundings} around
 * @param {Settle} settle
 */
async function run(claim, around, settle) {
  await processEnded();
  if (around.signal.aborted) return settle();
  const life = within(around.signal);
  new Attempt(claim, around.stage, life, settle);
  await sleep(Infinity, life.signal);
  if (around.signal.aborted) settle();
}

/**
 * Claims the call, runs it and sends its result. Does nothing if another host has it.
 * @param {string} id
 * @param {Surroundings} around
 */
export async function runJs(id, around) {
  const { api, signal, viewer } = around;
  try {
    const origin = viewer().preview_origin;
    const claim = { ...(await api.post(`/runs/${id}/claim`, { origin }, signal)), attempts: 0 };
    /** @type {Result | undefined} */
    let result;
    while (!result && !signal.aborted) {
      result = await new Promise((settle) => inTurn(() => run(claim, around, settle)));
    }
    if (result) await api.post(`/runs/${id}/result`, result, signal);
  } catch {
    // The call has ended or gone to another host, and the server tells the agent either way.
  }
}
