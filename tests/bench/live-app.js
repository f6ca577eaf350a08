// An app for the benchmarks of live previews, and the timing of its loads.
import { setTimeout as sleep } from "node:timers/promises";

import { browsers } from "../support/browsers.js";
import { servers } from "../support/saferoom.js";
import { Inputs } from "./inputs.js";

const DEBOUNCE_MS = 250;
const QUIET_MS = 200;

/** Each web server with a browser. SAFEROOM_SERVERS and SAFEROOM_BROWSERS make other pairs. */
export const pairs = servers.map((server, index) => [server, browsers[index % browsers.length]]);

/** In an app's page, tells `timeLoad` of the load. */
export const TELL_LOAD =
  '<script>onload = () => top.postMessage({ loadedAt: Date.now() }, "*")</script>';

const inputs = new Inputs("live");

/** A module that no other equals, of about `bytes`, which compresses much as minified code does. */
export function makeModule(bytes = 1) {
  let text = "";
  while (text.length < bytes) {
    const letters = inputs.bytes(18).toString("base64url").replace(/[^a-z]/gi, "x");
    const [name, field, label] = letters.match(/.{8}/g);
    text += `export function get${name}(item) { return item.${field} ?? "${label}"; }\n`;
  }
  return text;
}

export function makeApp(modules, bytesEach) {
  const names = Array.from({ length: modules }, (_, i) => `m${i}.js`);
  return {
    "index.html": `<!doctype html><link rel="stylesheet" href="style.css"><h1>Bench</h1>
      ${TELL_LOAD}<script type="module" src="main.js"></script>`,
    "style.css": "h1 { color: teal }",
    "main.js": names.map((name) => `import "./${name}";`).join("\n"),
    ...Object.fromEntries(names.map((name) => [name, makeModule(bytesEach)])),
  };
}

/** Runs `action`, which gives a starting time, and gives the ms from then until the app's load. */
export async function timeLoad(page, action) {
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

/**
 * Writes `files`, and gives the ms from its rev's publication until the app's load. The
 * debounce is counted from before the write was sent, which is never in Saferoom's favour.
 */
export function timeEdit(page, project, files, onWritten) {
  return timeLoad(page, async () => {
    const publishedAt = Date.now() + DEBOUNCE_MS;
    await project.write(files);
    onWritten?.();
    return publishedAt;
  });
}
