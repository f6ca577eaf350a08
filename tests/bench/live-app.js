// An app for the benchmarks of live previews, and the timing of its loads.
import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const DEBOUNCE_MS = 250;
const QUIET_MS = 300;

let serial = 0;

/** A module that no other equals, of about `bytes`, which compresses much as real code does. */
export function makeModule(bytes = 0) {
  let text = `export const serial = ${++serial};\n`;
  while (text.length < bytes) {
    const hash = createHash("sha256").update(`${serial} ${text.length}`).digest("base64url");
    const [name, field, label] = hash.replace(/[^a-z]/gi, "x").match(/.{8}/g);
    text += `export function get${name}(item) { return item.${field} ?? "${label}"; }\n`;
  }
  return text;
}

export function makeApp(modules, bytesEach) {
  const names = Array.from({ length: modules }, (_, i) => `m${i}.js`);
  return {
    "index.html": `<!doctype html><link rel="stylesheet" href="style.css"><h1>Bench</h1>
      <script>onload = () => top.postMessage({ loadedAt: Date.now() }, "*")</script>
      <script type="module" src="main.js"></script>`,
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
 * Changes one module, and gives the ms from its rev's publication until the app's load. The
 * debounce is counted from before the write was sent, which is never in Saferoom's favour.
 */
export function timeEdit(page, project, text = makeModule(), onWritten) {
  return timeLoad(page, async () => {
    const publishedAt = Date.now() + DEBOUNCE_MS;
    await project.write({ "m0.js": text });
    onWritten?.();
    return publishedAt;
  });
}
