import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { chown, mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { describe, it } from "node:test";

import { listen, send } from "../support/http.js";
import { isRunning, processTree, procFile } from "../support/processes.js";
import { copyPrograms, isRoot, run, start } from "../support/programs.js";
import { makeFolder, program, servers, startSaferoom } from "../support/saferoom.js";
import { Project } from "../support/suite.js";
import { until } from "../support/wait.js";

const PLAIN_USER = isRoot ? { uid: 54321, gid: 54321 } : {};
const settings = { "server.processes": 2 };

async function folderFor(t) {
  const folder = await makeFolder();
  t.after(() => rm(folder, { recursive: true }));
  return folder;
}

const userOf = (pid) => /^Uid:\s+(\d+)/m.exec(procFile(pid, "status"))?.[1];

/** Does what a newcomer does, in a folder with an awkward name that no other user may enter. */
async function followTheWelcome(t, server, user) {
  const home = path.join(await folderFor(t), "Zoë's 100% home");
  await mkdir(home, { mode: 0o700 });
  if (user.uid) await chown(home, user.uid, user.gid);
  await writeFile(`${home}/index.html`, `<h1>My own page</h1>${"<br>".repeat(9000)}`);
  const options = { cwd: home, env: { PATH: "/usr/bin:/bin" }, ...user };
  const args = ["dev", "--server", server, "--port", "0", "--set", "server.processes=2"];
  const dev = start(await copyPrograms(`${home}/my build`), args, options);
  try {
    const pasted = await until(() => dev.stdout().match(/^ {2}curl .*\n.*\n/m), {
      what: "the welcome",
    }).catch(() => assert.fail(dev.stderr()));
    const [example] = /http:\/\/127\S+\.html/.exec(dev.stdout());
    assert.equal((await send("GET", example)).status, 200);
    const { stdout } = await run("sh", ["-ec", pasted[0]], options);
    const link = JSON.parse(stdout.trim().split("\n")[1]);
    assert.equal((await send("GET", link.url)).status, 200);
    assert.match((await send("GET", link.content_url)).text, /<h1>My own page<\/h1>/);

    const processes = processTree(dev.pid);
    assert.ok(processes.length >= 5 && !processes.map(userOf).includes("0"));
    const serverConfig = processes.map((pid) => procFile(pid, "cmdline")).join();
    const [runFolder] = /\/tmp\/saferoom-\w+(?=\/server\.conf)/.exec(serverConfig);
    assert.deepEqual(await dev.stop("SIGINT"), [0, null]);
    assert.deepEqual([processes.filter(isRunning), existsSync(runFolder)], [[], false]);
    assert.equal(dev.stderr(), "");
  } finally {
    await dev.stop();
  }
}

for (const server of servers) {
  describe(`saferoom dev, under ${server}`, { concurrency: true }, () => {
    for (const [who, user] of [["a plain user", PLAIN_USER], ...(isRoot ? [["root", {}]] : [])]) {
      it(`${who} pastes the two lines and sees their page, and Ctrl-C leaves nothing`, (t) =>
        followTheWelcome(t, server, user));
    }

    it("a dead worker is replaced, and a killed dev leaves nothing but its data", async (t) => {
      const data = await folderFor(t);
      const first = await startSaferoom({ server, settings, data });
      let second;
      try {
        const project = new Project(first.api);
        await project.put("a.txt", "kept");
        const workers = () =>
          processTree(first.pid).filter((pid) => procFile(pid, "cmdline").includes("\0worker\0"));
        assert.deepEqual(workers(), [first.worker_pid]);
        process.kill(first.worker_pid, "SIGKILL");
        await until(() => workers().some((pid) => pid !== first.worker_pid));

        const rival = await run(program, ["dev", "--port", "0", "--data", data]);
        assert.deepEqual([rival.status, /Another `saferoom dev`/.test(rival.stderr)], [1, true]);

        const processes = processTree(first.pid);
        const [runFolder] = /\/tmp\/saferoom-\w+/.exec(procFile(first.server_pid, "cmdline"));
        process.kill(first.pid, "SIGKILL");
        await until(() => !processes.some(isRunning));
        assert.equal(existsSync(runFolder), false);
        second = await startSaferoom({ server, settings, data });
        assert.equal(await new Project(second.api, project.name).read("a.txt"), "kept");
      } finally {
        await Promise.all([first.stop(), second?.stop()]);
      }
    });
  });
}

it("a folder that has lost its store takes a backup, and a new store", async (t) => {
  const data = await folderFor(t);
  const first = await startSaferoom({ settings, data });
  const project = new Project(first.api);
  const saferoom = async (...args) => {
    const { status, stderr } = await run(program, [...args, "--config", first.config]);
    assert.equal(status, 0, stderr);
  };
  const loseStore = () => run("sh", ["-c", "rm store/saferoom.db*"], { cwd: data });
  try {
    await project.put("a.txt", "kept");
    await saferoom("backup", `${data}/backup.db`);
  } finally {
    await first.stop();
  }
  for (const args of [["init"], ["restore", `${data}/backup.db`]]) {
    assert.equal((await loseStore()).status, 0);
    await saferoom(...args);
  }
  const second = await startSaferoom({ settings, data });
  await new Project(second.api, project.name)
    .read("a.txt")
    .then((text) => assert.equal(text, "kept"))
    .finally(second.stop);
});

it("dev names what keeps it from starting", async (t) => {
  const data = await folderFor(t);
  const taken = await listen();
  t.after(taken.close);
  for (const [args, pattern] of [
    [["--port", `${taken.port}`], /Cannot listen on port.*--port/],
    [["--set", "limits.file_sise=1"], /no setting "limits\.file_sise"/],
    [["--set", "limits.file_size=big"], /limits\.file_size: "big" is not a size/],
    [["--set", "trusted_origins=http://example.com"], /plain http off loopback/],
  ]) {
    const result = await run(program, ["dev", "--json", "--port", "0", "--data", data, ...args]);
    assert.deepEqual([result.status, result.stdout], [1, ""]);
    assert.match(result.stderr, pattern);
  }
});
