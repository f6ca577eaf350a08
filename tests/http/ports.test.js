import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { rm } from "node:fs/promises";
import { after, before, describe, test } from "node:test";

import { send } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { makeFolder, servers, startSaferoom } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const many = (count, folder, size = 1) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`${folder}/${i}`, "x".repeat(size)]));

const beside = (link, path) => send("GET", new URL(path, link.content_url).href);

for (const server of servers) {
  describe(`ports and revs under ${server}`, () => {
    let saferoom;
    const open = (files) => openProject(saferoom.api, files);

    before(async () => (saferoom = await startSaferoom({ server })));
    after(() => saferoom.stop());

    test("serve puts a folder on a port, 5173 unless told, and each makes a rev", async () => {
      const project = await open({ "app/index.html": "<p>", "app/a.js": "12", "notes.txt": "no" });
      const first = await project.ok("POST", "/ports", { dir: "app" });
      assert.deepEqual([first.port, first.rev, first.files, first.bytes], [5173, 1, 2, 5]);
      assert.equal((await project.serve({ dir: "./app/" })).rev, 2);
      assert.deepEqual(await project.served(), ["a.js", "index.html"]);
      const { ports } = await project.ok("GET", "/ports");
      assert.deepEqual(
        ports.map(({ port, rev, dir, entry }) => [port, rev, dir, entry]),
        [[5173, 2, "app", "index.html"]],
      );
    });

    test("a mistaken serve says what would work", async () => {
      const project = await open({ "dist/index.html": "<p>", "one/game.html": "<p>" });
      const refusal = async (body, port = 5173) =>
        (await project.call("PUT", `/ports/${port}`, body)).json;
      assert.match((await refusal({})).detail, /no index\.html.*dist\/index\.html/);
      assert.match((await refusal({ dir: "one/game.html" })).detail, /dir "one" and entry "game/);
      assert.equal((await refusal({ dir: "one", entry: "x.html" })).code, "entry_not_found");
      assert.equal((await refusal({ dir: "../x" })).code, "invalid_path");
      for (const port of [0, 65536, "http"]) assert.equal((await refusal({}, port)).status, 400);
      assert.equal((await project.serve({ dir: "one" })).entry, "game.html");
    });

    test("a project serves only so many ports at once", async () => {
      const project = await open({ "index.html": "<p>" });
      for (let port = 1; port <= 16; port++) await project.ok("PUT", `/ports/${port}`);
      assert.equal((await project.call("PUT", "/ports/17")).json.code, "too_many_ports");
      assert.equal((await project.ok("PUT", "/ports/16")).rev, 2);
    });

    test("a write under the folder names the rev that will show it, others none", async () => {
      const project = await open({ "app/index.html": "<p>" });
      await project.serve({ dir: "app" });
      for (const path of ["apple.txt", "app/node_modules/x.js", "app/.env"]) {
        assert.deepEqual((await project.put(path, "1")).previews, []);
      }
      assert.deepEqual((await project.put("app/index.html", "<p>")).previews, []);
      const written = await project.put("app/a.txt", "1");
      assert.deepEqual(written.previews, [{ port: 5173, rev: 2 }]);
      await project.published(2);
      assert.ok(Date.now() >= Date.parse(written.written_at) + 250);
      assert.deepEqual(await project.served(), ["a.txt", "index.html"]);
    });

    test("close writes share a rev, steady ones still publish, and no rev changes", async () => {
      const project = await open({ "index.html": "<p>", "n.txt": "0" });
      await project.serve();
      const writes = [];
      const links = new Map();
      const writeAndLook = async () => {
        const { previews, written_at } = await project.put("n.txt", `${writes.length + 1}`);
        writes.push({ rev: previews[0].rev, at: Date.parse(written_at) });
        const link = await project.link();
        if (!links.has(link.rev)) links.set(link.rev, link);
        return link.rev >= 2;
      };
      await until(writeAndLook, { every: 10 });
      await writeAndLook();
      writes.reduce((previous, write) => {
        const opened = writes.find(({ rev }) => rev === previous.rev).at;
        const pending = write.at < Math.min(previous.at + 250, opened + 2000);
        assert.equal(write.rev, previous.rev + (pending ? 0 : 1));
        return write;
      });
      for (const [rev, link] of links) {
        const last = writes.findLastIndex((write) => write.rev === rev) + 1;
        assert.equal((await beside(link, "n.txt")).text, `${last}`);
      }
    });

    test("a batch makes one rev, and a linked rev keeps a file that was deleted", async () => {
      const project = await open({ "index.html": "<p>", "old.txt": "old" });
      await project.serve();
      const link = await project.link();
      const batch = await project.write({ "index.html": "<b>", "new.txt": "" }, { prune: true });
      assert.deepEqual(batch.previews, [{ port: 5173, rev: 2 }]);
      await project.published(2);
      assert.deepEqual(await project.served(), ["index.html", "new.txt"]);
      assert.equal((await beside(link, "old.txt")).text, "old");
      assert.equal((await beside(link, "new.txt")).status, 404);
    });

    test("a deleted file is erased once no rev holds it", async () => {
      const project = await open({ "index.html": "<p>", "big.txt": "x".repeat(1000) });
      await project.serve();
      await project.ok("DELETE", "/files/big.txt");
      await project.published(2);
      assert.equal((await project.ok("GET", "")).bytes, 3);
    });

    test("tool folders are skipped unless included or served as the root", async () => {
      const folders = [".git", "node_modules", "dist", "build", "target", "venv", "a/__pycache__"];
      const project = await open({
        "index.html": "<p>",
        "node_modules/three/build/three.js": "",
        ...Object.fromEntries(folders.map((folder) => [`${folder}/index.html`, "<p>"])),
      });
      await project.serve();
      assert.deepEqual(await project.served(), ["index.html"]);
      const skipped = await project.fetch("dist/index.html");
      assert.equal(skipped.status, 404);
      assert.match(skipped.text, /404 dist\/index\.html \(skipped: .*include: \["dist"\]/);

      await project.serve({ include: ["dist/", "node_modules/three", ".well-known"] });
      await project.published((await project.put(".well-known/x", "")).previews[0].rev);
      assert.deepEqual(await project.served(), [
        ".well-known/x",
        "dist/index.html",
        "index.html",
        "node_modules/three/build/three.js",
      ]);
      assert.equal((await project.serve({ dir: "dist" })).files, 1);
    });

    test("private keys and .env files are never served, whatever they are called", async () => {
      const { privateKey, publicKey } = generateKeyPairSync("ed25519");
      const pem = privateKey.export({ type: "pkcs8", format: "pem" });
      const secrets = {
        ".env": "A=1",
        "api/.ENV.local": "A=1",
        "prod.env": "A=1",
        ".env~": "A=1",
        "api/.npmrc.bak": "A=1",
        id_rsa: "k",
        "notes.txt": pem.replaceAll("\n", "\r\n"),
        "account.json": JSON.stringify({ private_key: pem }),
      };
      const harmless = {
        "environment.js": "",
        "index.html": "<p>",
        "jose.js": 'if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) parse(pem);',
        "public.pem": publicKey.export({ type: "spki", format: "pem" }),
      };
      const project = await open({ ...secrets, ...harmless });
      await project.serve({ include: [".env", "api"] });
      assert.deepEqual(await project.served(), Object.keys(harmless));
      for (const path of Object.keys(secrets)) {
        assert.match((await project.fetch(path)).text, /^404 .*never served/);
        assert.equal((await project.call("POST", "/links", { path })).json.code, "never_served");
      }
    });

    test("over a limit, serve names the file or the count and the remedy", async () => {
      const cases = [
        [many(400, "img"), "port_too_many_files", /401 files \(400 are in img\/\).*takes 400\. /],
        [many(1, "v", 2 ** 21 + 1), "port_file_too_large", /^v\/0 is .*up to 2 MiB\. Shrink/],
        [many(5, "v", 2 ** 21), "port_too_large", /10 MiB .*v\/0.*takes 8 MiB\. Serve a smaller/],
      ];
      for (const [files, code, detail] of cases) {
        const project = await open({ "ok/index.html": "<p>", ...files });
        await project.serve({ dir: "ok" });
        const reply = await project.call("PUT", "/ports/5173", { entry: "ok/index.html" });
        assert.deepEqual([reply.status, reply.json.code], [413, code]);
        assert.match(reply.json.detail, detail);
        assert.equal((await project.ok("GET", "/ports/5173")).dir, "ok");
      }
    });

    test("a write past a limit is kept, the old rev stays up, and the fix publishes", async () => {
      const project = await open({ "index.html": "<p>", ...many(399, "img") });
      assert.equal((await project.serve()).files, 400);
      assert.match((await project.put("one", "")).previews[0].error, /401 files.*Rev 1 stays up/);
      assert.match((await project.put("img/1", "new")).previews[0].error, /401 files/);
      assert.match((await project.logs()).text, /latest write is not served: .*401 files/);
      assert.equal((await project.fetch("img/1")).text, "x");

      await project.ok("DELETE", "/files/img/0");
      const { files, error } = await project.published(2);
      assert.deepEqual([files, error], [400, null]);
      assert.equal((await project.fetch("img/1")).text, "new");

      await project.ok("DELETE", "/files/index.html");
      assert.match((await project.ok("GET", "/ports/5173")).error, /index\.html is gone/);
    });

    test("source maps are served, and count against no limit", async () => {
      const project = await open({ "index.html": "<p>", "a.js.map": " ".repeat(9 * 2 ** 20) });
      const { files, bytes } = await project.serve();
      assert.deepEqual([files, bytes], [1, 3]);
      assert.equal((await project.fetch("a.js.map")).bytes.length, 9 * 2 ** 20);
    });

    test("a name is found however its accents were typed", async () => {
      const project = await open({ "index.html": "<p>", "cafe\u0301 100%.txt": "yes" });
      await project.serve();
      for (const form of ["NFC", "NFD"]) {
        const path = encodeURIComponent("café 100%.txt".normalize(form));
        assert.equal((await project.fetch(path)).text, "yes");
      }
    });

    test("a link cannot leave its folder", async () => {
      const project = await open({ "app/index.html": "<p>", "own.txt": "private" });
      await project.serve({ dir: "app" });
      for (const path of ["own.txt", "../own.txt", "%2e%2e%2fown.txt", "/own.txt"]) {
        assert.equal((await project.fetch(path)).status, 404, path);
      }
    });

    test("stop ends the port's links, and a later write makes no rev", async () => {
      const project = await open({ "index.html": "<p>" });
      await project.serve();
      const link = await project.link();
      await project.ok("DELETE", "/ports/5173");
      assert.equal((await send("GET", link.content_url)).status, 403);
      assert.equal((await project.ok("GET", "/ports/5173")).state, "stopped");
      assert.deepEqual((await project.ok("GET", "/ports")).ports, []);
      assert.deepEqual((await project.put("index.html", "<b>")).previews, []);
      const refusal = await project.call("POST", "/links", { port: 5173 });
      assert.equal(refusal.json.code, "port_not_found");
    });
  });
}

test("counters survive a stop and a restart, and a linked rev outlasts the history", async () => {
  const data = await makeFolder();
  const settings = { "limits.project_versions": 1 };
  let saferoom = await startSaferoom({ data, settings });
  try {
    let project = await openProject(saferoom.api, { "index.html": "<p>", "n.txt": "first" });
    await project.serve();
    await project.report({ rev: 1, entries: [{ level: "log", text: "before" }] });
    const link = await project.link();
    await project.published((await project.put("n.txt", "second")).previews[0].rev);
    for (const text of ["a", "b", "c"]) await project.put("n.txt", text);
    assert.equal((await beside(link, "n.txt")).text, "first");
    const { rev } = (await project.put("n.txt", "d")).previews[0];
    await project.ok("DELETE", "/ports/5173");
    await saferoom.stop();

    saferoom = await startSaferoom({ data, settings });
    project = project.via(saferoom.api);
    assert.equal((await project.serve()).rev, rev + 1);
    await project.report({ rev: rev + 1, entries: [{ level: "log", text: "after" }] });
    const lines = (await project.logs()).entries.map(({ seq, text }) => `${seq} ${text}`);
    assert.deepEqual(lines, ["1 before", "2 after"]);
  } finally {
    await saferoom.stop();
    await rm(data, { recursive: true });
  }
});
