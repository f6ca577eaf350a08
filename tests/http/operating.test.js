// The audit trail, rotating the signing key, and rate limits.
import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { describe, test } from "node:test";

import { send } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { run } from "../support/programs.js";
import { program } from "../support/saferoom.js";
import { assertProblem, Project, readPages, underEachServer } from "../support/suite.js";

const settings = {
  trusted_proxies: "127.0.0.1",
  "sign_in.failures_per_minute": 2,
  "limits.console_per_minute": 3,
  "limits.run_js_per_minute": 2,
};
const from = (address) => ({ "x-forwarded-for": address });
const times = (count, call) => Promise.all(Array.from({ length: count }, (_, i) => call(i)));
const statusOf = async (link) => (await send("GET", link.content_url)).status;

function tally(replies) {
  const counts = {};
  for (const { status } of replies) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

function assertLimited(reply, setting, longestWait) {
  assertProblem(reply, 429, "rate_limited", setting);
  const wait = Number(reply.headers["retry-after"]);
  assert.ok(wait >= 1 && wait <= longestWait, `Retry-After: ${wait}`);
}

underEachServer("operating", { settings }, (room) => {
  const saferoom = (...args) => run(program, [...args, "--config", room.config]);
  const trail = async (query = "") => (await room.api.ok("GET", `/audit?${query}`)).entries;
  const actions = async (query) => (await trail(query)).map(({ action }) => action).reverse();
  const makeKey = (order, headers) => room.api.ok("POST", "/keys", order, headers);
  const asPage = (method, route, body, headers) =>
    room.api.as().call(method, route, body, { origin: room.app_origin, ...headers });
  const cookieOf = (reply) => reply.headers["set-cookie"][0].split(";")[0];

  describe("the audit trail", () => {
    test("says who made a key, when, from where and in which request", async () => {
      const admin = await makeKey({ role: "admin", name: "Ada" });
      const order = { role: "agent", projects: ["a-*"], name: "bot" };
      const reply = await room.api.as(admin.key).call("POST", "/keys", order, from("192.0.2.7"));
      await room.api.as(admin.key).ok("DELETE", `/keys/${admin.id}`);

      const [entry] = await trail(`id=${reply.json.id}`);
      const actor = { key_id: admin.id, role: "admin", name: "Ada", user: null };
      assert.deepEqual(entry, {
        id: entry.id,
        at: reply.json.created_at,
        action: "key.created",
        actor,
        client_address: "192.0.2.7",
        request_id: reply.headers["x-request-id"],
        project: null,
        subject_id: reply.json.id,
        details: { ...order, expires_at: null },
      });
      assert.deepEqual((await trail("action=key.revoked"))[0].actor, actor);
    });

    test("has what commands did, and `saferoom audit` prints it", async () => {
      const name = 'a "quoted" name';
      const made = await saferoom("key", "create", "--role", "monitor", "--name", name, "--json");
      const { id } = JSON.parse(made.stdout);
      await saferoom("key", "revoke", id);

      const entries = await trail(`id=${id}`);
      assert.deepEqual(await actions(`id=${id}`), ["key.created", "key.revoked"]);
      assert.ok(entries[0].actor.user.startsWith(userInfo().username));
      assert.deepEqual([entries[0].actor.key_id, entries[0].request_id], [null, null]);
      const { stdout } = await saferoom("audit", "--id", id, "--json");
      assert.deepEqual(stdout.trim().split("\n").map(JSON.parse), entries);
      const shown = await saferoom("audit", "--limit", "1");
      assert.match(shown.stdout, new RegExp(`^\\S+Z  key.revoked ${id} by user .*monitor.*\\n$`));
    });

    test("has revocations and deletions, and neither secrets nor routine traffic", async () => {
      const project = await openProject(room.api, { "index.html": "<p>" });
      await project.serve({ wait_ms: 0 });
      const [before] = await trail();
      const viewer = await project.viewer("host");
      const [own, link] = [await viewer.link(), await project.link()];
      await viewer.ok("POST", `/links/${own.id}/renew`);
      await viewer.ok("DELETE", `/links/${own.id}`);
      assert.equal((await project.call("DELETE", `/links/${own.id}`)).status, 404);
      assert.deepEqual((await trail())[0], before);

      await project.ok("DELETE", `/links/${link.id}`);
      await project.ok("DELETE", `/viewer-tokens/${viewer.token.id}`);
      await project.ok("DELETE", "");
      assert.deepEqual(await actions(`project=${project.name}`), [
        "link.revoked",
        "viewer_token.revoked",
        "project.deleted",
      ]);
      assert.doesNotMatch(JSON.stringify(await trail("limit=1000")), /sr[kv]_|[\w-]{32}/);
    });

    test("has sign-ins, diagnoses and the budget", async () => {
      const { id, key } = await makeKey({ role: "admin" });
      const api = room.api.as(key);
      const cookie = cookieOf(await asPage("POST", "/session", { key }));
      await asPage("DELETE", "/session", undefined, { cookie });
      const { ids } = await api.ok("POST", "/errors", { message: "boom" });
      const order = { error_id: ids[0], question: "Is hunter2 the password?" };
      const [diagnosis] = await times(2, () =>
        api.ok("POST", "/diagnoses", order, { "idempotency-key": "once" }),
      );
      await api.ok("PUT", "/budget", { limit: 500_000 });

      const [budget, requested] = await trail(`id=${id}`);
      assert.deepEqual(await actions(`id=${id}`), [
        ...["key.created", "session.started", "session.ended"],
        ...["diagnosis.requested", "budget.changed"],
      ]);
      assert.deepEqual(budget.details, { from: 480_000, to: 500_000 });
      assert.equal(requested.subject_id, diagnosis.id);
      assert.doesNotMatch(JSON.stringify(requested), /hunter2/);
    });

    test("is paged and filtered, for admins alone", async () => {
      await times(3, () => makeKey({ role: "ingest" }));
      const all = await trail("action=key");
      const pages = await readPages(room.api, "/audit?action=key&limit=2", "entries");
      assert.deepEqual(pages.flat(), all);
      const { at } = all[1];
      assert.deepEqual(await trail(`action=key&from=${at}`), all.filter((one) => one.at >= at));
      assert.deepEqual(await trail(`action=key&to=${at}`), all.filter((one) => one.at < at));
      for (const query of ["action=ke", "id=x", "from=soon", "cursor=x"]) {
        assert.equal((await room.api.call("GET", `/audit?${query}`)).status, 400, query);
      }
      for (const role of ["operator", "monitor"]) {
        const api = room.api.as((await makeKey({ role })).key);
        assertProblem(await api.call("GET", "/audit"), 403, "role_not_allowed");
        assertProblem(await api.call("POST", "/signing-key/rotate"), 403, "role_not_allowed");
      }
    });
  });

  describe("rotating the signing key", () => {
    const keyOf = (link) => Buffer.from(link.url.split("/")[4], "base64url").readUInt16BE();

    test("refuses no link, minted before, during or just after it", async () => {
      const project = new Project(room.api);
      const old = await project.link("a.html", "<p>");
      const mint = () => project.ok("POST", "/links", { path: "a.html" });
      let rotating = true;
      const rotation = room.api.ok("POST", "/signing-key/rotate").finally(() => (rotating = false));
      // Each thread has then just read its keyring, for a link with a key that nobody has.
      const forged = { content_url: old.content_url.replace(/\/c\/../, "/c/__") };
      const keys = await times(4, async () => {
        for (let last = false; ; last = !rotating) {
          assert.equal(await statusOf(forged), 403);
          const link = await mint();
          assert.equal(await statusOf(link), 200);
          if (last) return keyOf(link);
        }
      });

      assert.ok((await rotation).links_kept >= 1);
      assert.ok(!keys.includes(keyOf(old)));
      assert.equal((await project.ok("POST", `/links/${old.id}/renew`)).url, old.url);
      assert.equal(await statusOf(old), 200);
    });

    test("after a leak, ends every link, and its assets too", async () => {
      const project = await openProject(room.api, { "index.html": "<p>", "a.js": "1" });
      await project.serve({ wait_ms: 0 });
      const page = await project.link();
      const asset = { content_url: page.content_url.replace("index.html", "a.js") };
      for (const link of [page, asset, asset]) assert.equal(await statusOf(link), 200);

      const outcome = JSON.parse((await saferoom("key", "rotate", "--leaked", "--json")).stdout);
      for (const link of [asset, page]) assert.equal(await statusOf(link), 403);
      assert.equal(await statusOf(await project.link()), 200);
      assert.ok(outcome.links_ended >= 1 && outcome.links_kept === 0);
      assert.deepEqual((await trail("action=signing_key"))[0].details, outcome);
    });
  });

  // Requests made at once reach different processes under Apache. An allowance of 2 a minute earns
  // back one in 30 s.
  describe("rate limits", () => {
    const fail = (address) => asPage("POST", "/session", { key: "srk_wrong" }, from(address));

    test("failed sign-ins are limited by address, and lock no right key out", async () => {
      const replies = await times(12, (i) => fail(`2001:db8:0:1::${i}`));
      assert.deepEqual(tally(replies), { 401: 2, 429: 10 });
      const here = from("2001:db8:0:1::1");
      const reply = await asPage("POST", "/session", { code: "wrong" }, here);
      assertLimited(reply, /sign_in.failures_per_minute/, 30);
      assert.equal((await trail("action=session.refused")).length, 2);

      assert.equal((await asPage("POST", "/session", { key: room.api_key }, here)).status, 201);
      for (const other of ["2001:db8:0:2::1", "192.0.2.1", "192.0.2.2", "192.0.2.3"]) {
        assertProblem(await fail(other), 401, "invalid_key");
      }
    });

    test("failures from many addresses add few entries to the trail", async () => {
      assert.deepEqual(tally(await times(60, (i) => fail(`198.51.100.${i}`))), { 401: 60 });
      assert.ok((await trail("action=session.refused")).length <= 40);
    });

    test("so are unknown keys on any call, but not viewer tokens that have ended", async () => {
      const call = (key) => room.api.as(key).call("GET", "/projects", undefined, from("192.0.2.9"));
      let refused = 0;
      let limited;
      while (!limited && refused < 3000) {
        const replies = await times(8, () => call("srk_wrong"));
        refused += tally(replies)[401] ?? 0;
        limited = replies.find(({ status }) => status !== 401);
      }
      assert.ok(refused >= 300);
      assertLimited(limited, /unknown or revoked keys/, 1);
      assert.deepEqual(tally(await times(8, () => call("srv_gone"))), { 401: 8 });
      assert.equal((await call(room.api_key)).status, 200);
    });

    test("console lines are limited by project, and a refused report stores nothing", async () => {
      const [project, other] = await times(2, async () => {
        const one = await openProject(room.api, { "index.html": "<p>" });
        await one.serve({ wait_ms: 0 });
        return one;
      });
      const report = (to, text, more) =>
        to.call("POST", "/ports/5173/logs", { rev: 1, entries: [{ level: "log", text }], ...more });
      const hosts = await times(8, () => project.viewer("host"));
      assert.deepEqual(tally(await times(8, (i) => report(hosts[i], `${i}`))), { 204: 3, 429: 5 });
      assertLimited(await report(project, "x", { state: "ready" }), /console_per_minute/, 20);
      const logs = await project.logs("wait_ms=0");
      assert.deepEqual([logs.entries.length, logs.state], [3, "no_viewer"]);

      await project.report({ rev: 1, state: "hung" });
      assert.equal((await report(other, "x")).status, 204);
    });

    test("run_js is limited by project, over REST and MCP together", async () => {
      const [project, other] = await times(2, () => openProject(room.api, { a: "" }));
      const runJs = (to) => to.call("POST", "/run-js", { code: "1" });
      assert.deepEqual(tally(await times(6, () => runJs(project))), { 409: 2, 429: 4 });
      assertLimited(await runJs(project), /run_js_per_minute/, 30);
      const params = { name: "run_js", arguments: { code: "1" } };
      const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
      const { result } = await project.ok("POST", "/mcp", call);
      assert.ok(result.isError);
      assert.match(result.content[0].text, /run_js_per_minute.*Try again in \d+ s/);
      assertProblem(await runJs(other), 409, "no_preview_open");
    });
  });
});
