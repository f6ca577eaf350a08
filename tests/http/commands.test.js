import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { after, before, describe, it } from "node:test";
import { gzipSync } from "node:zlib";

import { Person } from "../support/commands.js";
import { startRig } from "../support/diagnoses.js";
import { listen, send } from "../support/http.js";
import { answer, held } from "../support/model.js";
import { openProject } from "../support/ports.js";
import { freePort } from "../support/programs.js";
import { makeFolder, servers } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const SITE = { "site/index.html": "<h1>One</h1>" };
const KEY_FILE = `-----BEGIN PRIVATE KEY-----\n${"A".repeat(64)}\n`;
const CONTROLS = "\x1b[2J\x1b]0;title\x07\r\x9b31m\x7f";
const SHOWN_CONTROLS = String.raw`\x1b[2J\x1b]0;title\x07\x0d\x9b31m\x7f`;
const ERASE_LINE = "\r\x1b[K";

let room, folder;
before(async () => {
  folder = await makeFolder();
  room = await startRig("openai", { server: servers.at(-1) });
});
after(async () => {
  await room.stop();
  fs.rmSync(folder, { recursive: true });
});

/** A Person, with their project's `api`. */
async function someone(files) {
  const api = await openProject(room.api);
  return Object.assign(new Person(folder, room, api.name, files), { api });
}

const operator = () => new Person(folder, room);

const stored = async ({ api }) => (await api.ok("GET", "/files")).files.map(({ path }) => path);

function assertExit({ status, stderr }, expected, pattern) {
  assert.equal(status, expected, stderr);
  assert.match(stderr, pattern);
}

/** Apart from our own status line, a terminal gets nothing but text and line breaks. */
function assertOnlyText(shown) {
  assert.doesNotMatch(shown.replaceAll(ERASE_LINE, "").replaceAll("\r\n", ""), /\p{Cc}/u);
}

describe("Reaching the server", () => {
  it("says what to set, and never shows the key", async () => {
    const person = await someone({ two: "my secret" });
    for (const [args, env, status, pattern] of [
      [[], { SAFEROOM_URL: "" }, 2, /set SAFEROOM_URL or give --url/],
      [[], { SAFEROOM_KEY: "" }, 2, /Set SAFEROOM_KEY.*--key-file/],
      [[], { SAFEROOM_KEY: "secret" }, 1, /Check SAFEROOM_KEY/],
      [["--key-file", "two"], {}, 2, /one key and nothing else/],
      [["--key", "secret"], {}, 2, /--key-file in full/],
      [["--token=secret"], {}, 2, /--token is not an option/],
      [["--url", "https://me:secret@localhost"], {}, 2, /no user or path/],
      [["--url", "http://saferoom.invalid"], {}, 2, /plain http.*Use https/],
      [["--url", `http://127.0.0.1:${await freePort()}`], {}, 1, /No answer from/],
      [["--port", "0"], {}, 2, /--port takes a whole number/],
    ]) {
      const result = await person.run(["logs", ...args], { env });
      assertExit(result, status, pattern);
      assert.doesNotMatch(result.stderr, new RegExp(`secret|${room.api_key}`));
    }
  });

  it("takes a key file as Windows saves it, and sends the key to no proxy or redirect", async (t) => {
    const person = await someone({ key: `\uFEFF${room.api_key}\r\n` });
    const asked = [];
    const other = await listen((request, response) => {
      asked.push(request.url);
      response.writeHead(307, { location: "/elsewhere" }).end();
    });
    t.after(other.close);
    const url = `http://127.0.0.1:${other.port}`;
    const args = ["errors", "send", "--key-file", "key", "--url", `${room.app_origin}/api/v1/`];
    const env = { SAFEROOM_KEY: "", http_proxy: url };
    assert.equal((await person.json(args, { env, input: '{"message":"a"}' })).accepted, 1);
    assertExit(await person.run(["diagnose", "a", "--url", url]), 1, /307, and not as Saferoom/);
    assert.deepEqual(asked, ["/api/v1/diagnoses"]);
  });

  it("waits when the server is busy, and then sends the same request", async (t) => {
    const keys = [];
    const busy = await listen((request, response) => {
      if (keys.push(request.headers["idempotency-key"]) > 1) return response.end('{"accepted":1}');
      response.writeHead(429, { "retry-after": 1 }).end('{"code":"busy","detail":"Too many."}');
    });
    t.after(busy.close);
    const args = ["errors", "send", "--url", `http://127.0.0.1:${busy.port}`];
    assertExit(await operator().run(args, { input: "{}" }), 0, /Too many. Trying again in 1 s/);
    assert.deepEqual(keys, [keys[0] ?? "a key", keys[0]]);
  });
});

describe("saferoom serve", () => {
  it("sends only what changed, and prunes only its own folder", async () => {
    const large = randomBytes(400_000);
    const person = await someone({ ...SITE, "site/a é.js": "1", "site/a.bin": large, "site/b.bin": large });
    const upload = async () => (await person.json(["serve", "site"])).upload;
    const counts = (sent_files, sent_bytes, written, deleted) => ({
      ...{ sent_files, sent_bytes, written, deleted },
      skipped: [],
    });
    await person.api.write({ "site/mine.txt": "a", "local/site2/b.txt": "b" });
    assert.deepEqual(await upload(), counts(3, 400_013, 4, 0));
    assert.deepEqual((await person.api.call("GET", "/files/local/site/b.bin")).bytes, large);
    assert.deepEqual(await upload(), counts(0, 0, 0, 0));
    fs.renameSync(person.path("site/a.bin"), person.path("site/c.bin"));
    person.save({ "site/a é.js": "22" });
    assert.deepEqual(await upload(), counts(1, 2, 2, 1));
    const own = ["a é.js", "b.bin", "c.bin", "index.html"].map((name) => `local/site/${name}`);
    assert.deepEqual(await stored(person), [...own, "local/site2/b.txt", "site/mine.txt"]);

    for (const as of ["", ".", "/"]) {
      assertExit(await person.run(["serve", "site", "--as", as]), 2, /not its root/);
    }
    fs.mkdirSync(person.path("empty"));
    assertExit(await person.run(["serve", "empty", "--as", "site"]), 1, /no file to serve/);
    assert.equal((await stored(person)).length, 6);
  });

  it("leaves secrets, skipped folders and whatever is outside the folder on this machine", async () => {
    const names = ".env .env~ .git/config dist/a.js node_modules/a/a.js node_modules/b/b.js lib/c.js";
    const files = Object.fromEntries(names.split(" ").map((name) => [`site/${name}`, name]));
    const person = await someone({ ...SITE, ...files, "site/tls.txt": KEY_FILE, "site2/out.txt": "a" });
    const links = { out: "../site2", "out.txt": "../site2/out.txt", "env.txt": ".env", git: ".git" };
    Object.assign(links, { "lib/loop": "..", gone: "none", "d.js": "lib/c.js", lib2: "lib" });
    for (const [name, to] of Object.entries(links)) fs.symlinkSync(to, person.path(`site/${name}`));
    execFileSync("mkfifo", [person.path("site/pipe")]);

    const { stderr } = await person.run(["serve", "site", "--as", "a"]);
    assert.match(stderr, /Skipped .env \(a secret\), .git\/, dist\/, /);
    const usual = ["a/d.js", "a/index.html", "a/lib/c.js", "a/lib2/c.js"];
    assert.deepEqual(await stored(person), usual);
    await person.run(["serve", "site", "--as", "a", "--include", "dist/", "--include=node_modules/b"]);
    const all = [...usual, "a/dist/a.js", "a/node_modules/b/b.js"].sort();
    assert.deepEqual(await stored(person), all);
    assert.equal((await person.api.served()).length, all.length);
  });

  it("exits with 0 only if the page ran without errors", async () => {
    const person = await someone(SITE);
    const unseen = await person.run(["serve", "site"]);
    assertExit(unseen, 4, /did not run.*browser\.enabled/);
    assert.match(unseen.stdout, /^Serving local\/site\/index.html on port 5173.*\nhttp:\S+\n$/);
    person.save({ "site/b.html": '<img src="a.png">' });
    const lacking = await person.run(["serve", "site", "--entry", "b.html"]);
    assertExit(lacking, 3, /has errors/);
    assert.match(lacking.stdout, /^error 404 a.png/m);
    assertExit(await person.run(["serve", "site/b.html"]), 2, /saferoom serve site --entry b.html/);
    assertExit(await person.run(["serve", "nowhere"]), 1, /nowhere: No such file/);

    const host = await person.api.host();
    for (const [state, level, status] of [
      ["ready", "warn", 0],
      ["ready", "error", 3],
      ["hung", "log", 3],
    ]) {
      const rev = (await host.published(1)).rev + 1;
      const serving = person.run(["serve", "site"]);
      await person.api.published(rev);
      await host.report({ rev, state, entries: [{ level, text: `of ${rev}\nmore` }] });
      const result = await serving;
      assert.equal(result.status, status, result.stderr);
      assert.deepEqual(result.stdout.match(/.*(of \d|more)$/gm), [`${level} of ${rev}`, "  more"]);
    }
  });

  it("--watch follows saves by rename, new folders, and a folder that is made afresh", async (t) => {
    const person = await someone(SITE);
    const watching = person.start(["serve", "site", "--watch"]);
    t.after(watching.stop);
    const serves = (path, text) => until(async () => (await person.api.fetch(path)).text.includes(text));
    const [, live] = await watching.printed(/reloads with each change.*: (\S+)\n/);
    assert.equal((await send("GET", live)).status, 200);
    for (const text of ["Two", "Three"]) {
      person.save({ "site/.index.html.swp": "swap", "site/draft": `<h1>${text}</h1>` });
      fs.renameSync(person.path("site/index.html"), person.path("site/index.html~"));
      fs.renameSync(person.path("site/draft"), person.path("site/index.html"));
      await serves("index.html", text);
    }
    for (const text of ["first", "second"]) {
      person.save({ "site/a/b/c.txt": text });
      await serves("a/b/c.txt", text);
    }
    assert.deepEqual(await person.api.served(), ["a/b/c.txt", "index.html"]);

    fs.renameSync(person.path("site"), person.path("old"));
    await watching.printed(/Cannot list site/);
    person.save({ "site/index.html": "<h1>Four</h1>" });
    await serves("index.html", "Four");
    const { rev } = await person.api.ok("GET", "/ports/5173");
    await watching.printed(new RegExp(`Rev ${rev} `));
    await person.api.report({ rev, entries: [{ level: "log", text: "clicked" }] });
    await watching.printed(/^log clicked$/m);
  });
});

describe("saferoom preview", () => {
  it("prints a link to one file, opens it, and refuses a secret", async () => {
    const opener = '#!/bin/sh\necho "$1 $SAFEROOM_KEY" > opened';
    const person = await someone({ "a #1.html": "<h1>A</h1>", ".env": "a", "k.txt": KEY_FILE, opener });
    fs.chmodSync(person.path("opener"), 0o755);
    const env = { BROWSER: "./opener" };
    const { stdout } = await person.run(["preview", "a #1.html", "--open"], { env });
    assert.match((await send("GET", stdout.trim().replace("/r/", "/c/"))).text, /<h1>A/);
    const opened = await until(() => fs.readFileSync(person.path("opened"), "utf8"));
    assert.equal(opened.trim(), stdout.trim());
    const link = await person.json(["preview", "a #1.html", "--ttl", "7"]);
    assert.equal(Date.parse(link.expires_at) - Date.parse(link.created_at), 7000);
    for (const name of [".env", "k.txt"]) assertExit(await person.run(["preview", name]), 1, /not sent/);
    assert.deepEqual(await stored(person), ["local-files/a #1.html"]);
  });
});

describe("saferoom logs and run-js", () => {
  it("logs gives the lines after a cursor, and --follow each as it comes", async (t) => {
    const person = await someone(SITE);
    const log = (text) => person.api.report({ rev: 1, entries: [{ level: "log", text }] });
    await person.run(["serve", "site"]);
    await log("one");
    const { next } = await person.json(["logs"]);
    const following = person.start(["logs", "--follow", "--json"]);
    t.after(following.stop);
    await following.printed(/one/);
    await log("two");
    await following.printed(/two.*\n/);
    assert.deepEqual(following.stdout.trim().split("\n").map((line) => JSON.parse(line).text), ["one", "two"]);
    assert.equal((await person.run(["logs", "--since", `${next}`])).stdout, "log two\n");
    assertExit(await person.run(["run-js", "1"]), 4, /needs a browser/);
  });

  it("a page cannot send control codes to the terminal, as text or as JSON", async () => {
    const person = await someone({ ...SITE, "site/\x1b[2J": "" });
    const served = await person.run(["serve", "site"], { terminal: true });
    assert.ok(served.stdout.includes("\\x1b[2J (not a valid name)"), served.stdout);
    const entries = [{ level: "error", text: CONTROLS, source: CONTROLS }];
    await person.api.report({ rev: 1, entries });
    const text = await person.run(["logs"], { terminal: true });
    assert.ok(text.stdout.includes(`error ${SHOWN_CONTROLS} ${SHOWN_CONTROLS}`), text.stdout);
    const json = await person.run(["logs", "--json"], { terminal: true });
    assert.equal(JSON.parse(json.stdout).entries[0].text, CONTROLS);
    for (const { stdout } of [served, text, json]) assertOnlyText(stdout);
  });
});

describe("saferoom errors send", () => {
  const from = async (source) => (await room.api.ok("GET", `/errors?source=${source}`)).errors;

  it("takes lines, an array or one object, however they were saved", async () => {
    const person = await someone();
    const forms = [
      (errors) => errors.map((error) => JSON.stringify(error)).join("\n"),
      (errors) => `\uFEFF\r\n${errors.map((error) => JSON.stringify(error)).join("\r\n \r\n")}\r\n`,
      (errors) => JSON.stringify(errors),
      (errors) => `\uFEFF${JSON.stringify(errors, null, 2).replaceAll("\n", "\r\n")}`,
    ];
    for (const [index, form] of forms.entries()) {
      const source = `form${index}`;
      person.save({ errors: form(["é", "b"].map((message) => ({ message, source }))) });
      assert.match((await person.run(["errors", "send", "errors"])).stdout, /^Stored 2 errors/);
      assert.deepEqual((await from(source)).map(({ message }) => message).sort(), ["b", "é"]);
    }
    const input = JSON.stringify({ message: "alone" }, null, 2);
    const { last_id } = await person.json(["errors", "send", "-"], { input });
    assert.equal((await room.api.ok("GET", `/errors/${last_id}`)).message, "alone");
    assertExit(await person.run(["errors", "send"], { input: gzipSync(input) }), 1, /zcat/);
    assertExit(await person.run(["errors", "send"], { input: '[{"message":\n' }), 1, /standard input/);
  });

  it("stores the rest of a long input, and names each rejected line", async () => {
    const lines = Array.from({ length: 5200 }, () => '{"message":"many"}');
    Object.assign(lines, { 1: "", 2: "not JSON", 5100: '{"level":"error"}' });
    const sent = await operator().json(["errors", "send"], { input: lines.join("\n") });
    assert.deepEqual([sent.exit, sent.accepted], [3, 5197]);
    assert.deepEqual(sent.rejected.map(({ line }) => line), [3, 5101]);
    const plain = await operator().run(["errors", "send"], { input: "[12:00] It broke\n" });
    assertExit(plain, 3, /Rejected line 1: .*add --text/s);
  });

  it("sends what a pipe gives as it arrives, and with --text keeps a stack with its message", async () => {
    const sending = operator().start(["errors", "send", "--text", "--source", "piped"]);
    sending.stdin.write("TypeError: a\r\n    at f (a.js:1:2)\r\n");
    const { id } = await until(async () => (await from("piped"))[0]);
    const { message, stack } = await room.api.ok("GET", `/errors/${id}`);
    assert.deepEqual([message, stack.trim()], ["TypeError: a", "at f (a.js:1:2)"]);
    sending.stdin.end("[b]\nc");
    assert.match((await sending.ended).stdout, /^Stored 3 errors/);
  });

  it("shows a bar for slow work on a terminal, and only there", async (t) => {
    const slow = await listen((request, response) => {
      request.resume().on("end", () => setTimeout(() => response.end('{"accepted":1}'), 250));
    });
    t.after(slow.close);
    const person = await someone({ errors: `{"message":"${"a".repeat(700_000)}"}\n`.repeat(3) });
    const args = ["errors", "send", "errors", "--url", `http://127.0.0.1:${slow.port}`];
    const [shown, piped] = await Promise.all([person.run(args, { terminal: true }), person.run(args)]);
    const [, ...frames] = shown.stdout.split(ERASE_LINE);
    assert.equal(frames.pop(), "Stored 3 errors.\r\n");
    assert.match(frames[0], /^Sending \[#+ +\] +\d\d% of 2[.\d]* MiB$/);
    assert.match(frames.at(-1), /\[#{20}\] 100%/);
    assert.deepEqual([piped.stdout, piped.stderr], ["Stored 3 errors.\n", ""]);
  });
});

describe("saferoom diagnose", () => {
  const diagnose = (replies) => ["diagnose", room.errorId, "--question", room.model.script(replies).question];

  it("--wait shows the run as it goes, and then the diagnosis as text", async () => {
    const { reply, release } = held();
    const waiting = operator().start([...diagnose([reply]), "--wait"], { terminal: true });
    await waiting.printed(/Looked up \w+.*\d+ s, \d+ tokens: \w/s);
    release(answer({ summary: `Checkout fails.${CONTROLS}` }));
    const { status, stdout } = await waiting.ended;
    assert.equal(status, 0, stdout);
    assert.match(stdout, /The model replied.*Checkout fails.*Likely cause\s+The database.*- Start it/s);
    assertOnlyText(stdout);
  });

  it("without --wait it prints an id to follow, and a failed run exits with 3", async () => {
    const person = await someone();
    const { reply, release } = held();
    const id = (await person.run(diagnose([reply]))).stdout.trim();
    release({ status: 401, body: "{}" });
    const run = await person.json(["diagnose", "--run", id, "--wait"]);
    assert.deepEqual([run.exit, run.id, run.status], [3, id, "failed"]);
    assertExit(await person.run(["diagnose"]), 2, /--group ID/);
    assertExit(await person.run(["diagnose", "0000000000000001"]), 1, /error/);
  });
});
