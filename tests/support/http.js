import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { buffer } from "node:stream/consumers";
import tls from "node:tls";

import { isInstalled } from "./installed.js";

function replyOf(status, headers, bytes) {
  return {
    status,
    headers,
    bytes,
    get text() {
      return bytes.toString();
    },
    get json() {
      return JSON.parse(bytes.toString());
    },
  };
}

/**
 * One request, sent exactly as given: unlike fetch, it leaves the path and the encoding alone.
 * It goes to loopback whatever the host, and takes any certificate but from the installed package.
 * An object body is sent as JSON. Gives {status, headers, bytes, text, json}.
 */
export async function send(method, url, { headers = {}, body } = {}) {
  const [, secure, host, port, path] = /^http(s?):\/\/([^/:]+)(?::(\d+))?(.*)$/s.exec(url);
  const request = (secure ? https : http).request({
    rejectUnauthorized: isInstalled && !port,
    servername: net.isIP(host) ? "" : host,
    method,
    host: "127.0.0.1",
    port,
    path: path || "/",
    agent: false,
    headers: { host: port ? `${host}:${port}` : host, ...headers },
  });
  const raw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
  request.end(raw ? body : JSON.stringify(body));
  const [response] = await once(request, "response");
  // A server that has refused an upload may close the connection under the rest of it.
  request.on("error", () => {});
  return replyOf(response.statusCode, response.headers, await buffer(response));
}

/** A server on a free loopback port. Gives {port, server, close}. */
export async function listen(handler) {
  const server = http.createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    server,
    port: server.address().port,
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

/**
 * Writes `text` to a connection as it is, and gives what `send` gives, once the server has closed.
 * With `hangUp`, it then closes its own side, as a client does that dies while sending.
 */
export async function sendRaw(url, text, { hangUp = false } = {}) {
  const { protocol, hostname, port } = new URL(url);
  const socket =
    protocol === "https:"
      ? tls.connect(port || 443, "127.0.0.1", { servername: hostname })
      : net.connect(port, "127.0.0.1");
  const chunks = [];
  socket.on("data", (chunk) => chunks.push(chunk)).on("error", () => {});
  socket[hangUp ? "end" : "write"](text);
  await new Promise((resolve) => socket.on("close", resolve));
  const [head, ...rest] = Buffer.concat(chunks).toString("latin1").split("\r\n\r\n");
  const [statusLine, ...lines] = head.split("\r\n");
  const fields = lines.map((line) => /^(.*?): *(.*)$/.exec(line));
  const headers = Object.fromEntries(fields.map(([, name, value]) => [name.toLowerCase(), value]));
  const body = Buffer.from(rest.join("\r\n\r\n"), "latin1");
  const bytes = body.subarray(0, headers["content-length"]);
  return replyOf(Number(statusLine.split(" ")[1]), headers, bytes);
}
