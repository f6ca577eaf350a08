import assert from "node:assert/strict";
import { once } from "node:events";
import http2 from "node:http2";
import { text } from "node:stream/consumers";
import { it } from "node:test";

import { deploySaferoom } from "../support/deploy.js";
import { openProject } from "../support/ports.js";
import { underEachServer } from "../support/suite.js";
import { until } from "../support/wait.js";

const options = { secure: true, settings: { grants: true, "server.processes": 4 } };

function tests(room) {
  it("a link stays granted past a grant's life, and stops on the same connection", async (t) => {
    const project = await openProject(room.api, { "index.html": "", "a.txt": "a", "b.txt": "b" });
    await project.serve();
    const link = await project.link();
    const { host, hostname, port, pathname } = new URL(link.content_url);
    const tls = { rejectUnauthorized: false, servername: hostname };
    const session = http2.connect(`https://127.0.0.1:${port}`, tls);
    t.after(() => session.destroy());

    async function get(name) {
      const path = pathname.replace("index.html", name);
      const stream = session.request({ ":authority": host, ":path": path });
      const [headers] = await once(stream, "response");
      return { status: headers[":status"], id: headers["x-request-id"], body: await text(stream) };
    }

    const replies = [await get("index.html")];
    for (const granted of [true, false, true]) {
      const turned = async () => replies.push(await get("a.txt")) && granted === !replies.at(-1).id;
      await until(turned, { every: 100, timeout: 60_000 });
    }
    assert.ok(replies.slice(1).every(({ status, body }) => status === 200 && body === "a"));
    await project.ok("DELETE", `/links/${link.id}`);
    assert.equal((await get("a.txt")).status, 403);
  });
}

underEachServer("Granted assets over HTTP/2", options, tests, deploySaferoom);
