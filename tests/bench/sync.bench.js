// A one-file edit of a 2 MB, 100-module app, by sync delivery and by url, on a slow link. Bytes are
// all that crossed the link in both directions, headers included. CPU is the whole server's, from
// after the write until the host has reported the load.
import { once } from "node:events";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

import { launchBrowser } from "../support/browsers.js";
import { Rig, startSite } from "../support/embed.js";
import { makeApp, makeModule, pairs, timeEdit } from "./live-app.js";
import { cpuMicroseconds, interleave, printTable } from "./measure.js";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const MODULE_BYTES = 20_000;
const ONE_WAY_MS = 20;
const BYTES_PER_MS = 10e6 / 8 / 1000;
const REPORT_MS = 200;
const REQUEST_LINE = /^[A-Z]+ \S+ HTTP\/1\.1\r$/gm;

/** A 10 Mbit link to `port`, with a round trip of 40 ms, that all its connections share. */
async function startSlowLink(port) {
  const link = { bytes: 0, requests: 0 };
  const [up, down] = [{ freeAt: 0 }, { freeAt: 0 }];
  const carry = (from, to, way, opensAt) => {
    let queue = Promise.resolve();
    const deliver = (length, action) => {
      way.freeAt = Math.max(way.freeAt, performance.now()) + length / BYTES_PER_MS;
      const due = Math.max(way.freeAt, opensAt) + ONE_WAY_MS;
      queue = queue.then(() => sleep(Math.max(0, due - performance.now()))).then(action);
      link.bytes += length;
    };
    from.on("data", (piece) => deliver(piece.length, () => to.write(piece)));
    from.on("close", () => deliver(0, () => to.end()));
    from.on("error", () => {});
  };
  const server = net.createServer({ noDelay: true }, (near) => {
    const far = net.connect({ port, host: "127.0.0.1", noDelay: true });
    carry(near, far, up, performance.now() + 2 * ONE_WAY_MS);
    carry(far, near, down, 0);
    near.on("data", (piece) => (link.requests += `${piece}`.match(REQUEST_LINE)?.length ?? 0));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(link, { port: server.address().port });
}

/** A browser whose connections to the port `from` go to `to`. */
function launchDiverted(name, from, to) {
  const rules = `MAP *:${from} 127.0.0.1:${to}, MAP localhost 127.0.0.1, MAP * ~NOTFOUND`;
  return launchBrowser(name, {
    chromium: { args: [`--host-resolver-rules=${rules}`] },
    firefox: { prefs: { "network.socket.forcePort": `${from}=${to}` } },
  });
}

async function compare(site, name) {
  const { port } = new URL(site.saferoom.app_origin);
  const link = await startSlowLink(port);
  const browser = await launchDiverted(name, port, link.port);
  const figures = {};
  for (const delivery of ["url", "sync"]) {
    const files = makeApp(100, MODULE_BYTES);
    const rig = new Rig(site, browser);
    const { project, embedder } = await rig.show({ after() {} }, files, { delivery });
    const edit = async () => {
      const edited = { "m0.js": makeModule(MODULE_BYTES) };
      let cpu;
      const { ms } = await timeEdit(embedder.page, project, edited, () => {
        [link.bytes, link.requests, cpu] = [0, 0, cpuMicroseconds(site.saferoom.pid)];
      });
      await sleep(REPORT_MS);
      const cpuMs = (cpuMicroseconds(site.saferoom.pid) - cpu) / 1000;
      return { ms, cpuMs, kb: link.bytes / 1000, requests: link.requests };
    };
    Object.assign(figures, await interleave({ [delivery]: edit }, ROUNDS));
    await embedder.page.close();
  }
  await browser.close();
  if (!link.bytes) throw new Error(`${name} did not use the slow link.`);
  return figures;
}

const rows = [];
for (const [server, browser] of pairs) {
  for (const grants of ["on", "off"]) {
    const site = await startSite({ server, settings: { grants: grants === "on" } });
    const { url, sync } = await compare(site, browser);
    const row = (measure, key, target) => {
      const ratio = url[key] / sync[key];
      return { server, browser, grants, measure, url: url[key], sync: sync[key], ratio, target };
    };
    rows.push(
      row("requests", "requests"),
      row("KB on the link", "kb", `sync at most ${MODULE_BYTES / 1000} + 20`),
      row("server CPU, ms", "cpuMs", "ratio at least 20"),
      row("publish to loaded, ms", "ms", "ratio at least 3"),
    );
    await site.stop();
  }
}
printTable(rows);
