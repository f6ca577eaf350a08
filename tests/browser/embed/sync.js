// delivery="sync": what travels, and what is refused.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";

import { app, HEADING, inEachBrowser } from "../../support/embed.js";
import { startProxy } from "../../support/proxy.js";
import { sha256 } from "../../support/suite.js";
import { until } from "../../support/wait.js";

const SYNC = { delivery: "sync" };
const CHUNK = 65536;
const FILES = { ...app("one"), "a.txt": "same", "b/é x.txt": "same", "empty.txt": "" };
const read = (path) => `fetch("${path}").then((reply) => reply.text())`;
const bytesOf = (path) => `fetch("${path}").then(async (reply) => [...(await reply.bytes())])`;
const NEW = "\ufeffnew\r\n\0é😀\u2028";

inEachBrowser("sync delivery", {}, (rig) => {
  /**
   * Gives `asked`, the content requests, `changes`, the replies about revs as they were passed on,
   * and `tamper`, hooks for both.
   */
  async function show(t) {
    const proxy = await startProxy(t, rig.saferoom);
    const [asked, revsAsked, changes] = [[], [], []];
    const tamper = {};
    proxy.rewrite = ({ url, sent, bytes }, response) => {
      if (url.endsWith("/content")) {
        asked.push(JSON.parse(sent).files);
        revsAsked.push(JSON.parse(sent).rev);
        if (tamper.content) return tamper.content(bytes, response);
      }
      if (!url.endsWith("/changes")) return response.end(bytes);
      changes.push(JSON.parse(bytes));
      tamper.changes?.(changes.at(-1));
      response.end(JSON.stringify(changes.at(-1)));
    };
    const shown = await rig.show(t, FILES, SYNC, { api: proxy.origin });
    return { ...shown, proxy, asked, revsAsked, changes, tamper };
  }

  const hashes = (asked) => asked.splice(0).map((parts) => parts.map((part) => part.sha256).sort());

  test("only content that the device lacks travels, also on a later visit", async (t) => {
    const { project, embedder, pane, proxy, asked, changes } = await show(t);
    assert.deepEqual(hashes(asked), [[FILES["index.html"], "same"].map(sha256).sort()]);
    assert.equal(await pane.inApp(read("b/é x.txt")), "same");

    await pane.reaches("ready", await project.write({ "a.txt": NEW, "moved.txt": "same" }));
    assert.deepEqual([asked, changes.at(-1).texts], [[], { [sha256(NEW)]: NEW }]);
    assert.deepEqual(await pane.inApp(bytesOf("a.txt")), [...Buffer.from(NEW)]);

    proxy.preflights.length = 0;
    await project.ok("DELETE", "/files/5173/moved.txt");
    await pane.reaches("ready", 3);
    assert.deepEqual([asked, changes.at(-1).removed], [[], ["moved.txt"]]);
    assert.match(await pane.inApp(read("moved.txt")), /^404/);
    assert.deepEqual(proxy.preflights, []);

    // One file is spoiled on disk, and that one alone is fetched again.
    const spoil = async (name, hash) => {
      const cache = await caches.open((await caches.keys()).find((key) => key.endsWith(name)));
      const keys = await cache.keys();
      if (keys.length < 4) return false;
      await cache.put(keys.find(({ url }) => url.includes(hash)), new Response("bad"));
      return true;
    };
    await until(() => embedder.page.evaluate(spoil, project.name, sha256(NEW)));
    await embedder.page.reload();
    const again = await embedder.mount(project, SYNC);
    await again.reaches("ready", 3);
    assert.deepEqual(hashes(asked), [[sha256(NEW)]]);
    assert.deepEqual(await again.inApp(bytesOf("a.txt")), [...Buffer.from(NEW)]);

    const other = rig.project();
    await other.serve(FILES);
    await (await embedder.mount(other, SYNC)).reaches("ready", 1);
    assert.equal(hashes(asked)[0].length, 2);
  });

  test("a broken transfer goes on from its last whole chunk", async (t) => {
    const { project, pane, asked, tamper } = await show(t);
    const big = randomBytes(3 * CHUNK).toString("hex");
    asked.length = 0;
    // The line is cut only once the browser has had time to read, and until it has read.
    tamper.content = (bytes, response) => {
      if (asked.at(-1)[0].offset) return response.end(bytes);
      response.write(bytes.subarray(0, 2.5 * CHUNK));
      setTimeout(() => response.destroy(), 300);
    };
    await pane.reaches("ready", await project.write({ "big.txt": big }));
    const [{ offset, length }] = asked.at(-1);
    assert.ok([CHUNK, 2 * CHUNK].includes(offset), `went on from ${offset}`);
    assert.equal(offset + length, big.length);
    assert.equal(await pane.inApp(read("big.txt")), big);
  });

  test("a bad file is asked for again, and one that stays bad never runs", async (t) => {
    const { project, pane, asked, revsAsked, tamper } = await show(t);
    const spoil = (bytes) => bytes.toString().replace("good", "evil");
    asked.length = 0;
    tamper.changes = (reply) => (reply.texts = JSON.parse(spoil(JSON.stringify(reply.texts))));
    tamper.content = (bytes, response) => response.end(asked.length > 1 ? bytes : spoil(bytes));
    const files = { ...app("two", 'console.log("good")'), "a.txt": "fine" };
    await pane.reaches("ready", await project.write(files));
    assert.deepEqual(hashes(asked), Array(2).fill([sha256(files["index.html"])]));

    const lies = [spoil, (bytes) => bytes.subarray(1), (bytes) => `${bytes}<script></script>`];
    for (const [index, lie] of lies.entries()) {
      tamper.content = (bytes, response) => response.end(lie(bytes));
      const rev = await project.write(app(`good ${index}`, 'console.log("good")'));
      await until(() => revsAsked.includes(rev));
      await pane.reaches("error", 2);
      assert.match(await pane.text(".banner"), /not shown.*(index\.html did not match|sent more)/);
      assert.equal(await pane.inApp(HEADING), "two");
    }
    assert.deepEqual((await project.logs()).map(({ text }) => text), ["good"]);

    tamper.content = undefined;
    await pane.press("Reload");
    await pane.reaches("ready", 5);
  });

  rig.slowTest("firefox", "a tampered manifest is refused before any fetch", async (t) => {
    const { project, pane, asked, tamper } = await show(t);
    const first = (change) => (manifest) => Object.assign(manifest.files[0], change);
    const cases = [
      ...["../a", "/a", "a//b", "a/./b", "a\\b", "a\nb", "", 7].map((path) => [
        first({ path }),
        `bad path, ${JSON.stringify(path)}`,
      ]),
      [first({ path: "index.html" }), 'lists "index.html" twice'],
      [first({ sha256: "../x" }), "bad hash"],
      [first({ size: -1 }), "bad size"],
      [({ files }) => (files.at(-1).size = 3 << 20), "over the limits"],
      [({ files }) => files.shift(), "does not add up"],
      [(manifest) => delete manifest.limits, "over the limits"],
      [({ files }) => (files.at(-1).path = "other.html"), "lacks the entry"],
      [(manifest) => (manifest.entry = "a.txt"), "another rev"],
      [(manifest) => (manifest.files = null), "no list"],
    ];
    asked.length = 0;
    // After this fault the device asks for whole manifests, which are what the cases change.
    tamper.changes = (manifest) => manifest.rev--;
    await project.write(app("two"));
    await pane.reaches("error", 1);
    for (const [change, fault] of cases) {
      tamper.changes = change;
      await pane.evaluate((element) => element.reload());
      await until(async () => (await pane.text(".banner")).includes(fault), { what: fault });
    }
    assert.deepEqual(asked, []);
    assert.equal(await pane.inApp(HEADING), "one");
  });

  rig.slowTest("chromium", "a page with no SHA-256, as on plain http, is told why", async (t) => {
    const project = rig.project();
    await project.serve(FILES);
    const embedder = await rig.open(t);
    await embedder.page.evaluate(() => delete Crypto.prototype.subtle);
    const pane = await embedder.mount(project, SYNC);
    await until(async () => /over https/.test(await pane.text(".notice")));
    assert.equal(await pane.evaluate((element) => element.state), "error");
  });

  rig.slowTest("chromium", "the cache is bounded, and keeps what is in use", async (t) => {
    const { project, embedder, pane } = await rig.show(t, FILES, SYNC);
    const filler = 2 << 20;
    await embedder.page.evaluate(
      async (name, size) => {
        const own = await caches.open(name);
        for (let i = 0; i < 20; i++) {
          await own.put(`https://content.invalid/${i}/${size}`, new Response());
        }
        for (let i = 0; i < 10; i++) await caches.open(`saferoom other-${i}`);
        await caches.open("the embedder's");
      },
      `saferoom ${embedder.api}/api/v1/projects/${project.name}`,
      filler,
    );
    await pane.reaches("ready", await project.write({ "a.txt": "new" }));
    const survey = async (project) => {
      const names = await caches.keys();
      const own = await caches.open(names.find((name) => name.endsWith(project)));
      return { names, kept: (await own.keys()).map(({ url }) => url) };
    };
    await until(async () => {
      const { names, kept } = await embedder.page.evaluate(survey, project.name);
      assert.deepEqual([names.length, names.includes("the embedder's")], [9, true]);
      assert.equal(kept.filter((url) => url.endsWith(`/${filler}`)).length, 15);
      return kept.some((url) => url.includes(sha256("same")));
    });
  });
});
