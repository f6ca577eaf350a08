import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { inEachBrowser, takesTurn, WAYS } from "../../support/rig.js";
import { until } from "../../support/wait.js";
import { page } from "../cases/parts.js";
import { declarePageTests, TALL, texts } from "./page-tests.js";

/** Never yields until its link is revoked. */
const HANGS = `<script>
  console.log("before");
  try {
    const request = new XMLHttpRequest();
    for (; ; request.send()) request.open("GET", "/", false);
  } catch {
    console.log("after");
  }
</script>`;

inEachBrowser("the relay and its pages", (rig, browser, turn) => {
  async function show(files, options) {
    const tab = await rig.show("url", files, options);
    await tab.message("loaded");
    return tab;
  }

  for (const [index, way] of WAYS.entries()) {
    let count = 0;
    const isChosen = () => way === "url" || takesTurn(2, count++, index, turn);
    const test = (name, run) => isChosen() && it(name, run);
    describe(`by ${way}`, () => declarePageTests(rig, way, test));
  }

  describe("fitting", () => {
    const CORNER =
      '<input style="position: absolute; right: 0; bottom: 0; width: 80px; height: 80px"' +
      ` onclick="done('click')" onkeyup="done(value)">`;
    const stage = (width, height) =>
      `<div style="position: relative; flex: none; width: ${width}px; height: ${height}px">` +
      `${CORNER}</div>`;
    const CENTRED = "display: flex; justify-content: center; align-items: center; height: 100vh";

    /** Shows a page, and waits until the size of its viewport passes `isSettled`. */
    async function viewport(style, markup, isSettled) {
      const code = `await until(() => (${isSettled})(innerWidth, innerHeight)); return "settled";`;
      const files = { "index.html": page(`<body style="margin: 0; ${style}">${markup}`, code) };
      // Puppeteer's input does not reach another site's frame in Firefox.
      if (browser === "firefox") await rig.open((await rig.serve(files)).url);
      else await show(files);
      assert.equal(await rig.result(), "settled");
    }

    /** A browser sends input by the last frame that it drew, so the first tries may miss. */
    async function lands(act, expected) {
      const seen = () => rig.page.evaluate(() => window.results.splice(0).map(JSON.parse));
      await until(async () => (await act(), await seen()).includes(expected), { every: 100 });
    }

    it("scales a wide app down, and clicks, touches and keys land", async () => {
      await viewport("", stage(1600, 1200), (width) => width === 1600);
      await lands(() => rig.page.mouse.click(780, 580), "click");
      await rig.page.keyboard.type("k");
      await lands(async () => {}, "k");
      await lands(() => rig.page.touchscreen.tap(780, 580), "click");
    });

    it("scales a centred app that is clipped on every side", async () => {
      await viewport(`${CENTRED}; overflow: hidden`, stage(1000, 1200), (_, h) => h === 1200);
      await lands(() => rig.page.mouse.click(630, 580), "click");
    });

    it("scales a canvas that is only too tall, also one that comes late", async () => {
      const late = `<script>onload = () => setTimeout(() => document.body.innerHTML =
        '<canvas width=400 height=900 style="display: block"></canvas>', 100)</script>`;
      await viewport("", late, (_, height) => height === 900);
    });

    for (const [name, style, markup] of [
      ["an app that fits", "", stage(800, 600)],
      ["a long page", "", `${TALL}<canvas height="700"></canvas>`],
      ["a drawer that is off screen", "overflow-x: hidden", '<p style="translate: 100vw">x</p>'],
      ["a page that grows with its frame", "", '<p style="width: calc(100vw + 100px)">x</p>'],
    ]) {
      it(`leaves ${name} alone`, async () => {
        const stays = `(width) => (window.calm = width === 800 ? (window.calm ?? 0) + 1 : 0) > 30`;
        await viewport(style, markup, stays);
      });
    }
  });

  describe("the relay", () => {
    /** The app takes the runtime's port as `line`, as any app could. */
    const FORGER = `<script>
      const { postMessage } = MessagePort.prototype;
      MessagePort.prototype.postMessage = function (message) {
        if (message?.type === "entry") window.line = { send: postMessage.bind(this) };
        postMessage.call(this, message);
      };
      console.log("start");
    </script>`;

    it("gives true positions in a link to one file that is all on one line", async () => {
      const html = '<p>text</p><script>throw new Error("x")</script>';
      const tab = await rig.embed(await rig.link(html));
      const { source, line, column } = await tab.entry(/Error: x/);
      assert.deepEqual([source, line, column], ["page.html", 1, html.indexOf("new Error") + 1]);
    });

    it("logs that a file was skipped", async () => {
      const html = '<script src="node_modules/a/a.js"></script>';
      const tab = await show({ "index.html": html, "node_modules/a/a.js": "" });
      assert.deepEqual(await texts(tab), [(await tab.project.fetch("node_modules/a/a.js")).text]);
      assert.match((await texts(tab))[0], /skipped/);
    });

    it("stops one file that navigates away, in a tab of its own", async () => {
      await rig.open((await rig.link(page("", 'location.href = "/elsewhere";'))).url);
      const notice = await until(() => rig.page.evaluate(() => document.body.innerText));
      assert.match(notice, /tried to navigate away 3 times/);
    });

    it("gives one file the runtime, with IndexedDB, and nothing beside it", async () => {
      const code = `await when(indexedDB.open("db"), "success");
        $("a").click();
        return [location.hash, await fetch("page.html").catch(() => "refused")];`;
      await rig.embed(await rig.link(page('<a href="#x">go</a>', code)));
      assert.deepEqual(await rig.result(), ["#x", "refused"]);
    });

    it("takes the files from the device by sync, and the rest from the link", async () => {
      const code = `const read = async (name) => (await fetch(name)).text();
        return [await read("held.txt"), await read("other.txt")];`;
      const link = await rig.serve({ "index.html": "", "held.txt": "far", "other.txt": "far" });
      await rig.embed(link, { files: { "index.html": page("", code), "held.txt": "near" } });
      assert.deepEqual(await rig.result(), ["near", "far"]);
    });

    it("answers pings while it builds a page of many scripts", async () => {
      const scripts = Array.from({ length: 1500 }, (_, i) => [`${i}.js`, `// ${i}`]);
      const first = '<script>console.log("the first script")</script>';
      const tab = await rig.show("tab", { "index.html": first, ...Object.fromEntries(scripts) });
      await tab.page.evaluate(() => {
        const timer = setInterval(() => window.relay?.postMessage({ type: "ping", id: 1 }), 10);
        window.stopPings = () => clearInterval(timer);
      });
      await tab.message("loaded");
      await tab.page.evaluate(() => window.stopPings());
      const types = (await tab.messages()).filter((each) => !each.waiting).map(({ type }) => type);
      assert.equal(types[0], "pong");
    });

    it("passes on only well-formed entries, cut to size, and no forged state", async () => {
      const forged = [
        null,
        { type: "stopped" },
        { type: "ran", status: "ok" },
        { type: "pong", id: 7 },
        { type: "place", place: { page: "../x", route: "/", x: 0, y: 0 } },
        { type: "entry", entry: { level: "fatal", text: "x" } },
        { type: "entry", entry: { level: "log", text: {} } },
        { type: "entry", entry: { level: "log", text: "x".repeat(5000), line: -1, extra: 1 } },
      ];
      const script = `<script>${JSON.stringify(forged)}.forEach((m) => line.send(m));
        parent.postMessage({ type: "stopped" }, "*"); top.postMessage({ saferoom: "hello" }, "*",
        [new MessageChannel().port1])</script>`;
      const tab = await show({ "index.html": FORGER + script });
      const types = new Set((await tab.messages()).map(({ type }) => type));
      assert.deepEqual([...types].sort(), ["entries", "loaded", "place"]);
      assert.deepEqual((await tab.entries()).slice(1), [
        { level: "log", text: `${"x".repeat(999)}…` },
      ]);
      assert.ok((await tab.messages("place")).every(({ place }) => place.page === "index.html"));
    });

    it("thins a flood, and keeps the error that follows it", async () => {
      const flood = `<script>
        const log = (level, text) => line.send({ type: "entry", entry: { level, text } });
        for (let i = 0; i < 20000; i++) log("log", "line " + i);
        log("error", "first error");
      </script>`;
      const tab = await show({ "index.html": FORGER + flood });
      const all = await texts(tab);
      assert.ok(all.includes("first error"));
      assert.ok(all.some((text) => /entries were dropped/.test(text)));
      assert.ok((await tab.messages("entries")).every(({ entries }) => entries.length <= 200));
    });

    it("runs code once the page has loaded, between `running` and `ran`", async () => {
      const files = { "index.html": "<script>var n = 1</script>", "m.js": "export default 2" };
      const tab = await show(files, { code: 'import m from "./m.js"; console.log(n + m)' });
      await tab.message("ran");
      const messages = (await tab.messages()).filter(({ type }) => type !== "place");
      assert.deepEqual(
        messages.map(({ type, entries, status }) => entries?.[0].text ?? status ?? type),
        ["loaded", "running", "3", "ok"],
      );
    });

    it("does not pass a page that never ran for one without errors", async () => {
      const link = await rig.serve({ "index.html": "<p>" });
      const place = { page: "index.html", route: "/", x: 0, y: 0 };
      const tab = await rig.embed(link, { place });
      await tab.message("loaded");
      await link.project.ok("DELETE", `/links/${link.id}`);
      await (await tab.app()).evaluate(() => setTimeout(() => location.reload()));
      await tab.entry(/index.html did not load: its link has expired/);
    });

    // In Firefox the relay shares the app's process, and so hangs with it.
    if (browser !== "chromium") return;

    it("hears a page that hangs in its first script, and answers no ping for it", async () => {
      const link = await rig.serve({ "index.html": HANGS });
      const tab = await rig.embed(link);
      await tab.entry(/before/);
      await tab.send({ type: "ping", id: 1 });
      await link.project.ok("DELETE", `/links/${link.id}`);
      assert.deepEqual(await tab.message("pong"), { type: "pong", id: 1 });
      assert.deepEqual(await texts(tab), ["before", "after"]);
    });

    it("removes a page that hangs in a tab of its own", async () => {
      const link = await rig.serve({ "index.html": HANGS });
      await rig.open(link.url);
      const notice = await until(() => rig.page.$eval("p", (element) => element.textContent));
      await link.project.ok("DELETE", `/links/${link.id}`);
      assert.match(notice, /stopped responding/);
    });
  });
});
