/** Checking a rev's manifest on the device, which takes none of it on trust. */
import { ApiError } from "./api.js";

// Whatever limits the manifest names, no more than this is taken into memory.
const MOST_FILES = 20_000;
const MOST_BYTES = 256 << 20;
const MOST_SOURCE_MAP_BYTES = 16 << 20;
const LONGEST_PATH = 1024;
const SHA256 = /^[0-9a-f]{64}$/;

/** @typedef {{path: string, sha256: string, size: number}} Listed */

/** What the server sent cannot be what it serves. */
export class Unsound extends ApiError {
  /** @param {string} detail */
  constructor(detail) {
    super(422, detail);
  }
}

/** @param {Listed} file */
const isSourceMap = ({ path }) => path.endsWith("js.map") || path.endsWith(".css.map");

/** @param {Listed[]} files */
const totalSize = (files) => files.reduce((total, { size }) => total + size, 0);

/** @param {unknown} path */
function isCleanPath(path) {
  if (typeof path !== "string" || path.length > LONGEST_PATH) return false;
  // eslint-disable-next-line no-control-regex
  if (/[\x00-\x1f\x7f\\\p{Surrogate}]/u.test(path)) return false;
  return path.split("/").every((name) => !["", ".", ".."].includes(name));
}

/**
 * @param {unknown} holds
 * @param {string} fault
 */
function demand(holds, fault) {
  if (!holds) throw new Unsound(`The manifest ${fault}.`);
}

/** @param {any[]} files */
function checkEach(files) {
  const paths = new Set();
  const sizes = new Map();
  for (const file of files) {
    const { path, sha256, size } = file ?? {};
    const name = JSON.stringify(path)?.slice(0, 100);
    demand(isCleanPath(path), `has a bad path, ${name}`);
    demand(!paths.has(path), `lists ${name} twice`);
    demand(typeof sha256 === "string" && SHA256.test(sha256), `has a bad hash for ${name}`);
    const agrees = size === (sizes.get(sha256) ?? size);
    demand(Number.isSafeInteger(size) && size >= 0 && agrees, `has a bad size for ${name}`);
    paths.add(path);
    sizes.set(sha256, size);
  }
}

/**
 * The whole manifest that `changes` make of an earlier one. It has yet to be checked.
 * @param {Listed[]} earlier
 * @param {any} changes
 */
export function applyChanges(earlier, changes) {
  const { reset, files, removed } = changes ?? {};
  demand(Array.isArray(files) && Array.isArray(removed), "has no list of files");
  const gone = new Set([...removed, ...files.map((/** @type {any} */ file) => file?.path)]);
  const kept = reset ? [] : earlier.filter(({ path }) => !gone.has(path));
  return { ...changes, files: [...kept, ...files] };
}

/**
 * Gives the files of the rev, or throws Unsound. Source maps count against no limit, so they are
 * given apart, and only if together they are small enough to fetch.
 * @param {any} manifest
 * @param {import("./events.js").Port} served what the events call said of the same rev
 * @returns {{files: Listed[], sourceMaps: Listed[]}}
 */
export function checkManifest(manifest, served) {
  const { rev, entry, files: all, limits } = manifest;
  demand(rev === served.rev && entry === served.entry, "is of another rev");
  demand(all.length <= MOST_FILES, "has a huge list of files");
  checkEach(all);

  /** @type {Listed[]} */
  const files = all.filter((/** @type {Listed} */ file) => !isSourceMap(file));
  const sourceMaps = all.filter(isSourceMap);
  const bytes = totalSize(files);
  const fits = files.length <= limits?.files && bytes <= Math.min(limits.bytes, MOST_BYTES);
  demand(fits && files.every(({ size }) => size <= limits.file_bytes), "is over the limits");
  demand(files.length === served.files && bytes === served.bytes, "does not add up to the rev");
  demand(files.some(({ path }) => path === entry), "lacks the entry page");
  return { files, sourceMaps: totalSize(sourceMaps) <= MOST_SOURCE_MAP_BYTES ? sourceMaps : [] };
}
