/** Fetching a rev's content by hash: resumably, and keeping only what matches. */
import { asApiError } from "./api.js";
import { matches } from "./content-cache.js";
import { Unsound } from "./manifest.js";

const CHUNK_BYTES = 64 << 10;
const REQUEST_BYTES = 16 << 20;
const REQUEST_FILES = 5000;
const TRIES_OF_A_FILE = 3;

/**
 * @typedef {import("./manifest.js").Listed} Listed
 * @typedef {import("./content-cache.js").Bytes} Bytes
 * @typedef {import("./events.js").Port} Port
 * @typedef {Listed & {bytes: Bytes, received: number, badTries: number}} Transfer
 * @typedef {{transfer: Transfer, offset: number, length: number}} Part
 */

/**
 * What to ask for next: each file from its last whole chunk, for as much as one request takes.
 * @param {Transfer[]} transfers
 * @returns {Part[]}
 */
function nextParts(transfers) {
  const parts = [];
  let room = REQUEST_BYTES;
  for (const transfer of transfers) {
    if (transfer.received === transfer.size) continue;
    const offset = (transfer.received -= transfer.received % CHUNK_BYTES);
    const length = Math.min(transfer.size - offset, REQUEST_BYTES);
    if (length > room || parts.length === REQUEST_FILES) break;
    parts.push({ transfer, offset, length });
    room -= length;
  }
  return parts;
}

/**
 * Gives a function that deals the pieces of a reply out to the parts that it holds, in order.
 * @param {Part[]} parts
 */
function dealer(parts) {
  let next = 0;
  return (/** @type {Uint8Array} */ piece) => {
    while (piece.length) {
      if (next === parts.length) throw new Unsound("The server sent more than was asked for.");
      const { transfer, offset, length } = parts[next];
      const share = piece.subarray(0, offset + length - transfer.received);
      transfer.bytes.set(share, transfer.received);
      transfer.received += share.length;
      piece = piece.subarray(share.length);
      if (transfer.received === offset + length) next++;
    }
  };
}

/** @param {Transfer[]} transfers */
function chunksLeft(transfers) {
  const left = (/** @type {Transfer} */ { size, received }) =>
    1 + Math.floor(size / CHUNK_BYTES) - Math.floor(received / CHUNK_BYTES);
  return transfers.reduce((total, transfer) => total + left(transfer), 0);
}

/** @param {Transfer} transfer */
function reject(transfer) {
  transfer.received = 0;
  if (++transfer.badTries < TRIES_OF_A_FILE) return;
  throw new Unsound(`${transfer.path} did not match its hash, ${TRIES_OF_A_FILE} times over.`);
}

export class Transfers {
  #api;
  #cache;
  /** @type {Map<string, Transfer>} those cut short by a newer rev, which may well need them too */
  #unfinished = new Map();

  /**
   * @param {import("./api.js").Api} api
   * @param {import("./content-cache.js").ContentCache} cache is given all that arrives whole
   */
  constructor(api, cache) {
    this.#api = api;
    this.#cache = cache;
  }

  /**
   * Gives the content of `lacking`, by hash, through any trouble that passes.
   * @param {Port} served
   * @param {Listed[]} lacking
   * @param {Record<string, unknown> | undefined} texts what came unasked, by hash, yet unchecked
   * @param {AbortSignal} signal
   */
  async fetch(served, lacking, texts, signal) {
    /** @type {Map<string, Bytes>} */
    const held = new Map();
    let transfers = lacking.map((file) => this.#begin(file, texts?.[file.sha256]));
    const step = async () => {
      const before = chunksLeft(transfers);
      const fault = await this.#receive(served, nextParts(transfers), signal).catch(asApiError);
      await this.#keepWhole(transfers, held);
      transfers = transfers.filter(({ sha256 }) => !held.has(sha256));
      // A line that breaks, but gets further each time, is tried again at once.
      if (fault && !(fault.passing && chunksLeft(transfers) < before)) throw fault;
    };
    try {
      while (transfers.length) await this.#api.insist(signal, step);
      return held;
    } finally {
      const begun = transfers.filter(({ received }) => signal.aborted && received >= CHUNK_BYTES);
      this.#unfinished = new Map(begun.map((transfer) => [transfer.sha256, transfer]));
    }
  }

  /**
   * @param {Listed} file
   * @param {unknown} text
   * @returns {Transfer}
   */
  #begin(file, text) {
    const earlier = this.#unfinished.get(file.sha256);
    this.#unfinished.delete(file.sha256);
    if (earlier?.size === file.size) return earlier;
    const bytes = new Uint8Array(file.size);
    const received = typeof text === "string" ? file.size : 0;
    if (received) new TextEncoder().encodeInto(String(text), bytes);
    return { ...file, bytes, received, badTries: 0 };
  }

  /**
   * @param {Port} served
   * @param {Part[]} parts
   * @param {AbortSignal} signal
   */
  async #receive({ port, rev }, parts, signal) {
    if (!parts.length) return;
    const files = parts.map(({ transfer: { sha256 }, ...range }) => ({ sha256, ...range }));
    const options = { body: { rev, files }, signal, onBytes: dealer(parts) };
    await this.#api.call("POST", `/ports/${port}/content`, options);
    // A reply that ends early with no fault on the line is a bad copy, or this might never end.
    const short = parts.find(({ transfer, offset, length }) => transfer.received < offset + length);
    if (short) reject(short.transfer);
  }

  /**
   * Checks each file that has arrived whole. A good one is kept, and a bad one begun again.
   * @param {Transfer[]} transfers
   * @param {Map<string, Bytes>} held
   */
  async #keepWhole(transfers, held) {
    const whole = transfers.filter(({ received, size }) => received === size);
    const sound = await Promise.all(whole.map((transfer) => matches(transfer.bytes, transfer)));
    const good = new Map(whole.filter((_, i) => sound[i]).map((one) => [one.sha256, one.bytes]));
    this.#cache.add(good);
    for (const [sha256, bytes] of good) held.set(sha256, bytes);
    whole.filter((_, i) => !sound[i]).forEach(reject);
  }
}
