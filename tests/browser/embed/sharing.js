// Previews beyond the preview site: in the tab, on a second screen, by link and as a download.
import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { app, HEADING, inEachBrowser } from "../../support/embed.js";
import { listen, send } from "../../support/http.js";
import { startProxy } from "../../support/proxy.js";
import { until } from "../../support/wait.js";

const REFUSED = '<meta name="preview-origin" content="ftp://example.test">';
const FELL_BACK = "the isolated preview host did not answer; running the preview in this tab";
const frameTitle = (pane) => pane.evaluate((e) => e.shadowRoot.querySelector("iframe").title);

inEachBrowser("previews on every device", {}, (rig) => {
  test("with no preview site it runs in the tab, says so, and refuses run_js", async (t) => {
    const options = { markup: REFUSED, allowsTab: true };
    const { project, pane } = await rig.show(t, app("one"), {}, options);
    assert.match((await pane.frames())[0], /^blob:/);
    assert.equal(await pane.text(".venue"), "In this tab");
    assert.match(await frameTitle(pane), /runs in this tab/);
    assert.deepEqual(await pane.inApp(`[${HEADING}, origin]`), ["one", "null"]);
    assert.match(await pane.inApp("top.document.title"), /SecurityError/);

    const served = await project.serve(app("two", "\nbroken()"), 5173, { wait_ms: 25_000 });
    assert.deepEqual([served.state, served.errors[0].line], ["ready", 3]);
    const run = await project.call("POST", "/run-js", { code: "1" });
    assert.equal(run.status, 409);
  });

  test("a CSP that blocks the tab is named", async (t) => {
    const project = rig.project();
    await project.serve(app("one"));
    const embedder = await rig.open(t, { markup: REFUSED });
    const pane = await embedder.mount(project);
    await pane.shows(".notice strong", ["This page's Content Security Policy blocks the preview"]);
    await pane.evaluate((element) => element.remove());
    assert.deepEqual([...new Set(await embedder.takeFaults())], ["frame-src"]);
  });

  rig.slowTest("chromium", "with the site down it falls back, until Reload", async (t) => {
    const proxy = await startProxy(t, rig.saferoom);
    const down = await listen((request) => request.socket.destroy());
    t.after(down.close);
    proxy.rewrite = ({ url, bytes }, response) => {
      const to = url.endsWith("/links") ? `http://127.0.0.1:${down.port}` : "$&";
      response.end(bytes.toString().replaceAll(rig.saferoom.preview_origin, to));
    };
    const options = { api: proxy.origin, allowsTab: true, frames: "http://127.0.0.1:*" };
    const { project, pane } = await rig.show(t, app("one"), {}, options);
    assert.match((await pane.frames())[0], /^blob:/);
    await project.hears(FELL_BACK);
    assert.match(proxy.calls.filter((call) => call.includes("/events")).at(-1), /in_tab=1/);

    proxy.rewrite = undefined;
    await pane.press("Reload");
    await until(async () => /separate site, in a process of its own/.test(await frameTitle(pane)));
    await pane.reaches("ready", 1);
    assert.equal((await project.ok("POST", "/run-js", { code: "1" })).status, "ok");
  });

  rig.slowTest("firefox", "two hosts count as one, and a guest follows along", async (t) => {
    const proxy = await startProxy(t, rig.saferoom);
    const { project, embedder, pane } = await rig.show(t, app("one"), {}, { api: proxy.origin });
    const second = await embedder.mount(project, { delivery: "sync" });
    const { token } = await project.token("guest");
    const guest = await embedder.mount(project, { token, delivery: "sync" });
    for (const other of [second, guest]) await other.reaches("ready", 1);

    const rev = await project.write(app("two", 'console.log("once")'));
    for (const each of [pane, second, guest]) await each.reaches("ready", rev);
    await guest.inApp('console.error("only the guest")');
    await pane.inApp('console.error("first")');
    await second.inApp('console.error("second")');
    await Promise.all([project.hears("first"), project.hears("second")]);
    const heard = (await project.logs()).map(({ text, count }) => `${text} ${count}`);
    assert.deepEqual(heard.sort(), ["first 1", "once 1", "second 1"]);

    assert.equal((await project.ok("POST", "/run-js", { code: "1" })).status, "ok");
    await project.serve(app("other"), 8080);
    await project.ok("DELETE", "/ports/5173");
    await guest.shows(".state", ["stopped", "rev 1"]);
    assert.equal(await guest.inApp(HEADING), "other");
    assert.equal(proxy.calls.filter((call) => call.endsWith("/result")).length, 1);
  });

  test("a shared link is pinned to its rev, outlives the token, and can be revoked", async (t) => {
    const project = rig.project();
    const [first, second] = [await project.token("host", 100), await project.token("host", 7200)];
    await project.serve({ ...app("one"), "v.txt": "1" });
    const pane = await (await rig.open(t)).mount(project, { token: first.token });
    await pane.reaches("ready", 1);
    await pane.press("Share");
    await pane.press("Create link");
    const url = await until(() => pane.evaluate((e) => e.shadowRoot.querySelector("input").value));
    assert.notEqual(`${url}#embed`, (await pane.frames())[0]);
    const fetchShared = () => send("GET", url.replace("/r/", "/c/").replace("index.html", "v.txt"));

    await pane.set("token", second.token);
    const lifeOf = async () => {
      const { links } = await project.ok("GET", "/links");
      return Date.parse(links.find((link) => link.url === url).expires_at) - Date.now();
    };
    await until(async () => (await lifeOf()) > 3_000_000);
    assert.ok((await lifeOf()) < 3_700_000);
    await project.ok("DELETE", `/viewer-tokens/${first.id}`);
    await pane.reaches("ready", await project.write({ "v.txt": "2" }));
    assert.equal((await fetchShared()).text, "1");

    await pane.press("Revoke");
    await pane.shows(".share:not(:has(.link)) strong", ["Share rev 2"]);
    assert.equal((await fetchShared()).status, 403);
  });

  test("the download runs from disk, in a sandbox, and holds no credential", async (t) => {
    const project = rig.project();
    const { token } = await project.token();
    const tell = 'top.postMessage([origin, await (await fetch("v.txt")).text()], "*")';
    const script = `onmessage = async ({ data }) => data === "tell" && ${tell}`;
    await project.serve({ ...app("one", script), "v.txt": "packed" });
    const embedder = await rig.open(t);
    const pane = await embedder.mount(project, { token });
    await pane.reaches("ready", 1);
    await embedder.page.evaluate(() => {
      const blobs = new Map();
      const create = URL.createObjectURL;
      URL.createObjectURL = (blob) => [...blobs.set(create(blob), blob).keys()].at(-1);
      HTMLAnchorElement.prototype.click = async function () {
        window.saved = { name: this.download, text: await blobs.get(this.href).text() };
      };
    });
    await pane.press("Share");
    await pane.press("Download");
    const { name, text } = await until(() => embedder.page.evaluate(() => window.saved));
    assert.equal(name, `${project.name}-5173-rev-1.html`);
    const [, , link] = new URL((await pane.frames())[0]).pathname.split("/");
    assert.deepEqual([token, link].filter((secret) => text.includes(secret)), []);

    const folder = await mkdtemp(path.join(tmpdir(), "saferoom-test-"));
    t.after(() => rm(folder, { recursive: true }));
    await writeFile(path.join(folder, name), text);
    await project.ok("DELETE", "");
    const page = await rig.browser.newPage();
    t.after(() => page.close());
    await page.goto(pathToFileURL(path.join(folder, name)).href);
    const ask = () => {
      onmessage = ({ data }) => Array.isArray(data) && (window.told = data);
      frames[0].postMessage("tell", "*");
      return window.told;
    };
    assert.deepEqual(await until(() => page.evaluate(ask)), ["null", "packed"]);
  });
});
