// A disk that fills, and a spool that is deleted.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import path from "node:path";
import { after, before, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { filesUnder } from "../support/disk.js";
import { quickOrLong, startSite, underBothServers } from "../support/faults-site.js";
import { Traffic } from "../support/faults-traffic.js";
import { send } from "../support/http.js";
import { run } from "../support/programs.js";
import { assertProblem, Project } from "../support/suite.js";
import { until } from "../support/wait.js";

const ROUNDS = quickOrLong(1, 10);

underBothServers("The disk", (server) => {
  let site;
  before(async () => void (site = await startSite({ server, diskSize: 256 << 20 })));
  after(() => site.stop());

  /** Other processes may be adding to it, so some of it can be left. */
  const deleteSpool = () => run("rm", ["-rf", site.spool]);

  /** Fills the disk, and the room that the store has already claimed on it. */
  async function exhaust(project) {
    return until(
      async () => {
        site.disk.fill();
        const reply = await project.call("PUT", "/files/filler", randomBytes(20_000));
        return reply.status !== 200 && reply;
      },
      { every: 0 },
    );
  }

  it("when it is full, writes get 507 and reads go on, until there is room again", async (t) => {
    const traffic = await new Traffic(site).start(t);
    const project = new Project(site.api);
    t.after(() => site.disk.free());
    for (let round = 0; round < ROUNDS; round++) {
      // lighttpd needs a temporary file for a reply of over 64 KiB, unless that is in the spool.
      const [small, large] = [randomBytes(40_000), randomBytes(2_000_000)];
      const [unseen, seen] = [
        await project.link("a.png", small),
        await project.link("b.png", large),
      ];
      await send("GET", seen.content_url);
      const earlier = traffic.setbacks.length;
      assertProblem(await exhaust(project), 507, "disk_full");
      await until(() => site.disk.fill() ?? traffic.setbacks.length > earlier + 12);
      assert.ok((await send("GET", unseen.content_url)).bytes.equals(small));
      assert.ok((await send("GET", seen.content_url)).bytes.equals(large));
      assert.ok((await project.call("GET", "/files/a.png")).bytes.equals(small));
      site.disk.free();
      await traffic.flows();
    }
    // The web server fails an upload by itself if it needs a temporary file.
    const isFair = ({ reply, message }) =>
      reply?.status === 507 || (reply?.status === 500 && message.includes("large.bin"));
    assert.deepEqual(traffic.setbacks.filter((setback) => !isFair(setback)).map(String), []);
    assert.match(site.log(), /disk_full/);
    await traffic.assertNothingIsLost();
  });

  it("a preview waits out a writer that is halfway through the log's index", async () => {
    const link = await new Project(site.api).link("a.txt", "a");
    for (let round = 0; round < 5; round++) {
      // The index starts with two copies of its header, which a commit writes one after the other.
      const index = await open(`${site.store}/saferoom.db-shm`, "r+");
      await index.write(randomBytes(4), 0, 4, 8);
      await index.close();
      const viewing = send("GET", link.content_url);
      await Promise.race([viewing, sleep(50)]);
      await site.api.ok("GET", "/healthz");
      assert.equal((await viewing).status, 200);
    }
  });

  it("a deleted spool is made again, and no preview shows other bytes", async (t) => {
    const traffic = await new Traffic(site).start(t);
    for (let round = 0; round < 3 * ROUNDS; round++) {
      assert.ok(existsSync(site.spool));
      await deleteSpool();
      await traffic.flows();
    }
    await traffic.pause();
    await deleteSpool();
    await traffic.assertNothingIsLost();
    assert.ok(filesUnder(site.spool).length);
  });

  it("so is the whole cache around it", async (t) => {
    const traffic = await new Traffic(site).start(t);
    await until(async () => (await run("rm", ["-rf", path.dirname(site.spool)])).status === 0);
    await until(() => filesUnder(site.spool).length);
    await traffic.flows();
    await traffic.assertNothingIsLost();
  });
});
