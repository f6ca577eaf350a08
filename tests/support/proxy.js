import http from "node:http";
import { buffer } from "node:stream/consumers";

import { listen } from "./http.js";

/**
 * A way to the API that a test can watch and break. Gives {origin, calls, preflights, cut},
 * and two hooks: `intercept(request, response)` answers a request itself by returning true, and
 * `rewrite(call, response)` is given {url, sent, bytes}, and sends what it likes in their place.
 */
export async function startProxy(t, saferoom) {
  const { host, port } = new URL(saferoom.app_origin);
  const target = `http://127.0.0.1:${port}`;
  const proxy = { calls: [], preflights: [] };
  const web = await listen(async (request, response) => {
    const { method, url } = request;
    if (method === "OPTIONS") {
      proxy.preflights.push(url);
    } else {
      proxy.calls.push(`${method} ${url.replace(/^\/api\/v1\/projects\/[^/]+/, "")}`);
      response.setHeader("access-control-allow-origin", request.headers.origin ?? "*");
      if (await proxy.intercept?.(request, response)) return;
    }
    const { rewrite } = proxy;
    const sent = await buffer(request).catch(() => Buffer.alloc(0));
    const headers = { ...request.headers, host, ...(rewrite && { "accept-encoding": "identity" }) };
    const onward = http.request(target + url, { method, headers, agent: false });
    onward.on("response", async (reply) => {
      if (rewrite) delete reply.headers["content-length"];
      response.writeHead(reply.statusCode, reply.headers);
      if (!rewrite || method === "OPTIONS") reply.pipe(response);
      else rewrite({ url, sent, bytes: await buffer(reply) }, response);
    });
    onward.on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
    onward.end(sent);
  });
  t.after(web.close);
  return Object.assign(proxy, {
    origin: `http://localhost:${web.port}`,
    cut: () => web.server.closeAllConnections(),
  });
}
