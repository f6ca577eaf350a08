// Reloads, and slow and vanishing clients, on a web server with Debian's own limits.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, before, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { SlowClient } from "../support/faults-clients.js";
import {
  deploySite,
  killAll,
  quickOrLong,
  soon,
  underBothServers,
} from "../support/faults-site.js";
import { Traffic } from "../support/faults-traffic.js";
import { openProject } from "../support/ports.js";
import { childrenOf, isRunning, processesNamed } from "../support/processes.js";
import { sha256 } from "../support/suite.js";
import { until } from "../support/wait.js";

const ROUNDS = quickOrLong(1, 5);
const POOL = 8;
const MIB = 1 << 20;
const settings = { "server.processes": POOL, "server.threads": POOL };

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, n) => make(n)));

/** Gives the web server time to pass a request on. */
const linger = (client) => sleep(20, client);

/** Polls as the embed element does, until `stop()`. `rev` is the latest that it has heard of. */
function watch(viewer, since, delay) {
  const watcher = { rev: 0 };
  let stopped = false;
  async function poll() {
    for (await sleep(delay); !stopped;) {
      const news = await viewer.events(`since=${since}&wait_ms=2000`).catch(() => null);
      since = news?.next ?? since;
      watcher.rev = news?.events.at(-1)?.rev ?? watcher.rev;
      await sleep(news?.retry_ms ?? 500);
    }
  }
  poll();
  return Object.assign(watcher, { stop: () => (stopped = true) });
}

underBothServers("Serving", (server) => {
  let site, large;
  before(async () => {
    site = await deploySite(server, settings);
    large = await largeProject();
  });
  after(() => site.stop());

  const request = (project, method, route, body) =>
    new SlowClient(method, `${site.app_origin}/api/v1${project.route}${route}`, {
      key: project.api.key,
      body,
    });

  /** A port with more in it than the kernel will hold for a client that does not read. */
  async function largeProject() {
    const contents = await times(4, () => randomBytes(2 * MIB - 100));
    const project = await openProject(site.api, { "index.html": "<h1>Hi</h1>" });
    for (const [n, content] of contents.entries()) await project.put(`${n}.png`, content);
    await project.put(".large/file", Buffer.concat(contents));
    await project.serve({ wait_ms: 0 });
    const link = await project.ok("POST", "/links", { path: ".large/file" });
    const everything = JSON.stringify({ files: contents.map((it) => ({ sha256: sha256(it) })) });
    return { project, link, everything };
  }

  /** One of Apache's children can be caught in mod_fcgid's race, which docs/faults.md describes. */
  async function endOf(former) {
    const caught = server === "apache" ? 1 : 0;
    const left = () => former.filter(isRunning);
    await until(() => left().length <= caught, { what: "the former processes to end" });
    await until(() => !left().length, { timeout: 10_000 }).catch(() => killAll(left()));
  }

  it("slow clients, more than there are processes, take no service from the rest", async (t) => {
    const { project, link, everything } = large;
    const guest = await project.viewer("guest");
    const stalled = async (client) => (await client.send()).stall();
    const crowd = (make) => soon(times(POOL + 1, make), `each slow client of ${make}`);
    const senders = [
      ...(await crowd(() => new SlowClient("GET", link.url).send(4))),
      ...(await crowd((n) => request(project, "PUT", `/files/.slow/${n}`, "slow").send(2))),
    ];
    t.after(() => senders.forEach((client) => client.vanish()));
    const readers = [];
    t.after(() => readers.forEach((client) => client.vanish()));
    const reader = (client) => readers.push(client) && stalled(client);
    await crowd(() => reader(new SlowClient("GET", link.content_url)));
    await crowd(() => reader(request(guest, "POST", "/ports/5173/content", everything)));

    const traffic = await new Traffic(site).start(t);
    await traffic.pause();
    assert.deepEqual(traffic.setbacks.map(String), []);
    for (const client of readers) assert.ok((await client.finish()).size > 8 * MIB - 400);
    await traffic.assertNothingIsLost();
  });

  it("clients that vanish at any point leave nothing behind", async (t) => {
    const { project, link, everything } = large;
    const { next } = await project.events();
    const traffic = await new Traffic(site).start(t);
    const programs = processesNamed(site.server_pid, "saferoom-api.fcgi");
    const ways = [
      () => request(project, "GET", "/files").send(4),
      () => request(project, "GET", "/files").send(),
      () => request(project, "PUT", "/files/cut", randomBytes(MIB)).send(1),
      () => request(project, "GET", `/events?since=${next}&wait_ms=25000`).send().then(linger),
      async () => (await new SlowClient("GET", link.content_url).send()).stall(),
      async () =>
        (await request(project, "POST", "/ports/5173/content", everything).send()).stall(),
    ];
    for (const way of ways) {
      for (let n = 0; n < ROUNDS * (POOL + 1); n++) (await soon(way(), `${way}`)).vanish();
    }
    // This has the polls answered, with nobody there to hear.
    await project.published((await project.put("index.html", "<h1>Gone</h1>")).previews[0].rev);
    await traffic.flows();
    assert.ok(programs.length && programs.every(isRunning), "a program has died");
    assert.equal((await project.call("GET", "/files/cut")).status, 404);
    assert.deepEqual(traffic.setbacks.map(String), []);
    await traffic.assertNothingIsLost();
  });

  it("a reload ends every upload one way or the other, and loses no viewer", async (t) => {
    const project = await openProject(site.api, { "index.html": "<h1>Hi</h1>" });
    await project.serve({ wait_ms: 0 });
    const [guest, { next }] = [await project.viewer("guest"), await project.events()];
    const watchers = await times(200, (n) => watch(guest, next, n * 5));
    t.after(() => watchers.forEach((watcher) => watcher.stop()));
    const traffic = await new Traffic(site).start(t, 2);

    for (let round = 0; round < ROUNDS; round++) {
      const content = randomBytes(MIB);
      const path = (n) => `/files/.uploads/${round}-${n}`;
      const uploads = await times(4, (n) => request(project, "PUT", path(n), content).send(1000));
      t.after(() => uploads.forEach((client) => client.vanish()));
      const former = childrenOf(site.server_pid);
      process.kill(site.server_pid, "SIGUSR1");
      // lighttpd lets its connections end before it stops anything.
      if (server === "apache")
        await until(() => childrenOf(site.server_pid).some((pid) => !former.includes(pid)));

      for (const [n, upload] of uploads.entries()) {
        const { status } = await soon(upload.finish(), "an upload to end");
        assert.ok([0, 200, 500, 503].includes(status), `an upload got ${status}`);
        uploads[n].status = status;
      }
      await endOf(former);
      await traffic.flows();
      for (const [n, { status }] of uploads.entries()) {
        const stored = await project.call("GET", path(n));
        assert.ok(stored.bytes.equals(content) || (status !== 200 && stored.status === 404));
      }
      const { previews } = await project.put("index.html", `<h1>Round ${round}</h1>`);
      await until(() => watchers.every(({ rev }) => rev === previews[0].rev));
    }
    await traffic.assertNothingIsLost();
  });
});
