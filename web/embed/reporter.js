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

export class Reporter {
  #post;
  #signal;
  /** @type {Batch[]} */
  #waiting = [];
  /** @type {AbortController | undefined} set while sending; aborted to cut the gathering short */
  #gathering;

  /**
   * @param {number} port
   * @param {import("./preview.js").Surroundings} around
   */
  constructor(port, { api, client, signal }) {
    this.#signal = signal;
    this.#post = (/** @type {object} */ body) =>
      api.post(`/ports/${port}/logs`, { ...body, client: client() }, signal);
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
    const firstError = own.find(({ entries }) => entries.some(({ level }) => level === "error"));
    const latestState = own.filter((batch) => batch.outcome).at(-1);
    const index = this.#waiting.findIndex((batch) => batch !== firstError && batch !== latestState);
    this.#waiting.splice(index, 1);
  }

  async #send() {
    if (this.#gathering) return;
    while (this.#waiting.length && !this.#signal.aborted) {
      this.#gathering = within(this.#signal);
      if (!this.#waiting.some((batch) => batch.outcome)) {
        await sleep(GATHER_MS, this.#gathering.signal);
      }
      this.#gathering.abort();
      const { rev, entries, outcome } = /** @type {Batch} */ (this.#waiting.shift());
      // A refusal means that the port or the token has ended, which the events will tell.
      await this.#post({ rev, entries, ...outcome }).catch(() => {});
    }
    this.#gathering = undefined;
  }
}
