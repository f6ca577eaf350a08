/** Bringing a whole rev to this device: only what it lacks, and nothing unchecked. */
import { asApiError } from "./api.js";
import { ContentCache, matches } from "./content-cache.js";
import { checkManifest, Unsound } from "./manifest.js";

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

export class Sync {
  #api;
  #cache;
  /** @type {Map<string, Transfer>} those cut short by a newer rev, which may well need them too */
  #unfinished = new Map();

  /** @param {import("./api.js").Api} api */
  constructor(api) {
    this.#api = api;
    this.#cache = new ContentCache(api.root);
  }

  /**
   * Gives the whole rev, through any trouble that passes. Throws an ApiError.
   * @param {Port} served
   * @param {{withSourceMaps: boolean, signal: AbortSignal}} options
   * @returns {Promise<import("../protocol.js").Rev>}
   */
  async rev(served, { withSourceMaps, signal }) {
    const manifest = await this.#api.insist(signal, () => this.#manifest(served, signal));
    const { files, sourceMaps } = checkManifest(manifest, served);
    if (withSourceMaps) files.push(...sourceMaps);

    const contents = [...new Map(files.map((file) => [file.sha256, file])).values()];
    const held = await this.#cache.find(contents);
    const lacking = contents.filter(({ sha256 }) => !held.has(sha256));
    await this.#fetch(served, lacking, held, signal);
    const bytesOf = (/** @type {Listed} */ file) => /** @type {Bytes} */ (held.get(file.sha256));
    return { entry: served.entry, files: new Map(files.map((file) => [file.path, bytesOf(file)])) };
  }

  /**
   * The current rev is nearly always the one wanted, and its URL needs no new preflight.
   * @param {Port} served
   * @param {AbortSignal} signal
   */
  async #manifest({ port, rev }, signal) {
    const path = `/ports/${port}/manifest`;
    const current = await this.#api.call("GET", path, { signal });
    return current?.rev === rev ? current : this.#api.call("GET", `${path}?rev=${rev}`, { signal });
  }

  /**
   * Adds `lacking` to `held`.
   * @param {Port} served
   * @param {Listed[]} lacking
   * @param {Map<string, Bytes>} held
   * @param {AbortSignal} signal
   */
  async #fetch(served, lacking, held, signal) {
    let transfers = lacking.map((file) => this.#begin(file));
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
    } finally {
      const begun = transfers.filter(({ received }) => signal.aborted && received >= CHUNK_BYTES);
      this.#unfinished = new Map(begun.map((transfer) => [transfer.sha256, transfer]));
    }
  }

  /**
   * @param {Listed} file
   * @returns {Transfer}
   */
  #begin(file) {
    const earlier = this.#unfinished.get(file.sha256);
    this.#unfinished.delete(file.sha256);
    if (earlier?.size === file.size) return earlier;
    return { ...file, bytes: new Uint8Array(file.size), received: 0, badTries: 0 };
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
