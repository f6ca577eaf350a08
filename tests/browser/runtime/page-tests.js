/** What the relay and the runtime must do for a page, however it is delivered. */
import assert from "node:assert/strict";
import { describe } from "node:test";

import { until } from "../../support/wait.js";
import { page, PNG, TOOLS } from "../cases/parts.js";

export const texts = async (tab) => (await tab.entries()).map(({ text }) => text);
export const TALL = '<div style="height: 5000px"></div>';

const absent = (path) => `404 ${path} (referenced but not in the project)`;

export function declarePageTests(rig, way, it) {
  async function show(files, options) {
    const tab = await rig.show(way, files, options);
    await tab.message("loaded");
    return tab;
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
        `\uFEFF<!doctype html><script>${TOOLS}all=[]</script>${note("a")}<p title="é">` +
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
    it("is logged once, whatever asked for it", async () => {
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
      for (const name of names) await tab.entry(new RegExp(`404 ${name}`));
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
        const { project } = await rig.serve({ "index.html": html, ...files });
        const { text: served } = await project.serve();
        const { text } = await (await show({ "index.html": html, ...files })).entry(pattern);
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
      await rig.show(way, { "index.html": "", ...files }, { place });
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
        const index = `<script src="${rig.cdn.origin}/ran.js"></script>`;
        Object.assign(rig.cdn, { files: { "ran.js": "" }, requests: [] });
        const leaves = html(`${rig.cdn.origin}/away`);
        const tab = await rig.show(way, { "index.html": index + leaves });
        await tab.message("stopped");
        const said = (await texts(tab)).map((text) => /put back|stopped/.exec(text)?.[0]);
        assert.deepEqual(said, ["put back", "put back", "stopped"]);
        assert.deepEqual(rig.cdn.requests, ["/ran.js", "/ran.js", "/ran.js"]);
      });
    }

    it("by a link stays as it is, and the console says why", async () => {
      const link = `<a href="${rig.cdn.origin}/away">go</a>`;
      const tab = await show({ "index.html": page(link, '$("a").click();') });
      await tab.entry(/\/away was not followed/);
      await tab.send({ type: "ping", id: 1 });
      assert.deepEqual(await tab.message("pong"), { type: "pong", id: 1 });
      assert.equal((await tab.messages("loaded")).length, 1);
    });

    it("to a file that is not a page has not left", async () => {
      const files = { "index.html": '<a href="notes.txt">go</a>', "notes.txt": "notes" };
      const tab = await show(files, { code: "document.links[0].click()" });
      await tab.message("loaded", 2);
      assert.deepEqual(await texts(tab), []);
    });

    it("to itself without delay is stopped", async () => {
      const html = '<meta http-equiv="refresh" content="0">';
      const tab = await rig.show(way, { "index.html": html });
      await tab.message("stopped");
      assert.match((await texts(tab)).join(), /^The page keeps reloading/);
    });
  });
}
