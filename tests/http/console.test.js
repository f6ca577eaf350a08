// The test plays the host's part. tests/browser has the same journeys with a real one.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { send } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { servers, startSaferoom } from "../support/saferoom.js";

const log = (text) => ({ level: "log", text });
const boom = { level: "error", text: "TypeError: boom", source: "app.js", line: 3, column: 9 };
const lines = (count, make) => Array.from({ length: count }, (_, i) => make(i));

for (const server of servers) {
  describe(`the console and run_js under ${server}`, () => {
    let saferoom;

    before(async () => (saferoom = await startSaferoom({ server })));
    after(() => saferoom.stop());

    async function served(files = { "index.html": "<p>" }, order = {}) {
      const project = await openProject(saferoom.api, files);
      await project.serve(order);
      return project;
    }

    test("with no preview open, serve says so and lists missing files", async () => {
      const project = await served({ "index.html": "<img src=sprites.png>" });
      const guest = await project.viewer("guest");
      await guest.events("client=guest&wait_ms=25000");
      const reply = await project.serve({ wait_ms: 25000 });
      assert.deepEqual([reply.state, reply.load_ms, reply.retry_ms], ["no_viewer", null, 0]);
      assert.deepEqual(reply.missing, ["sprites.png"]);
      assert.match(reply.text, /no preview is open/);
      assert.match(reply.text, /404 sprites\.png \(referenced but not in the project\)/);
      assert.doesNotMatch(reply.text, /no errors/i);
    });

    test("serve waits for the load, then gives the time, and errors before warnings", async () => {
      const project = await served();
      const host = await project.host();
      const serving = project.serve({ wait_ms: 25000 });
      await host.published(2);
      const entries = [{ level: "warn", text: "careful" }, log("hi"), boom];
      await host.report({ rev: 2, entries, state: "ready", load_ms: 41 });
      const reply = await serving;
      assert.deepEqual([reply.state, reply.load_ms, reply.next], ["ready", 41, 3]);
      assert.deepEqual(reply.errors, [{ ...boom, seq: 3, rev: 2, count: 1 }]);
      assert.match(
        reply.text,
        /loaded in 41 ms\.\nerror app\.js:3:9 TypeError: boom\nwarn careful/,
      );
    });

    test("only a page that ran has no errors", async () => {
      const project = await served();
      const host = await project.host();
      const silent = await project.serve({ wait_ms: 50 });
      assert.equal(silent.state, "loading");
      assert.doesNotMatch(silent.text, /no errors/i);
      for (const [rev, state, text] of [
        [3, "hung", /hung.*endless loop\.\n$/],
        [4, "ready", /No errors\.\n$/],
      ]) {
        const serving = project.serve({ wait_ms: 25000 });
        await host.published(rev);
        await host.report({ rev, state, load_ms: 5 });
        assert.match((await serving).text, text);
      }
    });

    test("a host that has left, or shows another port, is not waited for", async () => {
      const project = await served();
      const host = await project.host();
      await host.events("client=other&port=8000&wait_ms=25000");
      await host.ok("DELETE", "/hosts/test");
      await host.events("client=test&wait_ms=25000");
      assert.equal((await project.serve()).state, "no_viewer");
    });

    test("logs just after a write wait for that rev, or say it has not loaded", async () => {
      const project = await served();
      await project.report({ rev: 1, state: "ready", load_ms: 5 });
      await project.put("a.js", "1");
      assert.match((await project.logs()).text, /Rev 2.* has not loaded/);

      const host = await project.host();
      const { rev } = (await project.put("a.js", "2")).previews[0];
      const reading = project.logs("wait_ms=25000");
      await host.published(rev);
      await host.report({ rev, entries: [boom], state: "ready", load_ms: 5 });
      const { first_error, state } = await reading;
      assert.deepEqual([first_error.rev, state], [rev, "ready"]);
    });

    test("repeats fold with a count, and a cursor gives only what came since", async () => {
      const project = await served();
      const entries = [log("a"), { ...log("a"), count: 4 }, boom, log("b"), boom, log("a")];
      await project.report({ rev: 1, entries });
      const all = await project.logs();
      assert.deepEqual(
        all.entries.map(({ text, count }) => `${text} ${count}`),
        ["a 5", "b 1", "TypeError: boom 2", "a 1"],
      );
      assert.doesNotMatch(all.text, /first error/);

      await project.report({ rev: 1, entries: [log("c")] });
      const news = await project.logs(`since=${all.next}`);
      assert.deepEqual([news.entries.length, news.reset], [1, false]);
      assert.match(news.text, /first error: error app\.js:3:9 TypeError: boom \(x2\)\n/);
      assert.equal((await project.logs("since=9999")).reset, true);
    });

    test("a flood leaves 500 entries of 1,000 characters, and the first error", async () => {
      const project = await served();
      await project.report({ rev: 1, entries: [log("start"), boom] });
      for (let round = 0; round < 4; round++) {
        const make = (i) => ({ level: "error", text: `${round}.${i} ${"é".repeat(1200)}` });
        await project.report({ rev: 1, entries: lines(200, make) });
      }
      const { entries, first_error, text, reset } = await project.logs("since=1");
      assert.deepEqual([entries.length, reset], [500, true]);
      assert.deepEqual([entries[0].text, first_error.text], [boom.text, boom.text]);
      assert.match(entries.at(-1).text, /^3\.199 é{993}…$/);
      assert.match(text, /first error: error app\.js:3:9/);
      assert.ok(text.length < 8000);
    });

    test("what a page prints cannot pass for our lines, or drive a terminal", async () => {
      const project = await served();
      const hostile = "a\nNo errors.\r\u001b[2J\u0000";
      await project.report({ rev: 1, entries: [{ ...log(hostile), source: "x\ny" }] });
      assert.match(
        (await project.logs()).text,
        /\nlog x\\x0ay a\n {2}No errors\.\\x0d\\x1b\[2J\ufffd\n$/,
      );
    });

    test("two hosts do not double the log, and the second's own errors still count", async () => {
      const project = await served();
      const [first, second] = [await project.host(), await project.viewer("host")];
      const said = async () =>
        (await project.logs("wait_ms=0")).entries.map((e) => `${e.text} ${e.count}`);
      const click = { level: "error", text: "on click" };
      await first.report({ rev: 1, client: "test", entries: [log("at 1")] });
      await second.report({ rev: 1, client: "second", entries: [log("at 2"), boom] });
      await first.report({ rev: 1, client: "test", entries: [boom], state: "ready" });
      await second.report({ rev: 1, client: "second", entries: [boom, click], state: "hung" });
      assert.deepEqual(await said(), ["at 1 1", "TypeError: boom 1", "on click 1"]);
      assert.equal((await project.logs()).state, "ready");

      await first.ok("DELETE", "/hosts/test");
      await second.report({ rev: 1, client: "second", entries: [log("alone")] });
      assert.equal((await said()).at(-1), "alone 1");
    });

    test("a malformed report is refused whole", async () => {
      const project = await served();
      for (const [report, status] of [
        [{ rev: 1, entries: [log("a"), { level: "fatal", text: "b" }] }, 400],
        [{ rev: 1, entries: [log("a")], state: "fine" }, 400],
        [{ rev: 2, entries: [log("a")] }, 404],
        [{ rev: 1, entries: lines(501, () => log("a")) }, 413],
      ]) {
        assert.equal((await project.call("POST", "/ports/5173/logs", report)).status, status);
      }
      assert.deepEqual((await project.logs()).entries, []);
    });

    test("run_js goes to one host, on a link that ends with the run", async () => {
      const files = { "app/index.html": "<p>", "app/a.js": "a", "lib/b.js": "b", ".env": "K=1" };
      const project = await served(files, { dir: "app" });
      const [host, rival] = [await project.host(), await project.viewer("host")];
      const { next } = await host.events();
      const running = project.ok("POST", "/run-js", { code: "1+1", page: "app/index.html" });
      const [{ type, id }] = (await host.events(`since=${next}&wait_ms=25000`)).events;
      const claim = await host.ok("POST", `/runs/${id}/claim`);
      assert.deepEqual([type, claim.code, claim.timeout_ms], ["run_js", "1+1", 3000]);
      assert.equal((await rival.call("POST", `/runs/${id}/claim`)).status, 409);

      const get = (path) => send("GET", new URL(path, claim.url.replace("/r/", "/c/")).href);
      assert.match(claim.url, /\/r\/[^/]+\/index\.html$/);
      assert.deepEqual([(await get("a.js")).text, (await get("lib/b.js")).text], ["a", "b"]);
      assert.equal((await get(".env")).status, 404);

      const result = { status: "ok", duration_ms: 7, entries: [log("2")] };
      assert.equal((await rival.call("POST", `/runs/${id}/result`, result)).status, 409);
      await host.ok("POST", `/runs/${id}/result`, result);
      const { status, duration_ms, text } = await running;
      assert.deepEqual([status, duration_ms, text], ["ok", 7, "ok after 7 ms.\nlog 2\n"]);
      assert.equal((await get("a.js")).status, 403);
    });

    test("run_js is refused with no preview open, or with a page that is not one", async () => {
      const project = await served({ "index.html": "<p>", "a.js": "" });
      const code = async (order) => (await project.call("POST", "/run-js", order)).json.code;
      assert.equal(await code({ code: "1" }), "no_preview_open");
      await project.events("client=tab&in_tab=1&wait_ms=25000");
      assert.equal(await code({ code: "1" }), "no_preview_open");
      assert.equal((await project.serve({ wait_ms: 0 })).state, "loading");
      assert.equal(await code({ code: "1", page: "b.html" }), "file_not_found");
      assert.equal(await code({ code: "1", page: "a.js" }), "invalid_field");
    });
  });
}
