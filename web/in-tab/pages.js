/**
 * The relay as a page of its own, for where there is no preview site: in the embedder's tab, and as
 * a download. It holds our code, the policy and at most a rev's files, and never a credential.
 */
import { IN_TAB_ROOT } from "../protocol.js";

/** @param {string} text */
const escapeHtml = (text) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** @param {Uint8Array<ArrayBuffer>} bytes */
function toBase64(bytes) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split("base64,")[1] ?? "");
    reader.readAsDataURL(new Blob([bytes]));
  });
}

/**
 * @param {string} appOrigin
 * @param {string} name
 */
async function fetchBundle(appOrigin, name) {
  const response = await fetch(`${appOrigin}/static/${name}.js`, { credentials: "omit" });
  if (!response.ok) throw new Error(`${name}.js could not be loaded: status ${response.status}.`);
  return response.text();
}

/**
 * @param {string} appOrigin
 * @param {string} policy
 * @param {string} title
 * @param {object} [packed] a rev to start with
 */
async function relayPage(appOrigin, policy, title, packed) {
  const [relay, builder, indexedDb] = await Promise.all(
    ["relay", "builder", "indexeddb"].map((name) => fetchBundle(appOrigin, name)),
  );
  const kit = JSON.stringify({ builder, indexedDb, packed }).replaceAll("<", "\\u003c");
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${escapeHtml(policy)}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)} · sandboxed preview</title>
<link rel="icon" href="data:,">
<body data-root="${IN_TAB_ROOT}" data-port>
<script type="application/json" id="kit">${kit}</script>
<script>${relay}</script>
</html>`;
  return new Blob([html], { type: "text/html" });
}

/**
 * The page to frame, at its blob: URL with `#embed`, under sandbox="allow-scripts" and no more.
 * One serves every rev and port: `start` brings the files.
 * @param {string} appOrigin
 * @param {string} policy the viewer session's `in_tab_policy`
 */
export const inTabPage = (appOrigin, policy) => relayPage(appOrigin, policy, "In this tab");

/**
 * One HTML file that runs `rev` offline, still in a sandbox.
 * @param {string} appOrigin
 * @param {string} policy the viewer session's `in_tab_policy`
 * @param {import("../protocol.js").Rev} rev
 */
export async function downloadPage(appOrigin, policy, { entry, files }) {
  const encoded = [...files].map(async ([path, bytes]) => [path, await toBase64(bytes)]);
  return relayPage(appOrigin, policy, entry, { entry, files: await Promise.all(encoded) });
}
