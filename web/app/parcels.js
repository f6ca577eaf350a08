/** Sending files to the server. Small ones go together, since each write waits for its disk. */
import { apiUrl, fileRoute, Problem } from "./api.js";

const PARCEL_BYTES = 1 << 20;
const PARCEL_FILES = 100;

/** @typedef {{path: string, file: File}} Item */

/**
 * Each file counts for a byte more, so that empty ones move a progress bar too.
 * @param {Item[]} items
 */
export const weightOf = (items) => items.reduce((sum, { file }) => sum + file.size + 1, 0);

/**
 * A large file has a parcel to itself.
 * @param {Item[]} items
 */
export function parcelsOf(items) {
  /** @type {Item[][]} */
  const parcels = [];
  let room = -1;
  for (const item of items) {
    if (item.file.size > room || parcels[parcels.length - 1].length === PARCEL_FILES) {
      parcels.push([]);
      room = PARCEL_BYTES;
    }
    parcels[parcels.length - 1].push(item);
    room -= item.file.size;
  }
  return parcels;
}

/**
 * @param {Item} item
 * @returns {Promise<{path: string, content_base64: string}>}
 */
function encode({ path, file }) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      const [, content_base64 = ""] = String(reader.result).split(";base64,");
      resolve({ path, content_base64 });
    };
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/**
 * By XMLHttpRequest, as fetch does not tell how much it has sent.
 * @param {string} project
 * @param {Item[]} parcel
 * @param {AbortSignal} signal
 * @param {(share: number) => void} onProgress from 0 to 1
 */
export async function sendParcel(project, parcel, signal, onProgress) {
  const batch = parcel.length > 1 && { files: await Promise.all(parcel.map(encode)) };
  signal.throwIfAborted();
  await new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    signal.addEventListener("abort", abort);
    request.upload.onprogress = ({ loaded, total }) => total && onProgress(loaded / total);
    request.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (request.status === 200) resolve(undefined);
      else reject(new Problem(request.status, request.responseText));
    };
    if (batch) request.open("POST", apiUrl(`/projects/${project}/batch`));
    else request.open("PUT", apiUrl(fileRoute(project, "files", parcel[0].path)));
    request.send(batch ? JSON.stringify(batch) : parcel[0].file);
  });
}
