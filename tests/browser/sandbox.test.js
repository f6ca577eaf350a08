/** The boundary, as the browsers enforce it. docs/security.md states what is proved here. */
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, before, describe, test } from "node:test";

import { browsers, launchBrowser } from "../support/browsers.js";
import { listen } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { leaks, openEar, plant, probePage, reaches } from "../support/probes.js";
import { servers, startSaferoom } from "../support/saferoom.js";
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

/** Each browser sees each policy framed and in a tab, and each server's two ways of sending. */
const CASES = [
  { policy: "strict", framed: true, server: servers.at(0), large: true },
  { policy: "strict", framed: false, server: servers.at(-1) },
  { policy: "app", framed: true, server: servers.at(-1), large: true },
  { policy: "app", framed: false, server: servers.at(0) },
];

/** Too large to go through FastCGI even when compressed, so the web server sends it. */
const BALLAST = `<!-- ${randomBytes(50_000).toString("base64")} -->`;

const ears = [];
const saferooms = {};
let site, stranger;

const isFussy = ({ leaves, alone }) => leaves || alone;
const labels = (attempts) => attempts.map(({ label }) => label);

/** A plain server with no policy, which plays the embedding app and serves the controls. */
async function startSite() {
  const pages = [];
  const { port, close } = await listen((request, response) => {
    response.setHeader("content-type", "text/html").end(pages[request.url.slice(1)]);
  });
  const origin = `http://localhost:${port}`;
  const publish = (html) => `${origin}/${pages.push(html) - 1}`;
  const toFrame = (url) => `<iframe allow="camera *; microphone *" src="${url}"></iframe>`;
  return { origin, publish, close, frame: (urls) => publish(urls.map(toFrame).join("")) };
}

async function linkTo(content, { policy, server }, path = "index.html") {
  const project = await openProject(saferooms[server].api, { [path]: content });
  if (policy === "strict") return project.ok("POST", "/links", { path });
  await project.serve({ entry: path });
  return project.link();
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
  await until(async () => (left = await pending()).length === 0, { what });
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
  const settings = { trusted_origins: site.origin };
  const start = async (server) => (saferooms[server] = await startSaferoom({ server, settings }));
  await Promise.all(servers.map(start));
});

after(async () => {
  await Promise.all([site, stranger, ...ears].map((each) => each.close()));
  await Promise.all(Object.values(saferooms).map((saferoom) => saferoom.stop()));
});

for (const browserName of browsers) {
  describe(browserName, () => {
    const closable = leaks.filter(({ openIn }) => openIn !== browserName);
    const tabs = {};
    let browser;

    before(async () => (browser = await launchBrowser(browserName, GRANTING)));
    after(() => browser.close());

    /** Shows `url` in the tab of that name. */
    async function open(name, url) {
      if (!tabs[name]) await (tabs[name] = await browser.newPage()).evaluateOnNewDocument(plant);
      await tabs[name].bringToFront();
      // Not `goto`, which waits for frames that the probes keep from loading.
      await tabs[name].evaluate((to) => {
        delete window.told;
        setTimeout(() => location.assign(to));
      }, url);
      return tabs[name];
    }

    /** Makes the attempts with no sandbox, until every ear has heard. Gives the tab. */
    async function control(attempts) {
      const tab = await open("control", site.frame([site.publish(probePage(attempts))]));
      await untilNone(() => attempts.filter(({ ear }) => ear && !ear.heard));
      return tab;
    }

    /** Gives the labels of the attempts, grouped in pages, that get through the sandbox. */
    async function escapes(pages, { framed, large, ...where }) {
      const html = pages.map((page) => probePage(page) + (large ? BALLAST : ""));
      const links = await Promise.all(html.map((each) => linkTo(each, where)));
      const visits = framed
        ? [[site.frame(links.map(({ url }) => url)), pages.flat()]]
        : links.map(({ content_url }, index) => [content_url, pages[index]]);
      const got = [];
      for (const [index, [url, attempts]] of visits.entries()) {
        got.push(...(await outcome(await open(index, url), attempts)));
      }
      // A leak gets as long to arrive as the same probes need with no sandbox.
      const tried = ({ name }) => pages.flat().some((attempt) => attempt.name === name);
      await control(await prepare(closable.filter((each) => tried(each) && !isFussy(each))));
      return [...got, ...labels(pages.flat().filter(({ ear }) => ear?.heard))];
    }

    test("control: with no sandbox, every probe gets through", async () => {
      const [together, ...apart] = intoPages(await prepare([...closable, ...reaches]), isFussy);
      const inward = together.filter(({ ear }) => !ear);
      assert.deepEqual(await outcome(await control(together), inward), labels(inward));
      for (const attempts of apart) await control(attempts);
    });

    for (const where of CASES) {
      const { policy, framed, server, large } = where;
      const how = `${framed ? "framed" : "in a tab"}, from ${server}${large ? "'s spool" : ""}`;

      test(`no probe gets through the ${policy} policy, ${how}`, async () => {
        const attempts = await prepare([...closable, ...reaches]);
        const [usual, ...fatal] = intoPages(attempts, (each) => each.fatal);
        const pages = intoPages(usual, ({ leaves, inChild }) => leaves && !inChild);
        assert.deepEqual(await escapes(pages, where), []);
        for (const page of fatal) assert.deepEqual(await escapes([page], where), []);
      });
    }

    // Firefox has no means to stop these.
    for (const button of browserName === "chromium" ? ["left", "middle"] : []) {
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
        const tab = await open(0, (await linkTo(held, CASES.at(-1))).url);
        await clickUntil(tab, () => tab.evaluate(() => window.told.length));
        await clickUntil(await open("control", site.publish(free)), () => ears[1].heard);
        await Promise.all(ears.map((ear) => ear.close()));
        assert.equal(ears[0].heard, false);
      });
    }

    test("a script in an SVG file, which has no runtime, is held in the same way", async () => {
      const [attempt] = await prepare(leaks.filter(({ name }) => name === "fetch"));
      const svg = `<svg xmlns="http://www.w3.org/2000/svg"><script>
        fetch("${attempt.url}", { mode: "no-cors" }).catch(() => {})
          .then(() => top.postMessage({ probe: "fetch", origin }, "*"));</script></svg>`;
      const link = await linkTo(svg, { policy: "strict", server: servers.at(-1) }, "a.svg");
      const tab = await open(0, link.content_url);
      await outcome(tab, [attempt]);
      assert.equal(await tab.evaluate(() => window.told[0].origin), "null");
      assert.equal(attempt.ear.heard, false);
    });

    test("only a trusted page can frame a preview, by either of its URLs", async () => {
      const html = '<script>top.postMessage({ probe: "ran" }, "*")</script>';
      const where = CASES.filter(({ framed }) => framed);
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
