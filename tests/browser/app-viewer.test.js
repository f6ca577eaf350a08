// Signing in, the viewer and Run, in every browser.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";

import { HOSTILE, Person } from "../support/app.js";
import { browsers, launchBrowser } from "../support/browsers.js";
import { listen, send } from "../support/http.js";
import { servers, startSaferoom } from "../support/saferoom.js";
import { Project } from "../support/suite.js";
import { until } from "../support/wait.js";

const VIEW = /\/view\//;
const RUNNING = /^http:\/\/127\.0\.0\.1.*\/c\//;
const PIXEL = Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64");

/** Half a second of silence. */
function wave() {
  const head =
    "52494646c40f000057415645666d74201000000001000100401f0000401f00000100080064617461a00f0000";
  return Buffer.concat([Buffer.from(head, "hex"), Buffer.alloc(4000, 128)]);
}

/** Files that call `at` if they are taken for documents. */
function callers(at) {
  const html =
    `<img src="${at}/image"><link rel="stylesheet" href="${at}/style">` +
    `<iframe src="${at}/frame"></iframe><script>fetch("${at}/script")</script>`;
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30">' +
    `<image href="${at}/svg-image" width="9" height="9"/>` +
    `<script>fetch("${at}/svg-script")</script>` +
    `<foreignObject><link xmlns="http://www.w3.org/1999/xhtml" rel="preconnect" href="${at}"/>` +
    "</foreignObject></svg>";
  return { html, svg, markdown: `# Hello\n\n![a](${at}/picture) [follow](${at}/link)\n\n${html}` };
}

for (const [index, name] of browsers.entries()) {
  const server = servers[(index + 1) % servers.length];
  describe(`the viewer, in ${name} under ${server}`, () => {
    let room, browser, person, page, project;

    before(async () => {
      [room, browser] = await Promise.all([startSaferoom({ server }), launchBrowser(name)]);
      person = await Person.arrive(browser, room.app_origin);
      page = person.page;
      project = new Project(room.api);
    });
    after(() => Promise.all([browser?.close(), room?.stop()]));
    afterEach(() => person.assertUnharmed());

    async function show(path, content) {
      await room.api.write(project.name, { [path]: content });
      await person.open(`/library/${project.name}/files/${encodeURIComponent(path)}`);
    }

    test("a link waits for a press, works once, and leaves no secret in the address", async () => {
      const link = room.login_url.replace("&now", "");
      await person.open(link);
      assert.equal(page.url(), `${room.app_origin}/login`);
      assert.equal(await page.evaluate(async () => (await fetch("/api/v1/session")).status), 401);
      await person.press("Sign in");
      await person.sees("Library", "h1");
      assert.equal(await page.evaluate(() => document.cookie), "");

      await Promise.all([page.waitForNavigation(), person.press("Sign out")]);
      await person.find("[name=key]");
      await person.open(link);
      await person.press("Sign in");
      await person.sees("has been used", "[role=alert]");
    });

    test("a pasted key signs in, and the page that was asked for follows", async () => {
      await person.open("/errors");
      await person.type("[name=key]", ` ${room.api_key} \n`);
      await person.sees("No errors yet");
    });

    test("nothing in a viewed file runs or calls out", async (t) => {
      const heard = new Set();
      const listener = await listen((request, response) => {
        const file = { "/a.html": ["text/html", html], "/a.svg": ["image/svg+xml", svg] }[
          request.url
        ];
        heard.add(request.url.slice(1));
        response.writeHead(200, { "content-type": file?.[0] ?? "text/plain" }).end(file?.[1]);
      });
      t.after(listener.close);
      const at = `http://127.0.0.1:${listener.port}`;
      const { html, svg, markdown } = callers(at);
      let connections = 0;
      listener.server.on("connection", () => connections++);

      await show("a.html", html);
      await person.frameWith(html, VIEW);
      await show("a.md", markdown);
      const rendered = await person.frameWith(`follow (${at}/link)`, VIEW);
      assert.deepEqual(
        await rendered.$$eval("main :is(h1, a, img, script)", (all) => all.map((e) => e.outerHTML)),
        ["<h1>Hello</h1>"],
      );
      await show("a.svg", svg);
      const drawn = await person.frameWith("", /view\/a\.svg/);
      await until(async () => (await drawn.$eval("img", (image) => image.naturalWidth)) === 40);
      await show("a.png", html);
      await person.sees("cannot read it as image");
      // In a tab of its own, a view has only its own headers to keep it.
      for (const path of ["a.html", "a.md", "a.svg", "a.png"]) {
        await page.goto(`${room.app_origin}/api/v1${project.route}/view/${path}`);
        assert.equal(await page.evaluate(() => document.querySelector("iframe, svg")), null);
      }
      assert.equal(connections, 0);

      const controls = {
        "a.html": ["image", "style", "frame", "script"],
        "a.svg": ["svg-image", "svg-script"],
      };
      for (const [path, calls] of Object.entries(controls)) {
        await page.goto(`${at}/${path}`);
        await until(() => calls.every((call) => heard.has(call)));
      }
    });

    test("a table, a picture and a sound are shown, under any name", async () => {
      await show(`${HOSTILE} 100% #1?.csv`, `a,b\n1,a${HOSTILE}`);
      await person.sees(HOSTILE, "h1");
      assert.ok(await (await person.frameWith(HOSTILE, VIEW)).$("table"));
      await person.press("Source");
      await person.frameWith("a,b", /as=source/);

      await show("dot.gif", PIXEL);
      await until(() => page.$eval(".media img", (image) => image.naturalWidth === 1));
      await show("quiet.wav", wave());
      await until(() => page.$eval("audio", (audio) => audio.duration === 0.5));
    });

    test("HTML runs only between Run and Stop, and each run has a fresh link", async () => {
      const links = async () => (await project.ok("GET", "/links")).links;
      const onlyLink = (but) =>
        until(async () => {
          const all = await links();
          return all.length === 1 && all[0].id !== but?.id && all[0];
        });
      await show("sum.html", "<body><script>document.body.append(`${origin} ${6 * 7}`)</script>");
      await person.frameWith("6 * 7", VIEW);
      assert.deepEqual(await links(), []);

      await person.press("Run");
      await person.frameWith("null 42", RUNNING);
      const first = await onlyLink();
      await person.press("Restart");
      const second = await onlyLink(first);
      assert.equal(await page.$eval("iframe", (frame) => frame.src), second.url);
      await person.frameWith("null 42", RUNNING);
      assert.notEqual((await send("GET", first.url)).status, 200);

      await person.press("Open in a tab");
      const tab = await until(async () =>
        (await browser.pages()).find((each) => each.url().startsWith(room.preview_origin)),
      );
      assert.equal(await tab.evaluate(() => opener), null);
      const ownUrl = tab.url();
      await tab.close();
      await page.bringToFront();

      await person.press("Stop");
      await person.frameWith("6 * 7", VIEW);
      assert.equal((await onlyLink(second)).url, ownUrl);
    });
  });
}
