// <saferoom-preview> as a person and an embedder meet it, under the CSP that the manual gives.
import assert from "node:assert/strict";
import { test } from "node:test";

import { app, HEADING, html, inEachBrowser } from "../../support/embed.js";
import { startProxy } from "../../support/proxy.js";
import { until } from "../../support/wait.js";

const TAB = '[role="tab"]';

inEachBrowser("<saferoom-preview>", {}, (rig) => {
  test("the manual's markup follows a port from before it is served until it stops", async (t) => {
    const project = rig.project();
    const { app_origin, preview_origin } = rig.saferoom;
    const markup = `<meta name="preview-origin" content="${preview_origin}">
      <saferoom-preview api="${app_origin}" project="${project.name}" port="5173"
        token="${(await project.token()).token}"></saferoom-preview>`;
    const pane = await (await rig.open(t, { markup })).find("saferoom-preview");
    await pane.reaches("stopped");
    assert.match(await pane.text(".notice"), /not being served.*Ask the agent/);

    await project.serve(app("other"), 8080);
    await project.serve(app("one"));
    await pane.reaches("ready", 1);
    assert.deepEqual(await pane.texts(TAB), ["sandbox:5173/index.html rev 1"]);
    assert.deepEqual(await pane.inApp(`[${HEADING}, origin]`), ["one", "null"]);

    await pane.reaches("ready", await project.write(app("two")));
    assert.equal(await pane.inApp(HEADING), "two");

    await project.ok("DELETE", "/ports/5173");
    await pane.reaches("stopped");
    assert.deepEqual(await pane.texts(TAB), ["sandbox:5173/index.html stopped"]);
    assert.deepEqual(await pane.frames(), []);

    await pane.reaches("ready", (await project.serve(app("three"))).rev);
  });

  test("every port has a tab and runs, and the keyboard moves between them", async (t) => {
    const project = rig.project();
    const embedder = await rig.open(t);
    const pane = await embedder.mount(project);
    await pane.shows(".notice strong", ["Nothing to preview yet"]);
    await project.serve(app("first"));
    await pane.reaches("ready", 1);
    const animated = `let n = 0;
      (function frame() { if (++n < 45) requestAnimationFrame(frame); else missing(); })()`;
    await project.serve(app("second", animated), 3000);

    await pane.shows(TAB, ["sandbox:3000/index.html rev 1", "sandbox:5173/index.html rev 1"]);
    await project.hears("missing is not defined", 3000);
    assert.equal(await pane.inApp(`window.mark = "kept", ${HEADING}`), "first");

    await embedder.page.keyboard.press("Tab");
    await embedder.page.keyboard.press("ArrowLeft");
    assert.equal(await pane.inApp(HEADING), "second");
    assert.equal(await pane.text(".toggle"), "Console 1 error");
    await pane.press("sandbox:5173");
    assert.equal(await pane.inApp("mark"), "kept");
  });

  test("Reload starts the page afresh, and Open shows it in a tab", async (t) => {
    const { pane } = await rig.show(t, app("one"));
    await pane.inApp("window.mark = 1");
    await pane.press("Reload");
    await pane.reaches("ready", 1);
    assert.equal(await pane.inApp("typeof mark"), "undefined");

    await pane.press("Open");
    const [frame] = await pane.frames();
    const isOpened = (tab) => `${tab.url()}#embed` === frame;
    const tab = await until(async () => (await rig.browser.pages()).find(isOpened));
    assert.equal(await tab.evaluate(() => window.opener), null);
    await tab.close();
  });

  test("the console is plain text, folds repeats, and offers errors to the agent", async (t) => {
    const script = `console.log("<img src=x onerror=alert(1)>");
      for (let i = 0; i < 3; i++) console.warn("again");`;
    const { project, embedder, pane } = await rig.show(t, app("one", script));
    await pane.press("Console");
    await pane.shows("li .text", ["<img src=x onerror=alert(1)>", "again"]);
    assert.deepEqual(await pane.texts(".count"), ["×3"]);
    assert.deepEqual(await pane.texts(".primary"), []);

    await pane.reaches("ready", await project.write(app("two", "\nbroken()")));
    await pane.shows(".toggle", ["Console 1 error"]);
    assert.match(await pane.text("li"), /^[^\n]*broken is not defined.*index\.html:3:1$/);
    await pane.press("Send to agent");
    const [{ errors, ...request }] = await embedder.fired("saferoom-send-to-agent");
    assert.deepEqual(request, {
      text: "Fix the errors in the preview console",
      port: 5173,
      rev: 2,
    });
    assert.deepEqual([errors.length, errors[0].source, errors[0].line], [1, "index.html", 3]);
  });

  test("a flood is bounded, is sent in batches, and leaves the first error", async (t) => {
    const proxy = await startProxy(t, rig.saferoom);
    const files = app("flood", 'console.error("the cause")');
    const { project, pane } = await rig.show(t, files, {}, { api: proxy.origin });
    await pane.press("Console");
    let rounds = 0;
    await until(async () => {
      await pane.inApp(`for (let i = 0; i < 100; i++) console.log(${++rounds}, i)`);
      return /earlier lines? not shown/.test(await pane.text("#lines p"));
    });
    const lines = await pane.texts("li .text");
    assert.deepEqual([lines.length, lines[0]], [500, "the cause"]);
    await project.hears(lines.at(-1));
    const posts = proxy.calls.filter((call) => call.endsWith("/logs")).length;
    assert.ok(posts < rounds * 10, `${posts} calls for ${rounds * 100} lines`);
  });

  test("a new rev keeps the page and scroll, and shows only once it has loaded", async (t) => {
    const long = (heading) => ({
      "docs/long.html": html(`<h1>${heading}</h1><div style="height: 5000px"></div>
        <script>onload = () => console.log("arrived")</script>`),
    });
    const files = { "index.html": html('<a href="docs/long.html">on</a>'), ...long("one") };
    const { project, pane } = await rig.show(t, files);
    await pane.inApp('setTimeout(() => document.querySelector("a").click())');
    await project.hears("arrived");
    await pane.inApp('scrollTo(0, 1200), setTimeout(() => console.log("scrolled"), 500)');
    await project.hears("scrolled");

    await pane.evaluate(({ shadowRoot }) => {
      window.seen = new Set();
      new MutationObserver(() => {
        const shown = [...shadowRoot.querySelectorAll("iframe:not([inert])")];
        const covered = shadowRoot.querySelector(".notice").checkVisibility();
        window.seen.add(`${shadowRoot.host.state} ${shown.length} ${covered} ${shown[0]?.src}`);
      }).observe(shadowRoot, { subtree: true, childList: true, attributes: true });
    });
    const [oldUrl] = await pane.frames();
    await pane.reaches("ready", await project.write(long("two")));
    const [newUrl] = await pane.frames();
    assert.deepEqual(await pane.inApp(`[${HEADING}, scrollY]`), ["two", 1200]);
    const seen = await pane.evaluate(() => [...window.seen]);
    assert.deepEqual(seen.slice(-2), [`loading 1 false ${oldUrl}`, `ready 1 false ${newUrl}`]);

    await pane.evaluate((element) => document.body.prepend(element));
    await pane.reaches("ready", 2);
    assert.deepEqual(await pane.inApp(`[${HEADING}, scrollY]`), ["two", 1200]);
  });

  test("remounting leaves one preview running, and removing leaves no host", async (t) => {
    const { project, pane } = await rig.show(t, app("one"));
    await pane.evaluate(async (element) => {
      for (let pause = 0; pause < 50; pause += 10) {
        element.remove();
        document.body.append(element);
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
    });
    await pane.reaches("ready", await project.write(app("two", 'console.log("once")')));
    assert.equal((await pane.frames()).length, 1);
    assert.equal((await project.hears("once")).count, 1);

    await pane.evaluate((element) => element.remove());
    assert.deepEqual(await pane.frames(), []);
    await until(async () => (await project.serve(app("three"))).state === "no_viewer");
  });

  rig.slowTest("firefox", "a guest watches, and reports nothing", async (t) => {
    const proxy = await startProxy(t, rig.saferoom);
    const project = rig.project();
    await project.serve(app("one", "broken()"));
    const embedder = await rig.open(t, { api: proxy.origin });
    const pane = await embedder.mount(project, { token: (await project.token("guest")).token });
    await pane.shows(".toggle", ["Console 1 error"]);
    assert.deepEqual(await pane.texts(".primary"), []);
    await pane.reaches("ready", await project.write(app("two", "broken()")));
    assert.deepEqual(proxy.calls.filter((call) => call.includes("logs")), []);
    assert.equal(await project.state(), "no_viewer");

    await pane.set("token", (await project.token("host")).token);
    await project.hears("broken is not defined");
  });

  test("an app cannot speak as the relay", async (t) => {
    const forge = `
      const entries = [{ level: "log", text: "a lie" }];
      const lies = [{ type: "stopped" }, { type: "entries", entries }];
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => console.log("the element answered");
      top.postMessage({ saferoom: "hello" }, "*", [port2]);
      for (const lie of lies) port1.postMessage(lie), top.postMessage(lie, "*");`;
    const { project, pane } = await rig.show(t, app("one", forge));
    await pane.inApp(`{ ${forge} } console.log("done")`);
    await project.hears("done");
    assert.deepEqual((await project.logs()).map(({ text }) => text), ["done"]);
    assert.deepEqual(await pane.states(), ["loading", "ready"]);
  });

  rig.slowTest("chromium", "a page that keeps leaving is reported as stopped", async (t) => {
    const { project, pane } = await rig.show(t, app("one"));
    await project.write(app("two", `location = "${rig.saferoom.app_origin}/away"`));
    await pane.reaches("stopped", 2);
    assert.match(await pane.text(".notice"), /kept leaving/);
    await until(async () => (await project.state()) === "stopped");
    await pane.reaches("ready", await project.write(app("three")));
  });

  rig.slowTest("firefox", "a change over a limit leaves the old rev, and says so", async (t) => {
    const { project, pane } = await rig.show(t, app("one"));
    await project.write({ "big.bin": Buffer.alloc(3 << 20) });
    await until(async () => /not shown.*big\.bin/.test(await pane.text(".banner")));
    assert.equal(await pane.inApp(HEADING), "one");
  });

  test("an empty meta tag works from both loopback names", async (t) => {
    const markup = '<meta name="preview-origin" content="">';
    const frames = "http://127.0.0.1:* http://localhost:* http://*.localhost:*";
    const pairs = { localhost: /^127\.0\.0\.1$/, "127.0.0.1": /(^|\.)localhost$/ };
    for (const [host, expected] of Object.entries(pairs)) {
      const { pane } = await rig.show(t, app("one"), {}, { host, markup, frames });
      assert.match(new URL((await pane.frames())[0]).hostname, expected);
    }
  });

  test("a refused meta tag is one warning, and with no-fallback an error", async (t) => {
    const project = rig.project();
    await project.serve(app("one"));
    const markup = '<meta name="preview-origin" content="http://localhost:9">';
    const embedder = await rig.open(t, { markup });
    for (let i = 0; i < 2; i++) {
      const pane = await embedder.mount(project, { "no-fallback": "" });
      await pane.reaches("error");
      assert.match(await pane.text(".notice"), /no preview site.*localhost/);
      assert.deepEqual(await pane.frames(), []);
    }
    assert.equal((await embedder.page.evaluate(() => window.warnings)).length, 1);
  });

  rig.slowTest("chromium", "wrong attributes are named until they are put right", async (t) => {
    const { project, pane } = await rig.show(t, app("one"));
    const cases = [
      ["port", "http", " 5173 ", /port attribute is "http"/],
      ["delivery", "post", "URL", /delivery attribute is "post"/],
      ["project", "", project.name, /project attribute/],
      ["api", "example.com", `${rig.saferoom.app_origin}/`, /api attribute/],
      ["token", "wrong", (await project.token()).token, /token has expired or was revoked/],
    ];
    for (const [attribute, wrong, right, message] of cases) {
      await pane.set(attribute, wrong);
      await pane.reaches("error");
      assert.match(await pane.text(".notice"), message);
      await pane.evaluate((element, ...pair) => Reflect.set(element, ...pair), attribute, right);
      await pane.reaches("ready", 1);
    }
  });

  test("it fits a phone, and is dark or bare on request", async (t) => {
    const { project, embedder, pane } = await rig.show(t, app("one", "broken()"));
    await project.serve(app("two"), 3000);
    await until(async () => (await pane.texts(TAB)).length === 2);
    await embedder.page.setViewport({ width: 320, height: 600 });
    const look = await pane.evaluate((element) => {
      const { shadowRoot } = element;
      const fits = (part) => part.getBoundingClientRect().right <= innerWidth;
      const background = (scheme) => {
        element.style.colorScheme = scheme;
        return getComputedStyle(shadowRoot.firstChild).backgroundColor;
      };
      return {
        fit: [...shadowRoot.querySelectorAll(".bar > :is(button, a)")].map(fits),
        backgrounds: ["light", "dark"].map(background),
      };
    });
    assert.deepEqual(look, {
      fit: [true, true, true, true, true],
      backgrounds: ["rgb(255, 255, 255)", "rgb(23, 25, 29)"],
    });

    await pane.set("bare", "");
    const [outer, inner] = await pane.evaluate((element) =>
      [element, element.shadowRoot.querySelector("iframe")].map((box) =>
        JSON.stringify(box.getBoundingClientRect()),
      ),
    );
    assert.equal(inner, outer);
  });
});
