import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";

/**
 * One request, sent exactly as given: unlike fetch, it leaves the path and the encoding alone.
 * An object body is sent as JSON. Gives {status, headers, bytes, text, json}.
 */
export async function send(method, url, { headers = {}, body } = {}) {
  const [, host, port, path] = /^http:\/\/([^/:]+):(\d+)(.*)$/s.exec(url);
  const request = http.request({
    method,
    host: "127.0.0.1",
    port,
    path: path || "/",
    agent: false,
    headers: { host: `${host}:${port}`, ...headers },
  });
  const raw = body === undefined || typeof body === "string" || body instanceof Uint8Array;
  request.end(raw ? body : JSON.stringify(body));
  const [response] = await once(request, "response");
  // A server that has refused an upload may close the connection under the rest of it.
  request.on("error", () => {});
  const bytes = await buffer(response);
  return {
    status: response.statusCode,
    headers: response.headers,
    bytes,
    get text() {
      return bytes.toString();
    },
    get json() {
      return JSON.parse(bytes.toString());
    },
  };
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
