import assert from "node:assert/strict";
import { test } from "node:test";

import { browsers, launchBrowser } from "../support/browsers.js";
import { openProject } from "../support/ports.js";
import { servers, startSaferoom } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const PADDING = `/* ${"so that it is compressed ".repeat(40)} */`;
const APP = {
  "index.html": "<link rel=stylesheet href=/css/a.css><script type=module src=/a.js></script>",
  "css/a.css": `@import "/b.css"; ${PADDING}`,
  "b.css": `html { color: rgb(1, 2, 3) } ${PADDING}`,
  "a.js": `window.text = await (await fetch("/a.txt")).text(); ${PADDING}`,
  "a.txt": "fetched",
  "b.txt": PADDING,
};

for (const [index, name] of browsers.entries()) {
  const server = servers[index % servers.length];

  test(`in ${name}, an app runs from files that ${server} sends by itself`, async (t) => {
    const starts = [startSaferoom({ server, settings: { grants: true } }), launchBrowser(name)];
    const [room, browser] = await Promise.all(starts);
    t.after(() => Promise.all([browser.close(), room.stop()]));
    const project = await openProject(room.api, APP);
    await project.serve();
    const page = await browser.newPage();
    await page.goto((await project.link()).url);
    const inApp = (...call) => page.mainFrame().childFrames().at(-1).evaluate(...call);
    assert.equal(await until(() => inApp(() => window.text)), "fetched");
    await until(() => inApp(() => getComputedStyle(document.body).color === "rgb(1, 2, 3)"));
    // Only a reply from the program has a request id.
    const hasId = async (path) => (await fetch(path)).headers.has("x-request-id");
    assert.deepEqual([await inApp(hasId, "/b.txt"), await inApp(hasId, "/none")], [false, true]);
  });
}
