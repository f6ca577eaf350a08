import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, before, describe, it } from "node:test";

import { browsers, launchBrowser } from "../support/browsers.js";
import { listErrors, newDsn } from "../support/errors.js";
import { listen } from "../support/http.js";
import { servers, startSaferoom, top } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const appFor = (dsn) => `
  import { init } from "@sentry/browser";
  init({ dsn: "${dsn}", release: location.hash.slice(1) });
  function pay(order) { throw new TypeError("no order " + order); }
  for (const order of [1, 2]) setTimeout(() => pay(order));
  throw new RangeError("too far");`;

describe("Sentry's browser SDK, on a site that is not trusted", () => {
  let saferoom, site;
  before(async () => {
    saferoom = await startSaferoom({ server: servers.at(-1) });
    const input = appFor(await newDsn(saferoom));
    const script = execFileSync("esbuild", ["--bundle"], { cwd: top, input, maxBuffer: 1 << 24 });
    site = await listen((request, response) => {
      const isScript = request.url === "/app.js";
      response.setHeader("content-type", isScript ? "text/javascript" : "text/html");
      response.end(isScript ? script : `<script src="/app.js"></script>`);
    });
  });
  after(() => Promise.all([saferoom.stop(), site.close()]));

  for (const name of browsers) {
    it(`reports uncaught errors from ${name}`, async (t) => {
      const browser = await launchBrowser(name);
      t.after(() => browser.close());
      await (await browser.newPage()).goto(`http://shop.localhost:${site.port}/#${name}`);
      const errors = await until(async () => {
        const found = await listErrors(saferoom.api, { release: name });
        return found.length === 3 && found.sort((a, b) => a.message.localeCompare(b.message));
      });
      assert.deepEqual(
        errors.map((error) => error.message),
        ["RangeError: too far", "TypeError: no order 1", "TypeError: no order 2"],
      );
      assert.equal(errors[1].group_id, errors[2].group_id);
      assert.match(errors[1].stack, /at pay \(http:.*\/app\.js:\d+/);
    });
  }
});
