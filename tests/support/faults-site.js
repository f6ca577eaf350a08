// A Saferoom to do harm to, and what stands in for the machine around it: its disk, its clock, its
// power, and the supervisor that starts it again.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe } from "node:test";

import { deploySaferoom } from "./deploy.js";
import { SmallDisk } from "./disk.js";
import { isRunning, processTree, procFile } from "./processes.js";
import { copyPrograms, run } from "./programs.js";
import { makeFolder, servers, startSaferoom, top } from "./saferoom.js";
import { until } from "./wait.js";

/** The quick form of a figure, or with SAFEROOM_ALL=1 the long one. */
export const quickOrLong = (quick, long) => (process.env.SAFEROOM_ALL ? long : quick);

/** Declares `tests(server)` for each web server, side by side: most of a fault test is waiting. */
export function underBothServers(title, tests) {
  describe(title, { concurrency: true }, () => {
    for (const server of servers) {
      describe(`under ${server}`, { concurrency: 1, timeout: 600_000 }, () => tests(server));
    }
  });
}

/** Sends a signal to each of `pids` that is still there. */
export function signalAll(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

export async function killAll(pids, signal = "SIGKILL") {
  assert.ok(pids.length, "there is no process to kill");
  signalAll(pids, signal);
  await until(() => !pids.some(isRunning), { every: 5 });
}

/** SQLite's own checks of a store's pages, indexes, constraints and foreign keys. */
export async function assertStoreIsSound(dataDir) {
  const { stdout, stderr } = await run("sqlite3", [
    ...["-readonly", "-cmd", ".timeout 30000", path.join(dataDir, "saferoom.db")],
    "PRAGMA integrity_check; PRAGMA foreign_key_check;",
  ]);
  assert.equal(stdout + stderr, "ok\n");
}

/** Compiles tests/support/NAME.c into `folder`, for LD_PRELOAD. Gives the library's path. */
export function buildPreload(name, folder) {
  const library = `${folder}/${name}.so`;
  execFileSync("cc", ["-shared", "-fPIC", "-o", library, `${top}/tests/support/${name}.c`]);
  return library;
}

/** Replaces `file` with a script that runs `real` with more in its environment. */
function writeWrapper(file, real, env) {
  const pairs = Object.entries(env).map(([name, value]) => `'${name}=${value}'`);
  fs.writeFileSync(file, `#!/bin/sh\nexec env ${pairs.join(" ")} ${real} "$@"\n`, { mode: 0o755 });
}

/** Gives the options with which `env` reaches every process, though their parents clear theirs. */
async function preloadEverywhere(folder, library, more) {
  const env = { LD_PRELOAD: library, ASAN_OPTIONS: "verify_asan_link_order=0", ...more };
  const real = path.dirname(await copyPrograms(`${folder}/real`));
  const command = await copyPrograms(`${folder}/bin`);
  for (const name of ["saferoom-api.fcgi", "saferoom-preview.fcgi"]) {
    writeWrapper(`${folder}/bin/${name}`, `${real}/${name}`, env);
  }
  for (const name of ["apache2", "lighttpd"]) {
    writeWrapper(`${folder}/bin/${name}`, `/usr/sbin/${name}`, env);
  }
  return { command, env: { ...env, PATH: `${folder}/bin:${process.env.PATH}` } };
}

function fakeTime(site) {
  const libraries = fs
    .readdirSync("/usr/lib")
    .map((it) => `/usr/lib/${it}/faketime/libfaketimeMT.so.1`);
  const library = libraries.find(fs.existsSync) ?? assert.fail("Install libfaketime.");
  return preloadEverywhere(site.folder, library, {
    FAKETIME_TIMESTAMP_FILE: `${site.store}/saferoom-clock`,
    FAKETIME_NO_CACHE: 1,
    FAKETIME_DONT_FAKE_MONOTONIC: 1,
    FAKETIME_DISABLE_SHM: 1,
  });
}

const keepSynced = (site) =>
  preloadEverywhere(site.folder, buildPreload("faults_sync", site.folder));

/** Puts the store on a small disk, and with it the web server's temporary files, as is usual. */
function shareSmallDisk(site, size) {
  const [bin, temporary] = [`${site.folder}/bin`, `${site.store}/saferoom-tmp`];
  site.disk = new SmallDisk(site.store, size);
  for (const folder of [bin, temporary]) fs.mkdirSync(folder);
  fs.chmodSync(temporary, 0o777);
  writeWrapper(`${bin}/apache2`, "/usr/sbin/apache2", { TMPDIR: temporary });
  // Its arguments are -D -f FILE.
  const edit = `sed -i 's|^server.upload-dirs.*|server.upload-dirs = ("${temporary}")|' "$3"`;
  const script = `#!/bin/sh\n${edit} && exec /usr/sbin/lighttpd "$@"\n`;
  fs.writeFileSync(`${bin}/lighttpd`, script, { mode: 0o755 });
  return { env: { PATH: `${bin}:${process.env.PATH}` } };
}

class Site {
  offsetSeconds = 0;

  constructor(folder) {
    this.folder = folder;
    this.store = `${folder}/data/store`;
    fs.mkdirSync(this.store, { recursive: true });
  }

  /** Starts `saferoom dev`, and later starts it again with the same origins, store and key. */
  async start() {
    const port = this.app_origin ? new URL(this.app_origin).port : 0;
    const { stop, ...started } = await startSaferoom({ ...this.options, port });
    Object.assign(this, started, { api: this.api ?? started.api, stopDev: stop });
  }

  /** Ends every process at one moment, with no chance to tidy up. */
  async crash() {
    const processes = processTree(this.pid);
    signalAll(processes, "SIGSTOP");
    const all = [...new Set([...processes, ...processTree(this.pid)])];
    const [runFolder] = /\/tmp\/saferoom-\w+/.exec(procFile(this.server_pid, "cmdline"));
    await killAll(all);
    fs.rmSync(runFolder, { recursive: true, force: true });
    await this.stopDev();
  }

  /** After `crash`, leaves of the store only what had been synced. Needs the `power` option. */
  loseUnsynced() {
    for (const name of ["saferoom.db", "saferoom.db-wal"]) {
      const file = `${this.store}/${name}`;
      fs.writeFileSync(
        file,
        fs.existsSync(`${file}.synced`) ? fs.readFileSync(`${file}.synced`) : "",
      );
    }
  }

  /** Steps the time that Saferoom and its web server see. Needs the `clock` option. */
  stepClock(seconds) {
    const file = `${this.store}/saferoom-clock`;
    this.offsetSeconds += seconds;
    fs.writeFileSync(`${file}.new`, `${this.offsetSeconds < 0 ? "" : "+"}${this.offsetSeconds}\n`);
    fs.renameSync(`${file}.new`, file);
  }

  async stop() {
    try {
      await this.stopDev?.();
    } finally {
      this.disk?.remove();
      fs.rmSync(this.folder, { recursive: true, force: true });
    }
  }
}

/**
 * Gives a Site, with what `startSaferoom` gives. Besides that function's options, it takes one of
 * `clock`, `power`, or `diskSize`, which puts data_dir on a SmallDisk, as `site.disk`.
 */
export async function startSite({ clock, power, diskSize, settings, env, ...options }) {
  const site = new Site(await makeFolder());
  try {
    const preloaded = await (clock ? fakeTime : power ? keepSynced : shareSmallDisk)(
      site,
      diskSize,
    );
    site.options = {
      ...options,
      ...preloaded,
      data: path.dirname(site.store),
      env: { ...env, ...preloaded.env },
      settings: { "server.processes": 8, "diagnoses.lease": "1 s", ...settings },
    };
    await site.start();
    return site;
  } catch (error) {
    await site.stop();
    throw error;
  }
}

/** Saferoom on a stock web server, whose own limits matter. Gives what `deploySaferoom` does. */
export async function deploySite(server, settings) {
  const deployed = await deploySaferoom({ server, settings });
  return { ...deployed, store: `${deployed.folder}/data` };
}

/** Gives what `promise` does, or fails if that takes longer than any test should wait. */
export async function soon(promise, what) {
  let settled = false;
  promise.finally(() => (settled = true)).catch(() => {});
  await until(() => settled, { what, every: 5 });
  return promise;
}
