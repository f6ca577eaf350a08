import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { it } from "node:test";

import { browsers, launchBrowser } from "../support/browsers.js";
import { listen } from "../support/http.js";
import { run } from "../support/programs.js";
import { servers, startSaferoom, top } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const manual = readFileSync(path.join(top, "docs/embedding.md"), "utf8");

/** The manual's first block in a language, with this server's origins in place of its examples. */
function block(language, { app_origin, preview_origin }) {
  return new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s")
    .exec(manual)[1]
    .replaceAll("https://app.example.com", app_origin)
    .replaceAll("https://example-preview.net", preview_origin);
}

it("the set-up in docs/embedding.md shows a preview whose console reaches the agent", async (t) => {
  const own = { html: "" };
  const site = await listen((request, response) => {
    response.writeHead(200, { "content-type": "text/html" }).end(own.html);
  });
  t.after(site.close);
  const origin = `http://localhost:${site.port}`;
  const room = await startSaferoom({
    server: servers.at(-1),
    settings: { trusted_origins: origin },
  });
  const browser = await launchBrowser(browsers[0]);
  t.after(async () => {
    await browser.close();
    await room.stop();
  });
  const { key } = await room.api.ok("POST", "/keys", { role: "agent", projects: ["demo"] });
  const agent = room.api.as(key);
  await agent.write("demo", { "index.html": "<script>console.log('origin', origin)</script>" });
  await agent.ok("PUT", "/projects/demo/ports/5173");

  const env = { PATH: process.env.PATH, AGENT_KEY: key };
  const { token } = JSON.parse((await run("sh", ["-c", block("sh", room)], { env })).stdout);
  own.html = block("html", room).replace("VIEWER_TOKEN", token);
  const page = await browser.newPage();
  await page.goto(origin);

  await page.waitForSelector('saferoom-preview[state="ready"][rev="1"]');
  const logs = () => agent.ok("GET", "/projects/demo/ports/5173/logs");
  assert.equal((await until(async () => (await logs()).entries[0])).text, "origin null");
  assert.ok(page.frames().some((frame) => frame.url().startsWith(room.preview_origin)));
});
