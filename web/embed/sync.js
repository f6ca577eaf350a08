/** Bringing a whole rev to this device: only what it lacks, and nothing unchecked. */
import { ApiError } from "./api.js";
import { ContentCache } from "./content-cache.js";
import { applyChanges, checkManifest } from "./manifest.js";
import { Transfers } from "./transfers.js";

/**
 * @typedef {import("./manifest.js").Listed} Listed
 * @typedef {import("./content-cache.js").Bytes} Bytes
 * @typedef {import("./events.js").Port} Port
 * @typedef {{withSourceMaps: boolean, signal: AbortSignal}} Options
 */

const NEEDS_HTTPS =
  "Files cannot be checked on a plain http page, where browsers offer no SHA-256. " +
  "Serve this page over https, or use url delivery on a preview site.";

export class Sync {
  #api;
  #cache;
  #transfers;
  /**
   * Each port's last rev to arrive whole. Its content is here too, as it may not fit the cache.
   * @type {Map<number, {next: string, files: Listed[], held: Map<string, Bytes>}>}
   */
  #last = new Map();

  /** @param {import("./api.js").Api} api */
  constructor(api) {
    this.#api = api;
    this.#cache = new ContentCache(api.root);
    this.#transfers = new Transfers(api, this.#cache);
  }

  /**
   * Gives the whole rev, through any trouble that passes. Throws an ApiError.
   * @param {Port} served
   * @param {Options} options
   * @returns {Promise<import("../protocol.js").Rev>}
   */
  async rev(served, options) {
    if (!crypto.subtle) throw new ApiError(400, NEEDS_HTTPS);
    try {
      return await this.#bring(served, options);
    } catch (error) {
      // The fault may lie in what the changes were applied to.
      if (!options.signal.aborted) this.#last.delete(served.port);
      throw error;
    }
  }

  /**
   * @param {Port} served
   * @param {Options} options
   */
  async #bring(served, { withSourceMaps, signal }) {
    const { port, rev, entry } = served;
    const last = this.#last.get(port);
    const order = { rev, since: last?.next };
    const changes = await this.#api.post(`/ports/${port}/changes`, order, signal);
    const manifest = applyChanges(last?.files ?? [], changes);
    const { files, sourceMaps } = checkManifest(manifest, served);
    if (withSourceMaps) files.push(...sourceMaps);

    const contents = [...new Map(files.map((file) => [file.sha256, file])).values()];
    const held = await this.#cache.find(contents, last?.held);
    const lacking = contents.filter(({ sha256 }) => !held.has(sha256));
    const fetched = await this.#transfers.fetch(served, lacking, changes.texts, signal);
    fetched.forEach((bytes, sha256) => held.set(sha256, bytes));
    this.#last.set(port, { next: manifest.next, files: manifest.files, held });
    const bytesOf = (/** @type {Listed} */ file) => /** @type {Bytes} */ (held.get(file.sha256));
    return { entry, files: new Map(files.map((file) => [file.path, bytesOf(file)])) };
  }
}
