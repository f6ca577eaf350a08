import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { chmod, mkdir, readFile, rm, utimes, writeFile } from "node:fs/promises";
import { it } from "node:test";

import { filesHolding, filesUnder } from "../support/disk.js";
import { send } from "../support/http.js";
import { servers, startSaferoom } from "../support/saferoom.js";
import { Project, underEachServer } from "../support/suite.js";
import { until } from "../support/wait.js";

const BROWSER = { "accept-encoding": "gzip, deflate, br, zstd" };
const FILES = {
  "index.html": "<p>Hello",
  "app.js": `location.href = "#start"; ${"// padding\n".repeat(100)}`,
  "css/deep/site.CSS": `p { background: url(/dot.png) } ${"/* padding */".repeat(100)}`,
  "dot.png": Buffer.alloc(2000, 1),
  "large.json": JSON.stringify(Array.from({ length: 40_000 }, (_, i) => i)),
  "latin1.txt": Buffer.from("é", "latin1"),
  "café 100% +@.svg": "<svg/>",
  "no-extension": "x",
  "empty.txt": "",
  ".env": "TOKEN=secret",
  "node_modules/skipped.js": "secret",
};
const ASSETS = Object.keys(FILES).slice(1, -3);

/** Only a reply from the program has a request id. */
const isGranted = (reply) => reply.status < 400 && !reply.headers["x-request-id"];
const get = (url, headers) => send("GET", url, { headers });
const untilGranted = (url, headers) =>
  until(async () => isGranted(await get(url, headers)), { every: 0, what: `a grant of ${url}` });

/** A port with FILES, beside a file outside its folder. */
async function serve(api, files = FILES) {
  const project = new Project(api);
  await api.write(project.name, files, { dir: "app" });
  await project.put("outside.txt", "secret");
  await project.ok("PUT", "/ports/5173", { dir: "app" });
  return project;
}

async function mint(room, project, order = { port: 5173 }) {
  const link = await project.ok("POST", "/links", order);
  const [, root, token] = /^(.*\/c\/([^/]+)\/)/.exec(link.content_url);
  const name = `/grants-${token[41]}/${token}`;
  const openPage = () => get(link.content_url, { ...BROWSER, "sec-fetch-dest": "iframe" });
  return { ...link, root, token, openPage, grant: room.spool + name, name };
}

/** A link whose `asset` the web server sends. */
async function grant(room, project, order) {
  const link = await mint(room, project, order);
  const asset = order?.path ? link.content_url : `${link.root}dot.png`;
  await link.openPage();
  await untilGranted(asset);
  return { ...link, asset };
}

function replyTests(room) {
  const comparable = ({ status, headers, bytes }) =>
    ({ status, ...headers, date: null, "x-request-id": null, "accept-ranges": null, bytes });

  it("a granted reply is the program's, header for header", async () => {
    const { root } = await grant(room, await serve(room.api));
    const variants = [
      {},
      { "accept-encoding": "gzip" },
      ...["script", "style", "empty"].map((to) => ({ ...BROWSER, "sec-fetch-dest": to })),
    ];
    for (const name of ASSETS) {
      const url = `${root}${encodeURI(name)}?v=1`;
      for (const headers of variants) {
        // No grant answers a tag that it does not know.
        const ask = (method, held) =>
          send(method, url, { headers: { ...headers, ...(held && { "if-none-match": held }) } });
        const { etag } = (await ask("GET", '"other"')).headers;
        const cases = [["GET", '"other"'], ["HEAD", '"other"'], ["GET", `W/${etag}`, etag]];
        for (const [method, forProgram, forServer] of cases) {
          const [program, server] = [await ask(method, forProgram), await ask(method, forServer)];
          const about = `${method} ${name} ${JSON.stringify(headers)} ${forServer}`;
          assert.deepEqual([isGranted(program), isGranted(server)], [false, true], about);
          assert.deepEqual(comparable(server), comparable(program), about);
        }
      }
    }
  });

  it("once a rev's page is sent, its small files need no program, new or old", async () => {
    const project = await serve(room.api);
    for (const edit of ["first", "second"]) {
      await project.put("app/latin1.txt", edit);
      await project.ok("PUT", "/ports/5173", { dir: "app" });
      const link = await mint(room, project);
      await until(async () => (await link.openPage(), existsSync(link.grant)));
      const ask = (name, to) => get(link.root + name, { ...BROWSER, "sec-fetch-dest": to });
      const replies = [await ask("latin1.txt", "empty"), await ask("app.js", "script")];
      assert.deepEqual([replies.map(isGranted), replies[0].text], [[true, true], edit]);
    }
  });

  it("a rev of two files is not granted until it is in demand", async () => {
    const project = await serve(room.api, { "index.html": "", "a.js": "a" });
    const link = await mint(room, project);
    for (const name of ["", "a.js"]) await get(link.root + name);
    assert.equal(existsSync(link.grant), false);
    await untilGranted(`${link.root}a.js`);
  });

  it("pages, ranges and all that is doubtful stay with the program", async () => {
    const { root, asset } = await grant(room, await serve(room.api));
    for (const [url, headers, status] of [
      [`${root}index.html`, {}, 200],
      [root, {}, 200],
      [`${root}empty.txt`, {}, 200],
      [asset, { "sec-fetch-dest": "iframe" }, 200],
      [asset, { "sec-fetch-dest": "document" }, 302],
      [asset, { range: "bytes=0-9" }, 206],
      [asset, { "if-none-match": "*" }, 304],
      [`${root}app.js`, { "accept-encoding": "br;q=0, gzip;q=0" }, 200],
      [asset, { host: "127.0.0.1" }, 200],
    ]) {
      const reply = await get(url, headers);
      assert.deepEqual([reply.status, isGranted(reply)], [status, false], JSON.stringify(headers));
    }
    assert.equal((await send("POST", asset, { body: "x" })).status, 405);
    assert.equal((await send("OPTIONS", asset)).status, 204);
    assert.equal((await get(asset.replace(room.preview_origin, room.app_origin))).status, 404);
  });

  it("no spelling of a path reaches more than the rev serves", async () => {
    const { root, token, asset, name } = await grant(room, await serve(room.api));
    const copy = filesUnder(room.spool).at(0).slice(room.spool.length);
    for (const path of [
      ...[".env", "node_modules/skipped.js", "DOT.PNG", "dot.png/", "dot.png/x", "dot.pn"],
      ...["../outside.txt", "..%2foutside.txt", "%2e%2e/outside.txt", `../..${copy}`, "ot.png"],
      ...["dot.png%09image/png", "%0adot.png", "dot.png%00", "dot.png%", "dot%252epng", "/dot.png"],
    ]) {
      const reply = await get(root + path);
      assert.ok(reply.status >= 400 && !reply.text.includes("secret"), `${reply.status} ${path}`);
    }
    const swapped = token.replace(/[a-z]/, (letter) => letter.toUpperCase());
    for (const other of [swapped, `../${token.slice(3)}`, `${token}A`]) {
      assert.ok((await get(asset.replace(token, other))).status >= 400, other);
    }
    for (const route of ["/spool", "/.saferoom/spool", "", "/.."]) {
      assert.ok((await get(`${room.preview_origin}${route}${name}`)).status >= 400, route);
    }
  });
}

function endingTests(room) {
  const viewerOf = async (project, ttl) => {
    const viewer = await project.ok("POST", "/viewer-tokens", { role: "guest", ttl });
    return { id: viewer.id, project: new Project(room.api.as(viewer.token), project.name) };
  };
  const revoke = (project, route) => () => project.ok("DELETE", route);
  const endings = {
    async revoked(project) {
      const link = await grant(room, project);
      return [link, revoke(project, `/links/${link.id}`)];
    },
    async "cut off with its viewer token"(project) {
      const viewer = await viewerOf(project);
      return [await grant(room, viewer.project), revoke(project, `/viewer-tokens/${viewer.id}`)];
    },
    async "cut off with the key behind its viewer token"(project) {
      const key = await room.api.ok("POST", "/keys", { role: "agent", projects: [project.name] });
      const viewer = await viewerOf(new Project(room.api.as(key.key), project.name));
      return [await grant(room, viewer.project), revoke(room.api, `/keys/${key.id}`)];
    },
    "cut off with its file": async (project) => [
      await grant(room, project, { path: "app/dot.png" }),
      revoke(project, "/files/app/dot.png"),
    ],
    "cut off with its port": async (project) =>
      [await grant(room, project), revoke(project, "/ports/5173")],
    "cut off with its project": async (project) =>
      [await grant(room, project), revoke(project, "")],
  };

  for (const [how, prepare] of Object.entries(endings)) {
    it(`a granted link stops at once when it is ${how}`, async () => {
      const other = await grant(room, await serve(room.api));
      const [link, end] = await prepare(await serve(room.api));
      const { etag } = (await get(link.asset)).headers;
      await end();
      assert.equal((await get(link.asset)).status, 403);
      assert.equal((await get(link.asset, { "if-none-match": etag })).status, 403);
      assert.ok(isGranted(await get(other.asset)));
    });
  }

  it("a link that is revoked while it is being granted stays revoked", async () => {
    const project = await serve(room.api);
    for (let round = 0; round < 30; round++) {
      const link = await mint(room, project);
      const work = [link.openPage, revoke(project, `/links/${link.id}`), link.openPage];
      await Promise.all(work.slice(round % 2).map((start) => start()));
      assert.equal(existsSync(link.grant), false);
    }
  });

  it("a grant ends with its link's time, also when a renewal has shortened that", async () => {
    const project = await serve(room.api);
    const link = await grant(room, (await viewerOf(project)).project);
    const brief = await viewerOf(project, 3);
    const { handover } = link;
    const renewed = await brief.project.ok("POST", `/links/${link.id}/renew`, { handover });
    const end = Date.parse(renewed.expires_at);
    assert.ok(end < Date.parse(link.expires_at));
    // Steady demand has the link granted again, for as long as it may be.
    while (Date.now() <= end) await get(link.asset);
    assert.equal((await get(link.asset)).status, 403);
  });

  it("a revocation that cannot remove the grant fails, and can be repeated", async () => {
    const project = await serve(room.api);
    const link = await grant(room, project);
    await rm(link.grant);
    await mkdir(link.grant);
    assert.ok((await project.call("DELETE", `/links/${link.id}`)).status >= 500);
    assert.equal((await get(link.asset)).status, 200);
    await rm(link.grant, { recursive: true });
    await project.ok("DELETE", `/links/${link.id}`);
    await until(() => /remove a grant/.test(room.log()));
    assert.ok(!room.log().includes(link.token));
  });
}

function spoolTests(room) {
  it("a grant counts only within its time, boot and format, and only if whole", async () => {
    const project = await serve(room.api);
    const link = await grant(room, project);
    const text = await readFile(link.grant, "utf8");
    const [, , from, till] = text.split(" ", 4).map(Number);
    const withField = (at, value) => text.split(" ").fill(value, at, at + 1).join(" ");
    assert.ok(Math.abs(from - Date.now() / 1000) < 60 && till - from <= 31);
    // The link is gone, so nothing but the file can answer.
    await project.ok("DELETE", `/links/${link.id}`);
    for (const [grant, status] of [
      [withField(0, "2"), 403],
      [withField(1, "another-boot"), 403],
      [withField(2, till), 403],
      [withField(3, from), 403],
      [text.replace(link.token, "another-token"), 403],
      [text.slice(0, 400), 403],
      ["", 403],
      [text, 200],
    ]) {
      // A zero more makes the first line new, so that the server reads the rest again.
      await writeFile(link.grant, grant.replace(/ (\d+) /, " 0$1 "));
      await chmod(link.grant, 0o644);
      assert.equal((await get(link.asset)).status, status, grant.slice(0, 80));
    }
    await rm(link.grant);
  });

  it("a copy that is lost, or that the sweep may take, is left to the program", async () => {
    const link = await grant(room, await serve(room.api));
    for (const copy of filesUnder(room.spool)) await utimes(copy, 1, 1);
    await until(async () => !isGranted(await get(link.asset)));
    await untilGranted(link.asset);
    await rm(room.spool, { recursive: true });
    const reply = await get(link.asset);
    assert.deepEqual([reply.bytes, isGranted(reply)], [FILES["dot.png"], false]);
    await untilGranted(link.asset);
  });

  it("deleting a project leaves none of its names or bytes in the spool", async () => {
    const project = await serve(room.api, { ...FILES, "only-here.txt": "only-here" });
    await grant(room, project);
    assert.equal(filesHolding(room.spool, "only-here").length, 2);
    await project.ok("DELETE", "");
    assert.deepEqual(filesHolding(room.spool, "only-here"), []);
  });
}

// In a zone 14 hours ahead, a grant that went by local time would be far out.
const options = { settings: { grants: true }, env: { TZ: "Pacific/Kiritimati" } };

underEachServer("Granted assets", options, (room) => {
  replyTests(room);
  endingTests(room);
  spoolTests(room);
});

it("with grants off, the program sends every asset", async (t) => {
  const room = await startSaferoom({ server: servers.at(-1), settings: { grants: false } });
  t.after(room.stop);
  const link = await mint(room, await serve(room.api));
  await link.openPage();
  for (let i = 0; i < 20; i++) assert.equal(isGranted(await get(`${link.root}dot.png`)), false);
  assert.equal(existsSync(link.grant), false);
});
