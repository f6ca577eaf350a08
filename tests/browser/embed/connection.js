// What keeps a preview running and current: tokens, links and the events call.
import assert from "node:assert/strict";
import { test } from "node:test";

import { app, HEADING, inEachBrowser, Rig, startSite } from "../../support/embed.js";
import { startProxy } from "../../support/proxy.js";
import { until } from "../../support/wait.js";

const EXPIRING = "saferoom-token-expiring";
const LAZY = { ...app("one"), "late.txt": "still here" };
const FETCH_LATE = 'fetch("late.txt").then((reply) => reply.text())';

const linksOf = async (project) => (await project.ok("GET", "/links")).links;

inEachBrowser("a preview's connection", {}, (rig) => {
  test("a token is renewed on request, and the page runs on after the old one ends", async (t) => {
    const project = rig.project();
    const [first, second] = [await project.token("host", 100), await project.token("host", 900)];
    await project.serve(LAZY);
    const embedder = await rig.open(t);
    const pane = await embedder.mount(project, { token: first.token });
    await pane.reaches("ready", 1);
    await pane.inApp('window.mark = "kept"');
    assert.deepEqual(await embedder.fired(EXPIRING), []);
    assert.ok(!(await pane.frames())[0].includes(first.token));

    await embedder.skip(60);
    await until(async () => (await embedder.fired(EXPIRING)).length);
    await pane.set("token", second.token);
    await until(async () => (await linksOf(project))[0].expires_at > first.expires_at);
    await project.ok("DELETE", `/viewer-tokens/${first.id}`);

    assert.equal(await pane.inApp(FETCH_LATE), "still here");
    assert.equal(await pane.inApp('console.log("heard"), mark'), "kept");
    await project.hears("heard");
    assert.deepEqual(await pane.states(), ["loading", "ready"]);
    await pane.reaches("ready", await project.write(app("two")));
    assert.deepEqual(await embedder.fired(EXPIRING), [{ expires_at: first.expires_at }]);
  });

  rig.slowTest("chromium", "an ended token takes it down, until there is another", async (t) => {
    const project = rig.project();
    const { id, token } = await project.token();
    await project.serve(app("one"));
    const embedder = await rig.open(t);
    const pane = await embedder.mount(project, { token });
    await pane.reaches("ready", 1);

    await project.ok("DELETE", `/viewer-tokens/${id}`);
    await project.write(app("two"));
    await pane.reaches("error");
    assert.deepEqual(await pane.frames(), []);
    assert.equal((await embedder.fired(EXPIRING)).length, 1);

    await pane.set("token", (await project.token()).token);
    await pane.reaches("ready", 2);
  });

  rig.slowTest("firefox", "the link is renewed, and replaced if it has gone", async (t) => {
    const { project, embedder, pane } = await rig.show(t, LAZY);
    const [link] = await linksOf(project);
    const [url] = await pane.frames();
    await embedder.skip(200);
    await until(async () => (await linksOf(project))[0].expires_at > link.expires_at);
    assert.deepEqual(await pane.frames(), [url]);

    await project.ok("DELETE", `/links/${link.id}`);
    await until(async () => (await embedder.skip(200), !(await pane.frames()).includes(url)), {
      every: 1000,
    });
    await pane.reaches("ready", 1);
    assert.equal(await pane.inApp(FETCH_LATE), "still here");
  });

  rig.slowTest("chromium", "a link at its longest life is replaced in time", async (t) => {
    const site = await startSite({ server: "lighttpd", settings: { "links.max_ttl": "300 s" } });
    const { embedder, pane } = await new Rig(site, rig.browser).show(t, LAZY);
    t.after(site.stop);
    const [url] = await pane.frames();
    await embedder.skip(299);
    await until(async () => !(await pane.frames()).includes(url));
    await pane.reaches("ready", 1);
    assert.equal(await pane.inApp(FETCH_LATE), "still here");
  });

  test("without the network the page stays, and then nothing is lost", async (t) => {
    const proxy = await startProxy(t, rig.saferoom);
    const { project, embedder, pane } = await rig.show(t, app("one"), {}, { api: proxy.origin });
    proxy.intercept = (request) => request.socket.destroy();
    proxy.cut();
    await pane.shows(".banner", ["Reconnecting… This preview may be out of date."]);
    assert.equal(await pane.inApp(`console.log("while away"), ${HEADING}`), "one");
    await project.serve(app("new port"), 3000);

    proxy.intercept = undefined;
    await embedder.page.evaluate(() => dispatchEvent(new Event("online")));
    await project.hears("while away");
    await until(async () => (await project.state(3000)) === "ready");
    assert.equal(await pane.text(".banner"), "");
  });

  rig.slowTest("firefox", "on waking, an unanswered call is made again", async (t) => {
    const proxy = await startProxy(t, rig.saferoom);
    const { project, embedder, pane } = await rig.show(t, app("one"), {}, { api: proxy.origin });
    await new Promise((swallowed) => {
      proxy.intercept = ({ url }) => url.includes("/events") && (swallowed(), true);
      proxy.cut();
    });
    proxy.intercept = undefined;
    const rev = await project.write(app("two"));
    await embedder.skip(60);
    await pane.reaches("ready", rev);
  });

  rig.slowTest("firefox", "the last of many revs is shown, though the API is busy", async (t) => {
    const proxy = await startProxy(t, rig.saferoom);
    const { project, pane } = await rig.show(t, app("one"), {}, { api: proxy.origin });
    let refusals = 0;
    proxy.intercept = ({ url }, response) =>
      url.endsWith("/links") && ++refusals <= 3 && response.writeHead(503).end();
    let rev;
    for (let i = 1; i <= 8; i++) ({ rev } = await project.serve(app(`take ${i}`)));
    await pane.reaches("ready", rev);
    assert.equal(await pane.inApp(HEADING), "take 8");
    assert.equal((await pane.frames()).length, 1);
    assert.ok(refusals > 3);
  });

  rig.slowTest("chromium", "over the console's rate, the newest rev is heard first", async (t) => {
    const proxy = await startProxy(t, rig.saferoom);
    const { project, pane } = await rig.show(t, app("one"), {}, { api: proxy.origin });
    await until(async () => (await project.state()) === "ready");
    let refusals = 0;
    proxy.intercept = ({ url }, response) =>
      url.endsWith("/logs") && ++refusals && response.writeHead(429).end();
    await pane.inApp(`for (let i = 0; i < 500; i++) console[i % 100 === 7 ? "error" : "log"](i)`);
    await pane.reaches("ready", await project.write(app("two", 'console.log("newest")')));
    const before = refusals;
    await until(() => refusals > before);

    proxy.intercept = undefined;
    await until(async () => (await project.state()) === "ready");
    assert.deepEqual((await project.logs()).map(({ text }) => text), ["7", "newest"]);
  });

  rig.slowTest("chromium", "more elements than connections all keep up", async (t) => {
    const proxy = await startProxy(t, rig.saferoom);
    let held = 0;
    let mostHeld = 0;
    proxy.intercept = ({ url }, response) => {
      if (!/wait_ms=[1-9]/.test(url)) return;
      mostHeld = Math.max(mostHeld, ++held);
      response.on("close", () => held--);
    };
    const project = rig.project();
    const embedder = await rig.open(t, { api: proxy.origin });
    const panes = [];
    for (let i = 0; i < 7; i++) panes.push(await embedder.mount(project));
    for (const pane of panes) await pane.reaches("stopped");
    await project.serve(app("one"));
    for (const pane of panes) await pane.reaches("ready", 1);
    assert.ok(mostHeld < 6, `${mostHeld} calls were held at once`);
  });

  test("a CSP that blocks the preview site is named", async (t) => {
    const project = rig.project();
    await project.serve(app("one"));
    const embedder = await rig.open(t, { frames: "'none'" });
    const pane = await embedder.mount(project, { "no-fallback": "" });
    await until(async () => /did not load.*frame-src/.test(await pane.text(".notice")));
    await pane.evaluate((element) => element.remove());
    assert.deepEqual([...new Set(await embedder.takeFaults())], ["frame-src"]);
  });
});
