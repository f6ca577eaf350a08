import path from "node:path";

import { listen } from "./http.js";

const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".wasm": "application/wasm",
};

/**
 * What previews are compared with, and the stand-in for a CDN: it serves `site.files`, which is
 * {path: string or Buffer}. Gives {origin, files, requests, notFound, close}.
 */
export async function startPlainServer(files = {}, headers = {}) {
  const site = { files, requests: [], notFound: [] };
  const { port, close } = await listen((request, response) => {
    const { pathname, search } = new URL(request.url, "http://localhost");
    const name = decodeURIComponent(pathname).replace(/\/$/, "/index.html").slice(1);
    const body = site.files[name];
    site.requests.push(request.url);
    if (!["GET", "HEAD"].includes(request.method)) return response.writeHead(405).end();
    if (`${name}/index.html` in site.files) {
      return response.writeHead(302, { location: `${pathname}/${search}` }).end();
    }
    if (body === undefined) {
      site.notFound.push(name);
      return response.writeHead(404).end();
    }
    const type = TYPES[path.extname(name).toLowerCase()] ?? "application/octet-stream";
    response.writeHead(200, {
      "content-type": typeof body === "string" ? `${type}; charset=utf-8` : type,
      "cache-control": "no-store",
      ...headers,
    });
    response.end(body);
  });
  return Object.assign(site, { origin: `http://localhost:${port}`, close });
}
