import { typeOf } from "./types.js";

/** @typedef {{parsed: Document, text: string}} Page */

/** @param {Uint8Array<ArrayBuffer>} bytes */
async function parse(bytes) {
  const url = URL.createObjectURL(new Blob([bytes], { type: "text/html" }));
  // Unlike DOMParser, this takes bytes, and finds their encoding as a frame would.
  const request = Object.assign(new XMLHttpRequest(), { responseType: "document" });
  request.open("GET", url);
  await new Promise((onload, onerror) => Object.assign(request, { onload, onerror }).send());
  URL.revokeObjectURL(url);
  return /** @type {Document} */ (request.response);
}

/**
 * What a browser shows for a file that is not a page, or that is not there.
 * @param {string} path
 * @param {Uint8Array | undefined} bytes
 */
function standIn(path, bytes) {
  const parsed = document.implementation.createHTMLDocument(path);
  if (bytes && /\.(a?png|jpe?g|gif|webp|avif|svg|bmp|ico)$/i.test(path)) {
    const name = encodeURIComponent(path.slice(path.lastIndexOf("/") + 1));
    parsed.body.appendChild(parsed.createElement("img")).setAttribute("src", name);
  } else {
    const text = bytes ? new TextDecoder().decode(bytes) : `There is no ${path} in this preview.`;
    parsed.body.appendChild(parsed.createElement("pre")).append(text);
  }
  return parsed;
}

/**
 * @param {string} path
 * @param {import("../protocol.js").Rev["files"]} files
 * @returns {Promise<Page>}
 */
export async function readPage(path, files) {
  const bytes = files.get(path.normalize());
  if (!bytes?.length || typeOf(path) !== "text/html") {
    return { parsed: standIn(path, bytes), text: "" };
  }
  const parsed = await parse(bytes);
  // The parser makes every line break one \n.
  const text = new TextDecoder(parsed.characterSet).decode(bytes).replace(/\r\n?/g, "\n");
  return { parsed, text };
}
