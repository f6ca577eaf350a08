/** Sending a host's console and state to the server, promptly, in order and in batches. */
import { MAX_ENTRIES_AT_ONCE } from "../protocol.js";
import { sleep, within } from "./time.js";

const GATHER_MS = 40;
const MAX_WAITING_BATCHES = 8;
// JSON may spell a character in six bytes, and the server takes a body of 1 MiB.
const MAX_BATCH_CHARACTERS = 150_000;

/**
 * @typedef {import("../protocol.js").Entry} Entry
 * @typedef {{state: "ready" | "hung" | "stopped", load_ms?: number}} Outcome
 * @typedef {{rev: number, entries: Entry[], characters: number, outcome?: Outcome}} Batch
 */

/** @param {Entry} entry */
const isError = ({ level }) => level === "error";

export class Reporter {
  #path;
  #around;
  /** @type {Batch[]} */
  #waiting = [];
  /** @type {AbortController | undefined} set while sending; aborted to cut the gathering short */
  #gathering;

  /**
   * @param {number} port
   * @param {import("./preview.js").Surroundings} around
   */
  constructor(port, around) {
    this.#path = `/ports/${port}/logs`;
    this.#around = around;
  }

  /**
   * @param {number} rev
   * @param {Entry[]} entries
   */
  entries(rev, entries) {
    for (const entry of entries) {
      const batch = this.#openBatch(rev);
      batch.entries.push(entry);
      batch.characters += entry.text.length + (entry.source?.length ?? 0);
    }
    this.#send();
  }

  /**
   * @param {number} rev
   * @param {Outcome} outcome
   */
  outcome(rev, outcome) {
    this.#openBatch(rev).outcome = outcome;
    this.#send();
    this.#gathering?.abort();
  }

  /** @param {number} rev */
  #openBatch(rev) {
    const last = this.#waiting.at(-1);
    const hasRoom =
      last && last.entries.length < MAX_ENTRIES_AT_ONCE && last.characters < MAX_BATCH_CHARACTERS;
    if (hasRoom && last.rev === rev && !last.outcome) return last;
    if (this.#waiting.length >= MAX_WAITING_BATCHES) this.#dropOne(rev);
    /** @type {Batch} */
    const batch = { rev, entries: [], characters: 0 };
    this.#waiting.push(batch);
    return batch;
  }

  /**
   * Makes room while the server cannot keep up. What `rev` needs most goes last: its first error,
   * and its latest state.
   * @param {number} rev
   */
  #dropOne(rev) {
    const own = this.#waiting.filter((batch) => batch.rev === rev);
    const firstError = own.find(({ entries }) => entries.some(isError));
    const latestState = own.filter((batch) => batch.outcome).at(-1);
    const index = this.#waiting.findIndex((batch) => batch !== firstError && batch !== latestState);
    this.#waiting.splice(index, 1);
  }

  /**
   * Over the server's rate, each batch has to wait its turn. The agent is waiting for the newest
   * rev, so the others keep only their first error and their state.
   * @param {Batch} refused
   */
  #shed(refused) {
    const all = [refused, ...this.#waiting];
    const newest = Math.max(...all.map(({ rev }) => rev));
    const withError = new Set();
    for (const batch of all.filter(({ rev }) => rev < newest)) {
      batch.entries = withError.has(batch.rev) ? [] : batch.entries.filter(isError).slice(0, 1);
      if (batch.entries.length) withError.add(batch.rev);
    }
    this.#waiting = this.#waiting.filter(({ entries, outcome }) => entries.length || outcome);
  }

  /** @param {Batch} batch */
  async #post(batch) {
    const { api, client, signal } = this.#around;
    const body = { rev: batch.rev, entries: batch.entries, ...batch.outcome, client: client() };
    await api.call("POST", this.#path, { body, signal }).catch((error) => {
      if (error.status === 429) this.#shed(batch);
      throw error;
    });
  }

  async #send() {
    const { api, signal } = this.#around;
    if (this.#gathering) return;
    while (this.#waiting.length && !signal.aborted) {
      this.#gathering = within(signal);
      if (this.#waiting.length === 1 && !this.#waiting[0].outcome) {
        await sleep(GATHER_MS, this.#gathering.signal);
      }
      this.#gathering.abort();
      const batch = /** @type {Batch} */ (this.#waiting.shift());
      // A refusal means that the port or the token has ended, which the events will tell.
      await api.insist(signal, () => this.#post(batch)).catch(() => {});
    }
    this.#gathering = undefined;
  }
}
