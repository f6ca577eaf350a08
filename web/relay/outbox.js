/** All that the relay tells its parent: in order, and at a rate that the parent can bear. */
import { allowance } from "../allowance.js";
import { MAX_ENTRIES_AT_ONCE } from "../protocol.js";
import { checkEntry } from "./checks.js";

/** @typedef {import("../protocol.js").Entry} Entry */
/** @typedef {import("../protocol.js").FromRelay} FromRelay */

const PLACE_EVERY_MS = 100;
const DROPS_EVERY_MS = 1000;

export class Outbox {
  /** @type {FromRelay[]} */
  #queue = [];
  #draining = false;
  #dropped = 0;
  /** @type {FromRelay | undefined} */
  #heldPlace;
  // Errors have an allowance of their own, so that no flood of other lines can crowd one out.
  #mayPassError = allowance(1000, 200);
  #mayPassOther = allowance(2500, 1200);
  #mayPassPlace = allowance(50, 1000 / PLACE_EVERY_MS);
  #port;
  #prepare;

  /**
   * @param {MessagePort} port
   * @param {(entry: Entry) => Promise<Entry>} prepare
   */
  constructor(port, prepare) {
    this.#port = port;
    this.#prepare = prepare;
  }

  /**
   * Overtakes the queue, which may be waiting for a source map.
   * @param {FromRelay} message
   */
  sendNow(message) {
    this.#port.postMessage(message);
  }

  /** @param {FromRelay} message */
  send(message) {
    this.#reportDrops();
    this.#queue.push(message);
    this.#drain();
  }

  /** @param {Entry} entry */
  log(entry) {
    if (!(entry.level === "error" ? this.#mayPassError() : this.#mayPassOther())) {
      if (!this.#dropped++) setTimeout(() => this.#reportDrops(), DROPS_EVERY_MS);
      return;
    }
    this.#append(entry);
  }

  /** @param {import("../protocol.js").Place} place */
  sendPlace(place) {
    if (!this.#heldPlace && this.#mayPassPlace()) return this.sendNow({ type: "place", place });
    if (!this.#heldPlace) setTimeout(() => this.#releasePlace(), PLACE_EVERY_MS);
    this.#heldPlace = { type: "place", place };
  }

  #releasePlace() {
    if (this.#heldPlace) this.sendNow(this.#heldPlace);
    this.#heldPlace = undefined;
  }

  #reportDrops() {
    const text = `${this.#dropped} console entries were dropped: the page logs too fast.`;
    if (this.#dropped) this.#append({ level: "warn", text });
    this.#dropped = 0;
  }

  /** @param {Entry} entry */
  #append(entry) {
    const last = this.#queue.at(-1);
    if (last?.type === "entries" && last.entries.length < MAX_ENTRIES_AT_ONCE) {
      last.entries.push(entry);
    } else {
      this.#queue.push({ type: "entries", entries: [entry] });
    }
    this.#drain();
  }

  /** @param {Entry} entry */
  async #prepared(entry) {
    return checkEntry(await this.#prepare(entry).catch(() => entry)) ?? entry;
  }

  async #drain() {
    if (this.#draining) return;
    this.#draining = true;
    for (let message; (message = this.#queue.shift()); ) {
      if (message.type === "entries") {
        message.entries = await Promise.all(message.entries.map((entry) => this.#prepared(entry)));
      }
      this.sendNow(message);
    }
    this.#draining = false;
  }
}
