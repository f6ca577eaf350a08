import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { send } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { servers, startSaferoom } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const settings = {
  trusted_origins: "https://*.example.com, http://localhost:1, http://127.0.0.1:1",
  preview_subdomains: true,
};

for (const server of servers) {
  describe(`viewers and events under ${server}`, () => {
    let saferoom;

    before(async () => (saferoom = await startSaferoom({ server, settings })));
    after(() => saferoom.stop());

    async function served() {
      const project = await openProject(saferoom.api, { "index.html": "<p>" });
      await project.serve();
      return project;
    }

    test("a viewer can wait for a project's first rev, its next, and its stop", async () => {
      const project = await openProject(saferoom.api);
      const guest = await project.viewer("guest");
      let reply = await guest.events();
      assert.deepEqual([reply.events, reply.ports, reply.next], [[], [], 0]);
      await project.put("index.html", "<p>");
      for (const [act, type, rev, ports] of [
        [() => project.serve(), "rev", 1, 1],
        [() => project.put("a.js", ""), "rev", 2, 1],
        [() => project.ok("DELETE", "/ports/5173"), "stop", 2, 0],
      ]) {
        const waiting = guest.events(`since=${reply.next}&wait_ms=25000`);
        await act();
        reply = await waiting;
        assert.deepEqual(reply.events, [{ seq: reply.next, type, port: 5173, rev }]);
        assert.equal(reply.ports.length, ports);
      }
      const quiet = await guest.events(`since=${reply.next}&wait_ms=30`);
      assert.deepEqual(quiet, { events: [], next: reply.next, reset: false, retry_ms: 0 });
    });

    test("a cursor that is too old, or from elsewhere, is reset with the ports", async () => {
      const project = await served();
      for (let i = 0; i < 201; i++) await project.serve();
      for (const since of [1, 9999]) {
        const { reset, next, ports } = await project.events(`since=${since}&wait_ms=25000`);
        assert.deepEqual([reset, next, ports[0].rev], [true, 202, 202]);
      }
      assert.equal((await project.events("since=2")).events.length, 200);
    });

    test("a crowd of waiters is held or told when to ask again, and blocks nobody", async () => {
      const project = await served();
      const replies = [];
      const waits = [];
      // One at a time, so that the burst itself does not empty the pool.
      for (let i = 0; i < 40; i++) {
        waits.push(project.events("since=1&wait_ms=25000").then((reply) => replies.push(reply)));
        await project.events();
      }
      // Of 16 processes, waiters get half, and viewers three quarters of those.
      const turnedAway = server === "apache" ? 34 : 0;
      await until(() => replies.length === turnedAway);
      assert.ok(replies.every(({ events, retry_ms }) => events.length === 0 && retry_ms > 0));

      const host = await project.host();
      const serving = project.serve({ wait_ms: 25000 });
      await Promise.all(waits);
      assert.ok(replies.slice(turnedAway).every(({ events }) => events[0].rev === 2));
      await host.report({ rev: 2, state: "ready", load_ms: 1 });
      assert.equal((await serving).state, "ready");
    });

    test("a viewer token reaches served revs and nothing else", async () => {
      const [project, other] = [await served(), await served()];
      for (const role of ["host", "guest"]) {
        const viewer = await project.viewer(role);
        assert.deepEqual(await viewer.served(), ["index.html"]);
        assert.equal((await viewer.fetch("index.html")).status, 200);
        for (const [method, route, body] of [
          ["GET", "/files"],
          ["GET", "/files/index.html"],
          ["PUT", "/files/a", "a"],
          ["POST", "/links", { path: "index.html" }],
          ["GET", "/links"],
          ["PUT", "/ports/5173"],
          ["DELETE", "/ports/5173"],
          ["GET", "/ports/5173/logs"],
          ["POST", "/run-js", { code: "1" }],
          ["POST", "/viewer-tokens", { role: "host" }],
        ]) {
          assert.equal((await viewer.call(method, route, body)).status, 403, `${role} ${route}`);
        }
        assert.equal((await other.via(viewer.api).call("GET", "/ports")).status, 403);
        const report = await viewer.call("POST", "/ports/5173/logs", { rev: 1 });
        assert.equal(report.status, role === "host" ? 204 : 403);

        const { id } = await project.link();
        assert.equal((await viewer.call("POST", `/links/${id}/renew`)).status, 404);
        assert.equal((await viewer.call("DELETE", `/links/${id}`)).status, 404);
      }
      assert.equal((await project.call("POST", "/viewer-tokens", { role: "admin" })).status, 400);
    });

    test("a viewer gets a rev's content by hash, from any offset, and no other", async () => {
      const files = {
        "app/index.html": "<p>",
        "app/a.txt": "0123456789",
        "app/.env": "K=1",
        own: "x",
      };
      const project = await openProject(saferoom.api);
      const hashes = (await project.write(files)).files.map(({ sha256 }) => sha256);
      const [env, text, page, own] = hashes;
      await project.serve({ dir: "app" });
      const guest = await project.viewer("guest");
      await guest.link();
      await project.published((await project.put("app/a.txt", "new")).previews[0].rev);
      const ask = (rev, ...parts) =>
        guest.call("POST", "/ports/5173/content", { rev, files: parts });

      const reply = await ask(1, { sha256: text, offset: 4, length: 3 }, { sha256: page });
      assert.equal(reply.text, "456<p>");
      assert.equal(reply.headers["content-disposition"], "attachment");
      assert.match(reply.headers["content-security-policy"], /^sandbox; default-src 'none'/);
      assert.equal((await guest.ok("GET", "/ports/5173/manifest?rev=1")).files[0].sha256, text);
      for (const sha256 of [env, own, text]) {
        assert.equal((await ask(2, { sha256 })).json.code, "content_not_found");
      }
      assert.equal((await ask(1, { sha256: text, offset: 11 })).status, 400);
      assert.equal((await ask(3, { sha256: page })).json.code, "rev_not_found");
    });

    test("a viewer's links end with its token, its key or its project", async () => {
      for (const end of [
        (project, viewer) => project.ok("DELETE", `/viewer-tokens/${viewer.token.id}`),
        (project, viewer, key) => saferoom.api.ok("DELETE", `/keys/${key.id}`),
        (project) => project.ok("DELETE", "").then(() => project.put("index.html", "new")),
      ]) {
        const project = await served();
        const order = { role: "agent", projects: [project.name] };
        const key = await saferoom.api.ok("POST", "/keys", order);
        const viewer = await project.via(saferoom.api.as(key.key)).viewer("guest", 60);
        const link = await viewer.link();
        assert.equal(link.expires_at, viewer.token.expires_at);
        await end(project, viewer, key);
        assert.equal((await send("GET", link.content_url)).status, 403);
        assert.equal((await viewer.call("GET", "/events")).status, 401);
      }
    });

    test("a new token takes over a link by renewing it with its handover", async () => {
      const project = await served();
      const [old, fresh] = [await project.viewer("host", 60), await project.viewer("host")];
      const link = await old.link();
      const order = { role: "agent", projects: [project.name] };
      const { key } = await saferoom.api.ok("POST", "/keys", order);
      const stranger = await project.via(saferoom.api.as(key)).viewer("host");
      const renew = (viewer, handover) =>
        viewer.call("POST", `/links/${link.id}/renew`, { handover });
      for (const other of [await project.viewer("guest"), stranger]) {
        assert.equal((await renew(other, link.handover)).status, 404);
      }
      for (const guess of [undefined, "", (await fresh.link()).handover]) {
        assert.equal((await renew(fresh, guess)).status, 404);
      }
      const seen = [await project.ok("GET", "/links"), (await renew(old)).json, link.url];
      assert.ok(!JSON.stringify(seen).includes(link.handover));
      const renewed = (await renew(fresh, link.handover)).json;
      assert.equal(renewed.url, link.url);
      assert.ok(renewed.expires_at > link.expires_at);
      await project.ok("DELETE", `/viewer-tokens/${old.token.id}`);
      assert.equal((await send("GET", link.content_url)).status, 200);
    });

    test("the API judges the preview-origin meta tag", async () => {
      const project = await served();
      const ip = saferoom.preview_origin;
      const name = ip.replace("127.0.0.1", "preview.localhost");
      const [local, byIp, remote] = [
        "http://localhost:1",
        "http://127.0.0.1:1",
        "https://a.example.com",
      ];
      for (const [page, meta, expected] of [
        [local, null, ip],
        [local, "", ip],
        [byIp, "", name],
        [remote, "", null],
        [local, ` ${ip.toUpperCase()}/ `, ip],
        [byIp, `localhost=${ip}, 127.0.0.1=${name}`, name],
        [local, `elsewhere.test=${name} ${ip}`, ip],
        [byIp, ip, /own site/],
        [local, name, /own site/],
        [remote, "https://a.example.com", /own site/],
        [remote, "https://x.a.example.com", /own site/],
        [remote, "https://example.com", /own site/],
        [remote, "https://b.example.com", /own site/],
        [remote, ip, /plain http/],
        [local, "http://example-preview.net", /plain http/],
        [local, "javascript:alert(1)", /not an http or https origin/],
        [remote, "https://example-preview.net", /serves its previews on/],
      ]) {
        const body = { preview_origin: meta };
        const reply = await project.ok("POST", "/viewer-session", body, { origin: page });
        const ignored = expected instanceof RegExp;
        assert.equal(reply.preview_origin, ignored ? null : expected, `${page} ${meta}`);
        assert.match(reply.warning ?? "none", ignored ? expected : /^none$/);
      }
    });

    test("with preview_subdomains, each port has its own, which holds no secret", async () => {
      const project = await served();
      await project.ok("PUT", "/ports/8000");
      const origin = saferoom.preview_origin.replace("127.0.0.1", "preview.localhost");
      const links = await Promise.all(
        [5173, 5173, 8000].map((port) => project.link({ port, origin })),
      );
      const hosts = links.map(({ url }) => new URL(url).hostname);
      assert.match(hosts[0], /^p[0-9a-f]{16}\.preview\.localhost$/);
      assert.deepEqual([hosts[1] === hosts[0], hosts[2] === hosts[0]], [true, false]);
      assert.equal((await send("GET", links[2].content_url)).status, 200);
      const foreign = { port: 5173, origin: "https://example.org" };
      assert.equal((await project.call("POST", "/links", foreign)).json.code, "invalid_origin");
    });
  });
}
