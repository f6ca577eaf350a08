import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { buffer } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";

import { assertExit, assertOnlyText, CONTROLS, Person } from "../support/commands.js";
import { listen, send } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { makeFolder, servers, startSaferoom } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const SITE = { "site/index.html": "<h1>One</h1>" };
const KEY_FILE = `-----BEGIN PRIVATE KEY-----\n${"A".repeat(64)}\n`;
const SHOWN_CONTROLS = String.raw`\x1b[2J\x1b]0;title\x07\x0d\x9b31m\x7f`;

let room, folder;
before(async () => {
  folder = await makeFolder();
  room = await startSaferoom({
    server: servers.at(-1),
    settings: { "limits.batch_size": "512 KiB" },
  });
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

const stored = async ({ api }) => (await api.ok("GET", "/files")).files.map(({ path }) => path);

describe("saferoom serve", () => {
  it("sends only what changed, and prunes only its own folder", async () => {
    const large = randomBytes(400_000);
    const person = await someone({
      ...SITE,
      "site/a é.js": "1",
      "site/a.bin": large,
      "site/b.bin": large,
    });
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

  it("sends a tree that is too large for one batch file by file", async () => {
    const files = [..."abcd"].map((name) => [`site/${name}`, randomBytes(200_000)]);
    const person = await someone({ ...SITE, ...Object.fromEntries(files) });
    const { upload, bytes } = await person.json(["serve", "site"]);
    assert.deepEqual([upload.written, upload.sent_bytes, bytes], [5, 800_012, 800_012]);
  });

  it("keeps every byte of text and of what only looks like it", async () => {
    const texts = { bom: "\ufeffa\r\n", nul: "a\0b", odd: '\x01"\\\u2028\uffff😀', empty: "" };
    const files = { ...texts, latin: Buffer.from([0xe9]), half: Buffer.from([0xed, 0xa0, 0x80]) };
    const person = await someone({ ...files, "index.html": "" });
    await person.json(["serve", ".", "--as", "a"]);
    for (const [name, content] of Object.entries(files)) {
      const { status, bytes } = await person.api.call("GET", `/files/a/${name}`);
      assert.deepEqual([status, bytes], [200, Buffer.from(content)]);
    }
  });

  it("sends file by file when it is a proxy that refuses the batch", async (t) => {
    const person = await someone({
      ...SITE,
      "site/a": randomBytes(9000),
      "site/b": randomBytes(9000),
    });
    const proxy = await listen(async (request, response) => {
      const [body, { authorization }] = [await buffer(request), request.headers];
      if (body.length > 10_000) return response.writeHead(413).end("<h1>Too large</h1>");
      const url = person.env.SAFEROOM_URL + request.url;
      const reply = await send(request.method, url, { body, headers: { authorization } });
      response.writeHead(reply.status).end(reply.bytes);
    });
    t.after(proxy.close);
    const serve = ["serve", "site", "--url", `http://127.0.0.1:${proxy.port}`];
    assert.equal((await person.json(serve)).upload.written, 3);
    person.save({ "site/c": randomBytes(11_000) });
    assertExit(await person.run(serve), 1, /site\/c: A proxy .* Raise its limit/);
  });

  it("uploads no secret, no skipped folder, and nothing from outside", async () => {
    const names =
      ".env .env~ .git/config dist/a.js node_modules/a/a.js node_modules/b/b.js lib/c.js " +
      "._index.html __MACOSX/a.js Thumbs.db desktop.ini";
    const files = Object.fromEntries(names.split(" ").map((name) => [`site/${name}`, name]));
    const person = await someone({
      ...SITE,
      ...files,
      "site/tls.txt": KEY_FILE,
      "site2/out.txt": "a",
    });
    const links = {
      out: "../site2",
      "out.txt": "../site2/out.txt",
      "env.txt": ".env",
      git: ".git",
    };
    Object.assign(links, { "lib/loop": "..", gone: "none", "d.js": "lib/c.js", lib2: "lib" });
    for (const [name, to] of Object.entries(links)) fs.symlinkSync(to, person.path(`site/${name}`));
    execFileSync("mkfifo", [person.path("site/pipe")]);

    const { stderr } = await person.run(["serve", "site", "--as", "a"]);
    assert.match(stderr, /Skipped .env \(a secret\), .git\/, dist\/, /);
    const usual = ["a/d.js", "a/index.html", "a/lib/c.js", "a/lib2/c.js"];
    assert.deepEqual(await stored(person), usual);
    await person.run([
      "serve",
      "site",
      "--as",
      "a",
      "--include",
      "dist/",
      "--include=node_modules/b",
    ]);
    const all = [...usual, "a/dist/a.js", "a/node_modules/b/b.js"].sort();
    assert.deepEqual(await stored(person), all);
    assert.equal((await person.api.served()).length, all.length);
  });

  it("exits with 0 only if the page ran without errors", async () => {
    const person = await someone(SITE);
    const unseen = await person.run(["serve", "site"]);
    assertExit(unseen, 4, /did not run.*browser\.enabled/);
    assert.match(unseen.stdout, /^Serving local\/site\/index.html on port 5173.*\nhttps?:\S+\n$/);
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

  it("--watch follows saves by rename, new folders, and a remade folder", async (t) => {
    const person = await someone(SITE);
    const watching = person.start(["serve", "site", "--watch"]);
    t.after(watching.stop);
    const serves = (path, text) =>
      until(async () => (await person.api.fetch(path)).text.includes(text));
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
    const rev = await until(async () => {
      const port = await person.api.ok("GET", "/ports/5173");
      return watching.stdout.includes(`Rev ${port.rev} `) && port.rev;
    });
    await person.api.report({ rev, entries: [{ level: "log", text: "clicked" }] });
    await watching.printed(/^log clicked$/m);
  });
});

describe("saferoom preview", () => {
  it("prints a link to one file, opens it, and refuses a secret", async () => {
    const opener = '#!/bin/sh\necho "$1 $SAFEROOM_KEY" > opened';
    const person = await someone({
      "a #1.html": "<h1>A</h1>",
      ".env": "a",
      "k.txt": KEY_FILE,
      opener,
    });
    fs.chmodSync(person.path("opener"), 0o755);
    const env = { BROWSER: "./opener" };
    const { stdout } = await person.run(["preview", "a #1.html", "--open"], { env });
    assert.match((await send("GET", stdout.trim().replace("/r/", "/c/"))).text, /<h1>A/);
    const opened = await until(() => fs.readFileSync(person.path("opened"), "utf8"));
    assert.equal(opened.trim(), stdout.trim());
    const link = await person.json(["preview", "a #1.html", "--ttl", "7"]);
    assert.equal(Date.parse(link.expires_at) - Date.parse(link.created_at), 7000);
    for (const name of [".env", "k.txt"])
      assertExit(await person.run(["preview", name]), 1, /not sent/);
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
    assert.deepEqual(
      following.stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line).text),
      ["one", "two"],
    );
    assert.equal((await person.run(["logs", "--since", `${next}`])).stdout, "log two\n");
    await person.run(["serve", "site"]);
    await person.api.report({ rev: 2, entries: [{ level: "log", text: "three" }] });
    assert.equal(
      (await person.run(["logs"])).stdout,
      "-- rev 1\nlog one\nlog two\n-- rev 2\nlog three\n",
    );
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
