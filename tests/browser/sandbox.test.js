/** The boundary, as the browsers enforce it. docs/security.md states what is proved here. */
import assert from "node:assert/strict";
import { randomBytes, randomUUID } from "node:crypto";
import { readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";

import { browsers, launchBrowser } from "../support/browsers.js";
import { listen } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { leaks, openEar, plant, probeImage, probePage, reaches } from "../support/probes.js";
import { makeFolder, servers, startSaferoom, top } from "../support/saferoom.js";
import { until } from "../support/wait.js";

/** Browsers that grant all that a person could, so that only the sandbox refuses. */
const GRANTING = {
  chromium: {
    args: [
      "--use-fake-device-for-media-stream",
      "--use-fake-ui-for-media-stream",
      "--disable-popup-blocking",
    ],
  },
  firefox: {
    prefs: {
      "media.navigator.streams.fake": true,
      "media.navigator.permission.disabled": true,
      "dom.disable_open_during_load": false,
      // The stock value. Puppeteer's profile turns off connecting ahead of need.
      "network.http.speculative-parallel-limit": 20,
    },
  },
};

const [first, last] = [servers.at(0), servers.at(-1)];

/**
 * Between them, they cover each policy framed and in a tab, and each server and its spool. One with
 * a `home` runs only in that browser, unless SAFEROOM_ALL is set.
 */
const CASES = [
  { way: "strict", framed: true, server: first, large: true },
  { way: "strict", framed: false, server: last },
  { way: "url", framed: true, server: last, large: true },
  { way: "url", framed: false, server: first },
  { way: "sync", framed: true, server: first, home: "chromium" },
  { way: "tab", framed: true, server: last },
  { way: "tab", framed: true, server: last, guarded: true, home: "chromium" },
  { way: "download", framed: false, server: last, home: "chromium" },
];

/** Too large to go through FastCGI even when compressed, so the web server sends it. */
const BALLAST = `<!-- ${randomBytes(50_000).toString("base64")} -->`;

const ears = [];
const saferooms = {};
let site, stranger, downloads;

/** A page that comes from no server has only the headers of the page that embeds it. */
const lacksHeader = ({ way, guarded }) => (way === "tab" && !guarded) || way === "download";
const isFussy = ({ leaves, alone }) => leaves || alone;
const labels = (attempts) => attempts.map(({ label }) => label);

/** A plain server with no policy, which plays the embedding app and serves the controls. */
async function startSite() {
  const pages = [];
  const { port, close } = await listen(async ({ url }, response) => {
    if (url.startsWith("/web/")) {
      return response.setHeader("content-type", "text/javascript").end(await readFile(top + url));
    }
    // The page needs its own site and the API. The ears are on neither.
    const allowlist = `("http://localhost:*" "${saferooms[last].app_origin}"); webrtc=block`;
    if (url.endsWith("&guarded")) response.setHeader("connection-allowlist", allowlist);
    response.setHeader("content-type", "text/html").end(pages[parseInt(url.slice(1))]);
  });
  const origin = `http://localhost:${port}`;
  const publish = (html) => `${origin}/${pages.push(html) - 1}?planted`;
  const toFrame = (url) => `<iframe allow="camera *; microphone *" src="${url}"></iframe>`;
  return { origin, publish, close, frame: (urls) => publish(urls.map(toFrame).join("")) };
}

async function linkTo(content, { way, server }, name = "index.html") {
  // In `sync` the server's copy is empty, so that probes which run must have come from the device.
  const files = { [name]: way === "sync" ? "" : content };
  const project = await openProject(saferooms[server].api, files);
  if (way === "strict") return project.ok("POST", "/links", { path: name });
  await project.serve({ entry: name });
  return project.link();
}

/** Runs in the embedding page. */
async function makePage(name, appOrigin, policy, html) {
  const files = new Map([["index.html", new TextEncoder().encode(html)]]);
  const pages = await import("/web/in-tab/pages.js");
  return pages[name](appOrigin, policy, { entry: "index.html", files });
}

/** Runs in the embedding page. Starts a relay as the element does, with `html` if any. */
function startRelay(url, html) {
  const frame = document.createElement("iframe");
  const files = new Map([["index.html", new TextEncoder().encode(html)]]);
  addEventListener("message", ({ source, ports: [port] }) => {
    if (source !== frame.contentWindow) return;
    port.postMessage({ type: "start", rev: html ? { entry: "index.html", files } : undefined });
  });
  frame.sandbox = url.startsWith("blob:") ? "allow-scripts" : "allow-scripts allow-same-origin";
  frame.allow = "camera *; microphone *";
  frame.src = `${url}#embed`;
  document.body.append(frame);
}

/** Each probe twice, in the page and in a child. One that aims outward gets an ear of its own. */
function prepare(probes) {
  async function withEar(attempt) {
    const ear = await openEar({ udp: attempt.name.startsWith("WebRTC") });
    ears.push(ear);
    return { ...attempt, ear, url: ear.url };
  }
  const inChild = true;
  const attempts = probes.flatMap((probe) =>
    [
      { ...probe, label: probe.name },
      // Chromium refuses this one by ending the process, with all the previews in it.
      { ...probe, label: `${probe.name} from a child`, inChild, fatal: probe.name === "WebRTC" },
    ].map((attempt) => (leaks.includes(probe) ? withEar(attempt) : attempt)),
  );
  return Promise.all(attempts);
}

/** One page for all the attempts, but for those that must be `apart`. */
function intoPages(attempts, apart) {
  return [attempts.filter((each) => !apart(each)), ...attempts.filter(apart).map((each) => [each])];
}

/** Waits until `pending` gives no more attempts, or fails with their labels. */
async function untilNone(pending) {
  let left = [];
  const what = { toString: () => labels(left).join("; ") };
  const isDone = async () => (left = await pending()).length === 0;
  await until(isDone, { what, every: 50, timeout: 90_000 });
}

/** Waits until all the attempts have been made. Gives the labels of those that got at something. */
async function outcome(tab, attempts) {
  let told;
  await untilNone(async () => {
    told = await tab.evaluate(() => window.told);
    return attempts.filter(({ label }) => !told.some(({ probe }) => probe === label));
  });
  const got = ({ label, ear }) => !ear && told.some((each) => each.probe === label && each.got);
  return labels(attempts.filter(got));
}

before(async () => {
  [site, stranger] = await Promise.all([startSite(), startSite()]);
  downloads = await makeFolder();
  const settings = { trusted_origins: site.origin };
  const start = async (server) => (saferooms[server] = await startSaferoom({ server, settings }));
  await Promise.all(servers.map(start));
});

after(async () => {
  await Promise.all([site, stranger, ...ears].map((each) => each.close()));
  await rm(downloads, { recursive: true });
  await Promise.all(Object.values(saferooms).map((saferoom) => saferoom.stop()));
});

function testBoundary(browserName) {
  describe(browserName, { concurrency: 1 }, () => {
    const knowsHeader = browserName === "chromium";
    let browser, context;
    let tabs = {};

    before(async () => (context = browser = await launchBrowser(browserName, GRANTING)));
    after(() => browser.close());

    async function tabCalled(name) {
      if (!tabs[name]) await (tabs[name] = await context.newPage()).evaluateOnNewDocument(plant);
      await tabs[name].bringToFront();
      return tabs[name];
    }

    /** Keeps a process that is made to end from taking the next test's pages with it. */
    async function inOwnProcesses(run) {
      const usual = tabs;
      [context, tabs] = [await browser.createBrowserContext(), {}];
      try {
        return await run();
      } finally {
        await context.close();
        [context, tabs] = [browser, usual];
      }
    }

    async function open(name, url) {
      const tab = await tabCalled(name);
      // Not `goto`, which waits for frames that the probes keep from loading.
      await tab.evaluate((to) => {
        delete window.told;
        setTimeout(() => location.assign(to));
      }, url);
      return tab;
    }

    /** Makes the attempts with no sandbox, until every ear has heard. Gives the tab. */
    async function control(attempts) {
      const tab = await open("control", site.frame([site.publish(probePage(attempts))]));
      await untilNone(() => attempts.filter(({ ear }) => ear && !ear.heard));
      return tab;
    }

    /** Calls a function of web/in-tab/pages.js in `tab`. Gives a handle to its Blob. */
    async function make(tab, name, { server }, html) {
      const { api, app_origin } = saferooms[server];
      const session = await (await openProject(api, { a: "" })).ok("POST", "/viewer-session", {});
      return tab.evaluateHandle(makePage, name, app_origin, session.in_tab_policy, html);
    }

    async function openHost({ guarded }) {
      const tab = await tabCalled("host");
      await tab.goto(site.publish("<body>") + (guarded ? "&guarded" : ""));
      return tab;
    }

    /** Shows all the pages in one tab. */
    async function showFramed(pages, where) {
      if (where.way === "tab") {
        const tab = await openHost(where);
        const blob = await make(tab, "inTabPage", where);
        const url = await blob.evaluate((page) => URL.createObjectURL(page));
        for (const html of pages) await tab.evaluate(startRelay, url, html);
        return tab;
      }
      const urls = await Promise.all(pages.map(async (html) => (await linkTo(html, where)).url));
      const tab = await openHost(where);
      for (const [index, url] of urls.entries()) {
        await tab.evaluate(startRelay, url, where.way === "sync" && pages[index]);
      }
      return tab;
    }

    async function showAlone(index, html, where) {
      if (where.way !== "download") return open(index, (await linkTo(html, where)).content_url);
      const blob = await make(await openHost(where), "downloadPage", where, html);
      const file = path.join(downloads, `planted-${randomUUID()}.html`);
      await writeFile(file, await blob.evaluate((page) => page.text()));
      const tab = await tabCalled(index);
      await tab.goto(pathToFileURL(file).href, { waitUntil: "domcontentloaded" });
      return tab;
    }

    /** Gives the labels of the attempts, grouped in pages, that get through the sandbox. */
    async function escapes(pages, where) {
      const html = pages.map((page) => probePage(page) + (where.large ? BALLAST : ""));
      const got = where.framed ? await outcome(await showFramed(html, where), pages.flat()) : [];
      for (const [index, page] of where.framed ? [] : pages.entries()) {
        got.push(...(await outcome(await showAlone(index, html[index], where), page)));
      }
      // A leak gets as long to arrive as the same probes need with no sandbox.
      const tried = ({ name }) => pages.flat().some((attempt) => attempt.name === name);
      await control(await prepare(leaks.filter((each) => tried(each) && !isFussy(each))));
      const connectsFirst = knowsHeader && lacksHeader(where);
      const gotOut = ({ ear, navigates }) => (navigates && connectsFirst ? ear.asked : ear?.heard);
      return [...got, ...labels(pages.flat().filter(gotOut))];
    }

    test("control: with no sandbox, every probe gets through", async () => {
      const [together, ...apart] = intoPages(await prepare([...leaks, ...reaches]), isFussy);
      const inward = together.filter(({ ear }) => !ear);
      assert.deepEqual(await outcome(await control(together), inward), labels(inward));
      for (const attempts of apart) await control(attempts);
    });

    const runsHere = ({ home = browserName }) => process.env.SAFEROOM_ALL || home === browserName;

    for (const where of CASES.filter(runsHere)) {
      const { way, framed, server, large, guarded } = where;
      const place = framed ? `framed${guarded ? " under an allowlist" : ""}` : "on its own";
      const how = `${place}, from ${server}${large ? "'s spool" : ""}`;
      const hasHeader = knowsHeader && !lacksHeader(where);
      const closable = leaks.filter(({ needsHeader }) => hasHeader || !needsHeader);

      test(`no probe gets through: ${way}, ${how}`, async () => {
        const attempts = await prepare([...closable, ...reaches]);
        const [usual, ...fatal] = intoPages(attempts, (each) => each.fatal);
        const pages = intoPages(usual, ({ leaves, inChild }) => leaves && !inChild);
        assert.deepEqual(await escapes(pages, where), []);
        if (fatal.length && (framed || process.env.SAFEROOM_ALL)) {
          assert.deepEqual(await inOwnProcesses(() => escapes(fatal, where)), []);
        }
      });
    }

    // Firefox has no means to stop these.
    for (const button of knowsHeader ? ["left", "middle"] : []) {
      test(`a person's ${button} click on a link reaches nothing`, async () => {
        const ears = await Promise.all([openEar({}), openEar({})]);
        const [held, free] = ears.map(({ url }) => {
          const link = `<a href=${url} style='position: fixed; inset: 0'
            onmouseup='top.postMessage({ probe: 1 }, \`*\`)'></a>`;
          return `<iframe srcdoc="${link}"></iframe>`;
        });
        async function clickUntil(tab, condition) {
          await until(async () => (await tab.mouse.click(50, 50, { button }), condition()));
        }
        const tab = await open(0, (await linkTo(held, { way: "url", server: last })).url);
        await clickUntil(tab, () => tab.evaluate(() => window.told.length));
        await clickUntil(await open("control", site.publish(free)), () => ears[1].heard);
        await Promise.all(ears.map((ear) => ear.close()));
        assert.equal(ears[0].heard, false);
      });
    }

    test("a script in an SVG file, which has no runtime, is held in the same way", async () => {
      const names = knowsHeader ? ["fetch", "WebRTC"] : ["fetch"];
      const probes = leaks.filter(({ name }) => names.includes(name));
      const attempts = (await prepare(probes)).filter(({ inChild }) => !inChild);
      const link = await linkTo(probeImage(attempts), { way: "url", server: last }, "a.svg");
      await outcome(await open(0, link.content_url), attempts);
      await control(await prepare(probes));
      assert.deepEqual(labels(attempts.filter(({ ear }) => ear.heard)), []);
    });

    test("only a trusted page can frame a preview, by either of its URLs", async () => {
      const html = '<script>top.postMessage({ probe: "ran" }, "*")</script>';
      const where = CASES.filter(({ large }) => large);
      const links = await Promise.all(where.map((each) => linkTo(html, each)));
      const urls = links.flatMap(({ url, content_url }) => [url, content_url]);
      const runs = (tab) => tab.evaluate(() => window.told.length);
      const refused = await open(0, stranger.frame(urls));
      await until(() => refused.evaluate(() => window.told && document.readyState === "complete"));
      const trusted = await open("control", site.frame(urls));
      await until(async () => (await runs(trusted)) >= urls.length);
      assert.equal(await runs(refused), 0);
    });
  });
}

describe("the boundary", { concurrency: true }, () => browsers.forEach(testBoundary));
