/** One project's content on this device, by hash: in memory, and on disk for the next visit. */
import { throttled } from "./time.js";

const MEMORY_BYTES = 32 << 20;
const DISK_BYTES = 32 << 20;
// What an entry is taken to cost besides its content, which also bounds their number.
const ENTRY_BYTES = 8 << 10;
const PROJECTS_ON_DISK = 8;
// The disk can wait until the page that the content came for has loaded.
const WRITE_AFTER_MS = 500;
const NAME_PREFIX = "saferoom ";

/**
 * @typedef {Uint8Array<ArrayBuffer>} Bytes
 * @typedef {{sha256: string, size: number}} Content
 */

/**
 * @param {Bytes} bytes
 * @param {Content} content
 */
export async function matches(bytes, { sha256, size }) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex === sha256 && bytes.length === size;
}

/** @param {Content} content */
const diskKey = ({ sha256, size }) => `https://content.invalid/${sha256}/${size}`;

/**
 * The oldest of `items` that must go for the rest to fit.
 * @template T
 * @param {T[]} items oldest first
 * @param {(item: T) => number} sizeOf
 * @param {number} room
 */
function overflow(items, sizeOf, room) {
  let over = items.reduce((total, item) => total + sizeOf(item) + ENTRY_BYTES, -room);
  let count = 0;
  while (over > 0) over -= sizeOf(items[count++]) + ENTRY_BYTES;
  return items.slice(0, count);
}

export class ContentCache {
  #name;
  /** @type {Map<string, Bytes>} checked content, least lately used first */
  #memory = new Map();
  /** @type {Set<string>} the hashes that are not on disk yet */
  #unwritten = new Set();
  #writeSoon = throttled(WRITE_AFTER_MS, () => this.#write().catch(() => {}));

  /** @param {string} project its URL */
  constructor(project) {
    this.#name = NAME_PREFIX + project;
  }

  /**
   * Gives what it holds of `contents`, by hash. What comes from the disk is checked again.
   * @param {Content[]} contents
   * @param {Map<string, Bytes>} [atHand] checked content that the caller still has
   */
  async find(contents, atHand) {
    /** @type {Map<string, Bytes>} */
    const found = new Map();
    const look = async (/** @type {Content} */ content) => {
      const held = this.#memory.get(content.sha256) ?? atHand?.get(content.sha256);
      const bytes = held?.length === content.size ? held : await this.#read(content);
      if (bytes) found.set(content.sha256, bytes);
    };
    await Promise.all(contents.map(look));
    this.#remember(found);
    return found;
  }

  /**
   * Keeps content that has been checked. The disk may be full or forbidden, which costs only time.
   * @param {Map<string, Bytes>} contents by hash
   */
  add(contents) {
    this.#remember(contents);
    for (const sha256 of contents.keys()) this.#unwritten.add(sha256);
    if (contents.size) this.#writeSoon();
  }

  /** @param {Map<string, Bytes>} contents */
  #remember(contents) {
    for (const [sha256, bytes] of contents) {
      this.#memory.delete(sha256);
      this.#memory.set(sha256, bytes);
    }
    const spare = overflow([...this.#memory], ([, bytes]) => bytes.length, MEMORY_BYTES);
    for (const [sha256] of spare) this.#memory.delete(sha256);
  }

  /** @param {Content} content */
  async #read(content) {
    try {
      const stored = await caches.match(diskKey(content), { cacheName: this.#name });
      const bytes = stored && new Uint8Array(await stored.arrayBuffer());
      return bytes && (await matches(bytes, content)) ? bytes : undefined;
    } catch {
      return undefined;
    }
  }

  /** What has left the memory since would not fit on the disk either. */
  async #write() {
    const contents = [...this.#memory].filter(([sha256]) => this.#unwritten.has(sha256));
    this.#unwritten.clear();
    const disk = await caches.open(this.#name);
    for (const [sha256, bytes] of contents) {
      await disk.put(diskKey({ sha256, size: bytes.length }), new Response(bytes));
    }
    // Content that is still in use goes last, however long ago it was written.
    const recency = new Map([...this.#memory.keys()].map((sha256, index) => [sha256, index]));
    const stored = (await disk.keys()).map(({ url }) => {
      const [sha256, size] = url.split("/").slice(-2);
      return { url, size: Number(size) || 0, used: recency.get(sha256) ?? -1 };
    });
    stored.sort((a, b) => a.used - b.used);
    for (const { url } of overflow(stored, ({ size }) => size, DISK_BYTES)) await disk.delete(url);

    const isOther = (/** @type {string} */ name) =>
      name.startsWith(NAME_PREFIX) && name !== this.#name;
    const others = (await caches.keys()).filter(isOther);
    for (const name of others.slice(0, 1 - PROJECTS_ON_DISK)) await caches.delete(name);
  }
}
