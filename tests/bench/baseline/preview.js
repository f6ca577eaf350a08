// The preview site. What it prepares and compresses stays in memory, by hash.
import { readFileSync } from "node:fs";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";

import { parse } from "es-module-lexer";
import { getMimeType } from "hono/utils/mime";

import { readFile } from "./files.js";
import { visit } from "./links.js";
import { settings } from "./store.js";

const CACHE_BYTES = 64 << 20;
const CLOSED = "sandbox allow-scripts; default-src 'none'; form-action 'none'; object-src 'none'";
const CDNS = ["https://cdn.jsdelivr.net", "https://cdnjs.cloudflare.com"];
const FONTS = [...CDNS, "https://fonts.googleapis.com", "https://fonts.gstatic.com"];
const [cdns, fonts] = [CDNS, FONTS].map((origins) => ` ${origins.join(" ")}`);
const CONNECTIONS = `(response-origin "${FONTS.join('" "')}"); webrtc=block`;
const runtime = readFileSync(settings.runtime, "utf8");

const policy = (own, cdns, fonts, reachable) =>
  `${CLOSED}; script-src 'unsafe-inline' 'unsafe-eval' ${own}${cdns}; ` +
  `style-src 'unsafe-inline' ${own}${fonts}; font-src ${own}${fonts}; img-src ${own}; ` +
  `media-src ${own}; connect-src ${reachable}; worker-src ${reachable}; ` +
  `frame-ancestors 'self' ${settings.appOrigin}`;
const STRICT = policy("data: blob:", "", "", "'none'");

// Each turns URLs from the root into relative ones.
const preparers = {
  iframe: (text, up) =>
    `<script>${runtime}</script>${text.replace(/( (?:src|href)="?)\/(?!\/)/g, `$1${up}`)}`,
  style: (text, up) => text.replace(/(url\(["']?)\/(?!\/)/g, `$1${up}`),
  script: (text, up) =>
    parse(text)[0]
      .filter(({ n, d }) => d === -1 && /^\/(?!\/)/.test(n))
      .reduceRight((code, { s }) => code.slice(0, s) + up + code.slice(s + 1), text),
};

const encoders = {
  identity: (bytes) => bytes,
  gzip: (bytes) => gzipSync(bytes, { level: 2 }),
  br: (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } }),
};

const cache = new Map();
let cachedBytes = 0;

function render(tag, file, prepare, depth, encoding) {
  let bytes = readFile(file);
  if (prepare) bytes = Buffer.from(prepare(bytes.toString(), "../".repeat(depth) || "./"));
  bytes = encoders[encoding](bytes);
  cachedBytes += bytes.length;
  for (const [oldest, { length }] of cache) {
    if (cachedBytes <= CACHE_BYTES) break;
    cache.delete(oldest);
    cachedBytes -= length;
  }
  cache.set(tag, bytes);
  return bytes;
}

function headersFor(token, isPort, type, tag) {
  const own = `data: blob: ${settings.previewOrigin}/c/${token}/`;
  const headers = {
    "Content-Type": type,
    ETag: tag,
    "Cache-Control": "private, no-cache, no-transform",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": isPort ? policy(own, cdns, fonts, own) : STRICT,
    "Connection-Allowlist": isPort ? CONNECTIONS : "(response-origin); webrtc=block",
    "X-DNS-Prefetch-Control": "off",
    Vary: "Sec-Fetch-Dest, Accept-Encoding",
  };
  if (isPort) {
    headers["Access-Control-Allow-Origin"] = "*";
    headers["Access-Control-Expose-Headers"] = "*";
    headers["Timing-Allow-Origin"] = "*";
  }
  return headers;
}

export function sendContent(c) {
  const asked = c.env.incoming.headers;
  const { token, path } = c.req.param();
  const { file, isPort } = visit(token, path);
  const destination = asked["sec-fetch-dest"];
  if (destination === "document") return c.redirect(`/r/${token}/${path}`);
  const type = getMimeType(path) ?? "application/octet-stream";
  const runs = (isPort || destination === "iframe") && Object.hasOwn(preparers, destination);
  const compressible = /^text|json|xml|wasm/.test(type) && (runs || file.size >= 512);
  const accepted = compressible ? (asked["accept-encoding"] ?? "") : "";
  const encoding = ["br", "gzip"].find((name) => accepted.includes(name)) ?? "identity";
  const depth = path.split("/").length - 1;
  const tag = `"${file.sha256}-${runs ? destination + depth : ""}-${encoding}"`;
  const headers = headersFor(token, isPort, type, tag);
  if (asked["if-none-match"] === tag) return new Response(null, { status: 304, headers });
  if (encoding !== "identity") headers["Content-Encoding"] = encoding;
  const body = cache.get(tag) ?? render(tag, file, runs && preparers[destination], depth, encoding);
  return new Response(body, { headers });
}
