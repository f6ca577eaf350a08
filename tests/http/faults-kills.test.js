// Processes that are killed under load: each kind, and all at once.
import assert from "node:assert/strict";
import { after, before, it } from "node:test";

import { killAll, quickOrLong, startSite, underBothServers } from "../support/faults-site.js";
import { Traffic } from "../support/faults-traffic.js";
import { send } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { childrenOf, processesNamed, procFile } from "../support/processes.js";
import { until } from "../support/wait.js";

const ROUNDS = quickOrLong(1, 10);

const programs = (site) =>
  ["api", "preview"].flatMap((name) => processesNamed(site.pid, `saferoom-${name}.fcgi`));
const workers = (site) =>
  childrenOf(site.pid).filter((pid) => procFile(pid, "cmdline").includes("\0worker\0"));

underBothServers("Killed processes", (server) => {
  let site;
  before(async () => void (site = await startSite({ server, power: true })));
  after(() => site.stop());

  it("the programs, the worker and the web server's children are all replaced", async (t) => {
    const traffic = await new Traffic(site).start(t);
    for (let round = 0; round < ROUNDS; round++) {
      for (const victims of [programs, workers, () => childrenOf(site.server_pid)]) {
        await killAll(await until(() => victims(site).length && victims(site)));
        await traffic.flows();
      }
    }
    await traffic.assertNothingIsLost();
  });

  it("a power cut loses nothing that was acknowledged", async (t) => {
    const traffic = await new Traffic(site).start(t);
    for (let round = 0; round < ROUNDS; round++) {
      await site.crash();
      site.loseUnsynced();
      await site.start();
      await traffic.flows();
    }
    assert.ok(traffic.setbacks.length);
    await traffic.assertNothingIsLost();
  });

  for (const signal of ["SIGKILL", "SIGTERM"]) {
    it(`a preview can be the first to open the store after ${signal}`, async (t) => {
      const project = await openProject(site.api, { "index.html": `<h1>After ${signal}</h1>` });
      await project.serve({ wait_ms: 0 });
      const [link, revoked] = [await project.link(), await project.link()];
      await project.ok("DELETE", `/links/${revoked.id}`);

      // While `dev` is held, no worker comes back to open the store first.
      const worker = await until(() => workers(site)[0]);
      process.kill(site.pid, "SIGSTOP");
      t.after(() => process.kill(site.pid, "SIGCONT"));
      await killAll([worker], signal);
      await killAll(programs(site), signal);
      // An address that is no link shows that the program is back, and needs no store.
      await until(async () => (await send("GET", site.preview_origin)).status === 404);
      const first = await send("GET", link.content_url);
      assert.ok(first.text.includes(`<h1>After ${signal}</h1>`), site.log());
      assert.equal((await send("GET", revoked.content_url)).status, 403);
    });
  }
});
