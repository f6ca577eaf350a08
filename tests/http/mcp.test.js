import assert from "node:assert/strict";
import { it } from "node:test";

import { send } from "../support/http.js";
import { Mcp, STATELESS, suggestedCall } from "../support/mcp.js";
import { openProject } from "../support/ports.js";
import { assertProblem, underEachServer } from "../support/suite.js";
import { until } from "../support/wait.js";

const APP = { "app/index.html": "<h1>One</h1>", "app/main.js": "let a = 1;\n" };
const call = (id, name, args) => ({
  jsonrpc: "2.0",
  id,
  method: "tools/call",
  params: { name, arguments: args },
});

function assertRefused(reply, status, code) {
  assert.deepEqual([reply.status, reply.json.error?.code], [status, code], reply.text);
  return reply.json;
}

function protocolTests(open, room) {
  it("initialize agrees to the revision that is asked for, or offers the latest", async () => {
    const mcp = await open();
    for (const [asked, agreed = asked] of [
      ["2025-03-26"],
      ["2025-06-18"],
      ["2025-11-25"],
      ["2024-11-05", "2025-11-25"],
      [STATELESS, "2025-11-25"],
      [undefined, "2025-11-25"],
    ]) {
      const { json, headers } = await mcp.request("initialize", { protocolVersion: asked });
      assert.equal(json.result.protocolVersion, agreed);
      assert.deepEqual(json.result.capabilities, { tools: {} });
      assert.equal(headers["mcp-session-id"], undefined);
    }
    assert.deepEqual((await mcp.request("ping")).json, { jsonrpc: "2.0", id: 1, result: {} });
    const taken = await mcp.post({ jsonrpc: "2.0", method: "notifications/initialized" });
    assert.deepEqual([taken.status, taken.text], [202, ""]);
  });

  it("in 2026-07-28 a request stands alone, and its headers must match its body", async () => {
    const mcp = await open();
    const write = { name: "write_file", arguments: { path: "a.txt", content: "a" } };
    const { result } = (await mcp.alone("server/discover")).json;
    assert.deepEqual([result.resultType, result.supportedVersions[0]], ["complete", STATELESS]);
    assert.equal((await mcp.alone("tools/list")).json.result.cacheScope, "private");
    for (const name of ["mcp-protocol-version", "mcp-method", "mcp-name"]) {
      for (const value of [null, "other"]) {
        const reply = await mcp.alone("tools/call", write, { headers: { [name]: value } });
        assertRefused(reply, 400, -32020);
      }
    }
    for (const name of ["protocolVersion", "clientCapabilities"]) {
      assertRefused(await mcp.alone("tools/call", write, { meta: { [name]: null } }), 400, -32602);
    }
    const version = "2099-01-01";
    const future = {
      headers: { "mcp-protocol-version": version },
      meta: { protocolVersion: version },
    };
    const { error } = assertRefused(await mcp.alone("tools/call", write, future), 400, -32022);
    assert.deepEqual(error.data, { supported: result.supportedVersions, requested: version });
    assertRefused(await mcp.alone("ping"), 404, -32601);
    assert.equal(await mcp.use("list_files"), "The project has no files yet.");

    const headers = { "mcp-name": `=?base64?${btoa("write_file")}?=` };
    assert.equal((await mcp.alone("tools/call", write, { headers })).json.result.isError, false);
  });

  it("a malformed message gets the JSON-RPC error for its fault", async () => {
    const mcp = await open();
    assertRefused(await mcp.post('{"jsonrpc":'), 400, -32700);
    for (const body of [
      [],
      "5",
      { id: 1, method: "ping" },
      call(null, "stop"),
      call(undefined, "stop"),
    ]) {
      assertRefused(await mcp.post(body), 400, -32600);
    }
    assertRefused(await mcp.request("resources/list"), 200, -32601);
    assertRefused(await mcp.request("tools/call"), 200, -32602);
    const { id, error } = assertRefused(await mcp.post(call("é", "ls")), 200, -32602);
    assert.equal(id, "é");
    assert.match(error.message, /list_files/);
    const code = " ".repeat(2 ** 20);
    assertRefused(await mcp.post(call(1, "run_js", { code })), 200, -32602);
  });

  it("needs a key that may write the project, and a trusted origin", async () => {
    const { project } = await open(APP);
    const ask = (via, headers) => new Mcp(via).request("tools/list", {}, headers);
    const { key } = await room.api.ok("POST", "/keys", { role: "agent", projects: ["other"] });
    assertProblem(await ask(project.via(room.api.as())), 401, "missing_key");
    assertProblem(await ask(project.via(room.api.as(key))), 403, "project_not_allowed");
    assertProblem(await ask(await project.viewer("host")), 403, "role_not_allowed");
    assertProblem(await ask(project, { origin: room.preview_origin }), 403, "origin_not_trusted");
    for (const method of ["GET", "DELETE"]) {
      assertProblem(await project.call(method, "/mcp"), 405, "method_not_allowed");
    }
  });

  it("a batch runs each message once, in turn, though one of them waits", async () => {
    const mcp = await open(APP);
    await mcp.use("serve", { dir: "app" });
    const edit = { path: "app/main.js", old_text: "1", new_text: "11" };
    const batch = [
      call(1, "edit_file", edit),
      { jsonrpc: "2.0", method: "notifications/initialized" },
      call(2, "share"),
      call(3, "read_file", { path: edit.path }),
    ];
    const answers = (await mcp.post(batch)).json;
    assert.deepEqual(
      answers.map(({ id }) => id),
      [1, 2, 3],
    );
    assert.match(answers[1].result.content[0].text, /rev 2 /);
    assert.equal(answers[2].result.content[0].text, "let a = 11;\n");
    assertRefused(await mcp.post(batch, { "mcp-protocol-version": "2025-06-18" }), 400, -32600);
  });

  it("lists only tools that can work, in few words", async () => {
    const mcp = await open(APP);
    const names = async () =>
      (await mcp.request("tools/list")).json.result.tools.map((t) => t.name);
    const all = "write_file edit_file read_file list_files delete_file serve stop preview_logs";
    assert.deepEqual(await names(), [...all.split(" "), "run_js", "share"]);
    assert.ok((await mcp.request("tools/list")).text.length < 5000);
    await mcp.use("serve", { dir: "app" });
    assert.match(await mcp.misuse("screenshot"), /browser\.enabled/);
    await (await mcp.project.viewer("host")).events("client=tab&in_tab=1&wait_ms=25000");
    assert.deepEqual(await names(), [...all.split(" "), "share"]);
  });
}

function fileTests(open) {
  it("a write names the rev that is now served, or why there is none", async () => {
    const mcp = await open();
    const write = (path, content) => mcp.use("write_file", { path, content });
    assert.match(
      await write("app/index.html", "é"),
      /^Wrote app\/index.html \(2 bytes\).*call serve/,
    );
    assert.equal((await mcp.project.call("GET", "/files/app/index.html")).text, "é");
    await mcp.use("serve", { dir: "app" });
    assert.match(await write("app/a.js", ""), /Port 5173 now serves rev 2\./);
    assert.match(await write("notes.md", "a"), /No preview changed/);
    assert.match(
      await write("app/b.js", " ".repeat(3 << 20)),
      /Port 5173 cannot show this: .*b\.js/,
    );
    assert.match(await mcp.use("delete_file", { path: "app/b.js" }), /^Deleted.* now serves rev/);
  });

  it("an edit changes one exact place, or nothing", async () => {
    const text = "if (a) {\n    go(a);\n}\n";
    const mcp = await open({ "a.js": text });
    const edit = (old_text, more) => ({ path: "a.js", old_text, new_text: "$&", ...more });
    assert.match(await mcp.misuse("edit_file", edit("a)")), /2 times \(lines 1, 2\).*replace_all/);
    assert.match(await mcp.misuse("edit_file", edit("stop()")), /not in a\.js/);
    assert.match(await mcp.misuse("edit_file", edit("")), /empty/);
    const quoted = /Line 1 has: (.*)/.exec(await mcp.misuse("edit_file", edit("{\n\tgo( a );")))[1];
    assert.equal(await mcp.use("read_file", { path: "a.js" }), text);
    assert.match(
      await mcp.use("edit_file", edit(JSON.parse(quoted), { new_text: "{ a" })),
      /line 1/,
    );
    assert.match(await mcp.use("edit_file", edit("a", { replace_all: true })), /in 2 places/);
    assert.equal(await mcp.use("read_file", { path: "a.js" }), "if ($&) { $&\n}\n");
  });

  it("an edit keeps a file's BOM and CRLF, and refuses to grow it past the limit", async () => {
    const mcp = await open({ "a.txt": "\uFEFFone\r\ntwo\r\n", "b.txt": "a".repeat(100_000) });
    await mcp.use("edit_file", { path: "a.txt", old_text: "one\ntwo", new_text: "1\n2\n3" });
    assert.equal((await mcp.project.call("GET", "/files/a.txt")).text, "\uFEFF1\r\n2\r\n3\r\n");
    const huge = { path: "b.txt", old_text: "a", new_text: "b".repeat(100_000), replace_all: true };
    assert.match(await mcp.misuse("edit_file", huge), /limits\.file_size/);
  });

  it("edits made at the same time are all kept", async () => {
    const letters = [..."abcdefgh"];
    const mcp = await open({ "a.txt": letters.join("") });
    const edit = (old_text) => ({ path: "a.txt", old_text, new_text: old_text.toUpperCase() });
    await Promise.all(letters.map((letter) => mcp.use("edit_file", edit(letter))));
    assert.equal(await mcp.use("read_file", { path: "a.txt" }), "ABCDEFGH");
  });

  it("a long file comes in short parts that add up to it", async () => {
    const text = `${"a line\r\n".repeat(3000)}${"é😀a".repeat(5000)}\n\n${"b".repeat(12_000)}\nend`;
    const mcp = await open({ "a b.txt": text, "a.png": Buffer.from([0x89, 0xff]), empty: "" });
    let read = "";
    for (let next = ["read_file", { path: "a b.txt" }]; next;) {
      const result = await mcp.use(...next);
      const [part, rest] = result.split("\n(The file has 3004 lines. ");
      assert.ok(result.length < 12_200);
      read += part;
      next = rest && suggestedCall(rest);
    }
    assert.equal(read, text);
    assert.match(
      await mcp.use("read_file", { path: "a b.txt", line: 9, limit: 1 }),
      /^a line\r\n\n\(/,
    );
    assert.match(await mcp.misuse("read_file", { path: "a b.txt", line: 4000 }), /only 3004 lines/);
    assert.equal(
      await mcp.use("read_file", { path: "a.png" }),
      "(a.png is 2 bytes, and not UTF-8 text.)",
    );
    assert.equal(await mcp.use("read_file", { path: "empty" }), "(empty is empty.)");
  });

  it("a long list comes in parts", async () => {
    const paths = Array.from({ length: 150 }, (_, index) => `a/${100 + index}`);
    const mcp = await open({ ...Object.fromEntries(paths.map((path) => [path, "x"])), b: "x" });
    const first = await mcp.use("list_files", { dir: "a" });
    const second = await mcp.use(...suggestedCall(first));
    assert.deepEqual(`${first}\n${second}`.match(/^.*(?= \(1 byte)/gm), paths);
  });
}

function previewTests(open) {
  it("the usual slips are forgiven, and the result says what was assumed", async () => {
    const mcp = await open(APP);
    for (const args of [
      { dir: "app/index.html" },
      { dir: "app", entry: "app/index.html" },
      { dir: "", port: "5173", entry: null, include: "dist" },
      '{"entry": "index.html"}',
    ]) {
      const expected =
        /^\(Assumed "dir": "app" and "entry": "index.html".\)\nServing app\/index.html/;
      assert.match(await mcp.use("serve", args), expected);
    }
    const wrote = await mcp.use("write_file", { file_path: "/app\\a.json", content: { a: 1 } });
    assert.match(wrote, /Took "file_path" as "path".*Took .* as "app\/a.json".*Wrote app\/a.json/s);
    assert.equal(await mcp.use("read_file", { path: "app/a.json" }), '{"a":1}\n');
  });

  it("a mistake gets a call that works", async () => {
    const mcp = await open();
    for (const mistake of [
      ["serve", {}],
      ["write_file", { path: "a/b.js" }],
      ["write_file", { path: "a/b.js", content: "", mode: "append" }],
      ["preview_logs", {}],
      ["preview_logs", { port: "the first" }],
      ["stop", { port: 70_000 }],
    ]) {
      await mcp.use(...suggestedCall(await mcp.misuse(...mistake)));
    }
    await mcp.project.write(APP);
    for (const port of [3000, 4000]) await mcp.use("serve", { port });
    for (const mistake of [
      ["read_file", { path: "app" }],
      ["delete_file", { path: "app/" }],
      ["share"],
    ]) {
      await mcp.use(...suggestedCall(await mcp.misuse(...mistake)));
    }
    assert.match(await mcp.misuse("read_file", { path: "Main.js" }), /"path": "app\/main.js"/);
    assert.match(await mcp.misuse("write_file", { path: "../a", content: "" }), /project's root/);
  });

  it("serve and preview_logs wait for the page, and give the latest rev's lines", async () => {
    const mcp = await open(APP);
    const host = await mcp.project.host();
    const load = async (rev, text) => {
      await mcp.project.published(rev);
      await host.report({ rev, state: "ready", load_ms: 5, entries: [{ level: "error", text }] });
    };
    const [served] = await Promise.all([mcp.post(call("x", "serve", {})), load(1, "first")]);
    assert.equal(served.json.id, "x");
    assert.match(
      served.json.result.content[0].text,
      /^\(Assumed.*loaded in 5 ms.\nerror first\n$/s,
    );

    await mcp.use("write_file", { path: "app/main.js", content: "" });
    await load(2, "second");
    const latest = await mcp.use("preview_logs");
    assert.match(latest, /^Rev 2 loaded.*error second/s);
    assert.doesNotMatch(latest, /error first/);
    assert.match(await mcp.use("preview_logs", { since: 0 }), /error first.*error second/s);
    const since = Number(/"since": (\d+)/.exec(latest)[1]);
    assert.match(await mcp.use("preview_logs", { since }), /No new console lines/);
  });

  it("preview_logs publishes the latest write, so a further one makes a new rev", async () => {
    const mcp = await open(APP);
    await mcp.use("serve", { dir: "app" });
    for (const rev of [2, 3]) {
      const wrote = await mcp.use("write_file", { path: "app/main.js", content: `${rev}` });
      assert.ok(wrote.includes(`serves rev ${rev}.`), wrote);
      assert.ok((await mcp.use("preview_logs")).startsWith(`Rev ${rev} `));
    }
  });

  it("run_js gives what a host printed, and is an error if the code threw", async () => {
    const mcp = await open(APP);
    assert.match(await mcp.misuse("run_js", { code: "1" }), /needs a browser/);
    const host = await mcp.project.host();
    const { next } = await host.events();
    const running = mcp.misuse("run_js", { code: "nope()" });
    const { id } = await until(async () => (await host.events(`since=${next}`)).events[0]);
    assert.equal((await host.ok("POST", `/runs/${id}/claim`, {})).code, "nope()");
    const entries = [{ level: "error", text: "no nope" }];
    await host.ok("POST", `/runs/${id}/result`, { status: "error", duration_ms: 2, entries });
    assert.equal(await running, "error after 2 ms.\nerror no nope\n");
  });

  it("share links to the latest write, and stop ends the link", async () => {
    const mcp = await open(APP);
    const shown = (text) => send("GET", text.split("\n")[0].replace("/r/", "/c/"));
    await mcp.use("serve", { dir: "app" });
    await mcp.use("write_file", { path: "app/index.html", content: "<h1>Two</h1>" });
    const shared = await mcp.use("share", { ttl: 60 });
    assert.match((await shown(shared)).text, /<h1>Two/);
    await mcp.use("stop");
    assert.equal((await shown(shared)).status, 403);
    assert.match((await shown(await mcp.use("share", { path: "app/index.html" }))).text, /<h1>Two/);
  });
}

underEachServer("MCP", {}, (room) => {
  const open = async (files) => new Mcp(await openProject(room.api, files));
  protocolTests(open, room);
  fileTests(open);
  previewTests(open);
});
