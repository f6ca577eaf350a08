// How long after a rev is published its page has loaded in <saferoom-preview>, against a reload of
// the same files from a plain server. Both end at the page's own load event.
import { setTimeout as sleep } from "node:timers/promises";

import { browsers, launchBrowser } from "../support/browsers.js";
import { Rig, startSite } from "../support/embed.js";
import { listen } from "../support/http.js";
import { servers } from "../support/saferoom.js";
import { interleave, printTable } from "./measure.js";

const ROUNDS = Number(process.env.ROUNDS ?? 11);
const DEBOUNCE_MS = 250;
const QUIET_MS = 300;
const TARGET_MS = { lighttpd: 100, apache: 300 };
const TYPES = { html: "text/html", js: "text/javascript", css: "text/css" };

function makeApp(modules) {
  const names = Array.from({ length: modules }, (_, i) => `m${i}.js`);
  return {
    "index.html": `<!doctype html><link rel="stylesheet" href="style.css"><h1>Bench</h1>
      <script>onload = () => top.postMessage({ loadedAt: Date.now() }, "*")</script>
      <script type="module" src="main.js"></script>`,
    "style.css": "h1 { color: teal }",
    "main.js": names.map((name) => `import "./${name}";`).join("\n"),
    ...Object.fromEntries(names.map((name, i) => [name, `export const value = ${i};`])),
  };
}

/** Runs `action`, which gives a starting time, and gives the ms from then until the app's load. */
async function timeLoad(page, action) {
  await page.bringToFront();
  await sleep(QUIET_MS);
  await page.evaluate(() => {
    window.loadedAt = new Promise((resolve) => {
      addEventListener("message", ({ data }) => data.loadedAt && resolve(data.loadedAt));
    });
  });
  const startedAt = await action();
  return { ms: (await page.evaluate(() => window.loadedAt)) - startedAt };
}

async function compare(rig, files) {
  const cleanups = [];
  const plain = await listen(({ url }, response) => {
    response.setHeader("content-type", TYPES[url.split(".").at(-1)] ?? TYPES.html);
    response.end(files[url.slice(1)] ?? '<iframe src="index.html"></iframe>');
  });
  const plainPage = await rig.browser.newPage();
  await plainPage.goto(`http://localhost:${plain.port}/`);
  const { project, embedder } = await rig.show({ after: (step) => cleanups.push(step) }, files);
  let edits = 0;

  const reload = () => plainPage.evaluate(() => (frames[0].location.reload(), Date.now()));
  // The debounce is counted from before the write was sent, which is never in Saferoom's favour.
  const edit = async () => {
    const publishedAt = Date.now() + DEBOUNCE_MS;
    await project.write({ "m0.js": `export const value = ${-++edits};` });
    return publishedAt;
  };
  const medians = await interleave(
    { plain: () => timeLoad(plainPage, reload), live: () => timeLoad(embedder.page, edit) },
    ROUNDS,
  );
  await Promise.all([plainPage.close(), plain.close(), ...cleanups.map((step) => step())]);
  return medians;
}

const rows = [];
for (const name of browsers) {
  const browser = await launchBrowser(name);
  for (const server of servers) {
    const site = await startSite({ server });
    for (const modules of [2, 100]) {
      const { plain, live } = await compare(new Rig(site, browser), makeApp(modules));
      rows.push({
        browser: name,
        server,
        modules,
        "plain reload, ms": plain.ms,
        "publish to loaded, ms": live.ms,
        "extra, ms": live.ms - plain.ms,
        "target, ms": TARGET_MS[server],
      });
    }
    await site.stop();
  }
  await browser.close();
}
printTable(rows);
