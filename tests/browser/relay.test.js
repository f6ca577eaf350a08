import assert from "node:assert/strict";
import { describe, it } from "node:test";

import { inEachBrowser } from "../support/rig.js";
import { until } from "../support/wait.js";
import { page, PNG, TOOLS } from "./cases/parts.js";

const texts = async (tab) => (await tab.entries()).map(({ text }) => text);
const absent = (path) => `404 ${path} (referenced but not in the project)`;
const TALL = '<div style="height: 5000px"></div>';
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

inEachBrowser((rig, browser) => {
  async function show(files, options) {
    const link = await rig.serve(files);
    const tab = await rig.embed(link, options);
    await tab.message("loaded");
    return Object.assign(tab, { project: link.project });
  }

  describe("positions", () => {
    /** Each `new Error` in the files reports its stack, and console calls their own place. */
    async function places(files) {
      const entries = await (await show(files)).entries();
      return entries.map(({ text, source, line, column }) => [text, source, line, column]);
    }

    it("are those that the browser gives for the same page on a plain server", async () => {
      const note = (name) =>
        `<script>{const e=new Error("${name}");all.push(e.stack);Promise.reject(e)}</script>`;
      const html =
        `\uFEFF<!doctype html><script>${TOOLS}all=[]</script>${note("a")}<p title="é😀">` +
        `<img src="/a.png">${note("b")}\r\n<img src=/a.png srcset="/a.png 2x">${note("c")}\n` +
        `<img src="/a.png"><script>\n history.pushState(0, "", "/far/away")</script>${note("d")}` +
        "<script>done(all)</script>";
      const files = { "index.html": html, "a.png": PNG };
      await rig.openPlain(files);
      const expected = (await rig.result()).map((stack) => /:(\d+):(\d+)/.exec(stack.slice(-12)));
      const found = await places(files);
      assert.deepEqual(
        found.map(([text, ...place]) => [text.split("at ").at(-1), ...place]),
        expected.map(([at, line, column]) => [`index.html${at}`, "index.html", +line, +column]),
      );
    });

    it("are true in a link to one file that is all on one line", async () => {
      const html = '<p>text</p><script>throw new Error("x")</script>';
      const tab = await rig.embed(await rig.link(html));
      const { source, line, column } = await tab.entry(/Error: x/);
      assert.deepEqual([source, line, column], ["page.html", 1, html.indexOf("new Error") + 1]);
    });

    it("name the files of scripts, modules and workers", async () => {
      const tab = await show({
        "index.html": `<script src="/a b.js"></script><script type="module" src="m.js?v=1"></script>
          <script>new Worker("w.js"); new Worker("mw.js", { type: "module" })</script>`,
        "a b.js": "\n  throw new Error('classic')",
        "m.js": "\n\n   throw new Error('module')",
        "w.js": "\n\n\n    throw new Error('worker')",
        "mw.js": "\n\n\n\n     throw new Error('imported')",
      });
      const found = [];
      for (const pattern of [/classic/, /: module/, /: worker/, /imported/]) {
        const { source, line } = await tab.entry(pattern);
        found.push(`${source}:${line}`);
      }
      assert.deepEqual(found, ["a b.js:2", "m.js:3", "w.js:4", "mw.js:5"]);
    });
  });

  describe("a missing file", () => {
    it("is logged once, before `loaded`, whatever asked for it", async () => {
      const tab = await show({
        "index.html": `<link rel="stylesheet" href="/a.css"><link rel="stylesheet" href="no.css">
          <img src="img.png"><img src="/img.png?again"><script src="classic.js"></script>
          <script type="module" src="main.js"></script><p>x</p><h1>x</h1>
          <script>new Image().src = "loose.png"</script>`,
        "a.css": '@import "b.css"; p { background: url(/css.png) }',
        "b.css": "h1 { background: url(deep.png) } /* url(comment.png) */",
        "main.js": 'import "./lib/module.js";',
      });
      const names = "classic.js css.png deep.png img.png lib/module.js loose.png no.css".split(" ");
      assert.deepEqual((await texts(tab)).sort(), names.map(absent));
    });

    it("is logged when code asks for it later", async () => {
      const code = `fetch("/fetch.json"); import("./late.js").catch(() => {});
        const request = new XMLHttpRequest(); request.open("GET", "xhr.txt"); request.send();
        new Audio("beep.mp3"); new FontFace("F", "url(font.woff)").load().catch(() => {});
        new Worker("worker.js").onerror = (event) => event.preventDefault(); new Worker("w.js");
        $("p").style.background = "url(/style.png)";`;
      const tab = await show({ "index.html": page("<p>x", code), "w.js": 'fetch("inner.json")' });
      const names = "beep.mp3 fetch.json font.woff inner.json late.js style.png worker.js xhr.txt"
        .split(" ");
      for (const name of names) await tab.entry(new RegExp(`404 ${name}`));
      assert.deepEqual((await texts(tab)).sort(), names.map(absent));
    });

    it("is told from one that was skipped", async () => {
      const html = '<script src="node_modules/a/a.js"></script>';
      const tab = await show({ "index.html": html, "node_modules/a/a.js": "" });
      assert.deepEqual(await texts(tab), [(await tab.project.fetch("node_modules/a/a.js")).text]);
      assert.match((await texts(tab))[0], /skipped/);
    });

    it("is logged when a link leads to it", async () => {
      const tab = await show({ "index.html": page('<a href="/gone.html">', '$("a").click();') });
      assert.equal((await tab.entry(/404/)).text, absent("gone.html"));
    });
  });

  describe("an app that needs a build", () => {
    for (const [name, files, pattern] of [
      ["loads .tsx", { "main.js": 'import "./App.tsx"', "App.tsx": "<p/>" }, /^App.tsx must be/],
      ["imports a package", { "main.js": 'import "react"' }, /^"react" is a package name/],
    ]) {
      it(`is told so, as serve tells it, if it ${name}`, async () => {
        const html = '<script type="module" src="/main.js"></script>';
        const link = await rig.serve({ "index.html": html, ...files });
        const { text: served } = await link.project.serve();
        const { text } = await (await rig.embed(link)).entry(pattern);
        assert.match(text, /Build the project and serve .* dist/);
        assert.ok(served.includes(text), served);
      });
    }
  });

  describe("a new rev", () => {
    async function nextRev(tab, files, isThere) {
      const { place } = await until(async () =>
        (await tab.messages("place")).reverse().find((message) => isThere(message.place)),
      );
      await tab.project.write(files);
      await tab.project.serve();
      return rig.embed(await tab.project.link(), { place });
    }

    it("keeps the page, its route and its scroll position", async () => {
      const tab = await show({
        "index.html": page('<a href="docs/a.html">', '$("a").click();'),
        "docs/a.html": page(TALL, 'history.pushState(0, "", "/users/3?a#b"); scrollTo(0, 900);'),
      });
      const code = `await until(() => scrollY);
        return [location.href.replace(location.origin, ""), scrollY, $("img").naturalWidth];`;
      const files = { "docs/a.html": page(`${TALL}<img src="a.png">`, code), "docs/a.png": PNG };
      await nextRev(tab, files, ({ y }) => y === 900);
      assert.deepEqual(await rig.result(), ["/users/3?a#b", 900, 1]);
    });

    it("keeps the scroll position of a pane whose content comes late", async () => {
      const pane = '<main style="height: 200px; overflow: auto"></main>';
      const fill = `await fetch("index.html"); $("main").innerHTML = '${TALL}';`;
      const tab = await show({ "index.html": page(pane, `${fill} $("main").scrollTop = 700;`) });
      const code = `${fill} await until(() => $("main").scrollTop); return $("main").scrollTop;`;
      await nextRev(tab, { "index.html": page(pane, code) }, (place) => place.pane?.y === 700);
      assert.equal(await rig.result(), 700);
    });

    it("falls back to the entry if the page is gone", async () => {
      const place = { page: "gone.html", route: "/gone.html", x: 0, y: 50 };
      await show({ "index.html": page(TALL, "return [location.pathname, scrollY];") }, { place });
      assert.deepEqual(await rig.result(), ["/", 0]);
    });
  });

  describe("a page that navigates away", () => {
    const ways = {
      "by code": (url) => page("", `location.href = "${url}";`),
      "before it has loaded": (url) => `<script>location.replace("${url}")</script>`,
      "by a refresh tag": (url) => `<meta http-equiv="refresh" content="0; url=${url}">`,
      "to a blank page": () => page("", 'location.href = "about:blank";'),
    };
    for (const [name, html] of Object.entries(ways)) {
      it(`${name} is put back, and stopped after 3 tries`, async () => {
        const index = `<script>console.log("ran")</script>${html(`${rig.cdn.origin}/away`)}`;
        const tab = await rig.embed(await rig.serve({ "index.html": index }));
        await tab.message("stopped");
        const said = (await texts(tab)).map((text) => /ran|put back|stopped/.exec(text)[0]);
        assert.deepEqual(said.sort(), ["put back", "put back", "ran", "ran", "ran", "stopped"]);
        assert.ok(!rig.cdn.requests.includes("/away"));
      });
    }

    it("is stopped in a tab of its own too, and for a link to one file", async () => {
      await rig.open((await rig.link(ways["by code"]("/elsewhere"))).url);
      const notice = await until(() => rig.page.evaluate(() => document.body.innerText));
      assert.match(notice, /tried to navigate away 3 times/);
    });

    it("by a link stays as it is, and the console says why", async () => {
      const link = `<a href="${rig.cdn.origin}/away">go</a>`;
      const tab = await show({ "index.html": page(link, '$("a").click();') });
      await tab.entry(/\/away was not followed/);
      await tab.send({ type: "ping", id: 1 });
      assert.deepEqual(await tab.message("pong"), { type: "pong", id: 1 });
      assert.equal((await tab.messages("loaded")).length, 1);
    });

    it("to a file that is not a page has not left", async () => {
      const html = page('<a href="notes.txt">go</a>', '$("a").click();');
      const tab = await show({ "index.html": html, "notes.txt": "notes" });
      await tab.message("loaded", 2);
      assert.deepEqual(await texts(tab), []);
    });

    it("to itself without delay is stopped", async () => {
      const html = '<meta http-equiv="refresh" content="0">';
      const tab = await rig.embed(await rig.serve({ "index.html": html }));
      await tab.message("stopped");
      assert.match((await texts(tab)).join(), /^The page keeps reloading/);
    });
  });

  describe("fitting", () => {
    const CORNER =
      '<input style="position: absolute; right: 0; bottom: 0; width: 80px; height: 80px"' +
      ` onclick="done('click')" onkeyup="done(value)">`;
    const stage = (width, height) =>
      `<div style="position: relative; flex: none; width: ${width}px; height: ${height}px">` +
      `${CORNER}</div>`;
    const CENTRED = "display: flex; justify-content: center; align-items: center; height: 100vh";

    /** Shows a page, and gives the size of its viewport once that has the expected width. */
    async function viewport(style, markup, isSettled) {
      const code = `await until(() => (${isSettled})(innerWidth, innerHeight)); return "settled";`;
      await show({ "index.html": page(`<body style="margin: 0; ${style}">${markup}`, code) });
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
