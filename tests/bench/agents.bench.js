// How soon an agent learns of its error, and what each tool and command costs.
// Arguments, if any, name the sizes to run.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { chromium } from "playwright-core";

import { Person } from "../support/commands.js";
import { jsonLines } from "../support/errors.js";
import { Mcp } from "../support/mcp.js";
import { startPlainServer } from "../support/plain-server.js";
import { openProject } from "../support/ports.js";
import { makeFolder, newProject, servers, startSaferoom } from "../support/saferoom.js";
import { until } from "../support/wait.js";
import { NO_RATE_LIMITS } from "./floor.js";
import { Inputs, SIZES, TENFOLD_LIMITS } from "./inputs.js";
import { cpuMicroseconds, interleave, median, printTable, timed } from "./measure.js";

const ROUNDS = Number(process.env.SAFEROOM_ROUNDS ?? 3);
const PAGE = '<!doctype html><h1>App</h1><script type="module" src="main.js"></script>';

const SETTINGS = { ...TENFOLD_LIMITS, ...NO_RATE_LIMITS, "browser.enabled": true };
const STEP_MS = 1000;

const names = new Inputs("names");
const newName = () => `missing_${names.bytes(4).toString("hex")}`;

/** Writes a script that throws, and then calls `tool` until the error is in a result. */
async function writeToError(mcp, tool) {
  const name = newName();
  const ms = await timed(async () => {
    await mcp.use("write_file", { path: "main.js", content: `${name}()` });
    for (let result = await mcp.use(tool); !result.includes(name);) {
      assert.match(result, /has not loaded yet/);
      result = await mcp.use("preview_logs");
    }
  });
  return { ms };
}

/** The same check by a browser that is launched for it. Node and Playwright are already loaded. */
async function launchToError(plain, executablePath) {
  const name = newName();
  const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"];
  let browser;
  const ms = await timed(async () => {
    plain.files = { "index.html": PAGE, "main.js": `${name}()` };
    browser = await chromium.launch({ executablePath, args });
    const page = await browser.newPage();
    const [error] = await Promise.all([page.waitForEvent("pageerror"), page.goto(plain.origin)]);
    assert.ok(error.message.includes(name));
  });
  await browser.close();
  return { ms };
}

/** Waits until the worker has started its spare browser, which would fall in the next timing. */
async function settle(room) {
  await sleep(1100);
  await until(async () => {
    const before = cpuMicroseconds(room.pid);
    await sleep(200);
    return cpuMicroseconds(room.pid) - before < 20_000;
  });
}

async function feedback(room) {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const open = async () =>
    new Mcp(await openProject(room.api, { "index.html": PAGE, "main.js": "" }));
  const [plain, warm] = [await startPlainServer(), await open()];
  await writeToError(warm, "serve");
  async function cold() {
    const mcp = await open();
    return writeToError(mcp, "serve").finally(() => mcp.use("stop"));
  }
  const cases = {
    launched: () => settle(room).then(() => launchToError(plain, executablePath)),
    warm: () => writeToError(warm, "preview_logs"),
    cold: () => settle(room).then(cold),
    again: cold,
  };
  const got = await interleave(cases, ROUNDS);
  await Promise.all([plain.close(), warm.use("stop")]);
  const row = (name, figure, target) => ({
    [`write to error, ${room.server}`]: name,
    figure,
    target,
  });
  return [
    row("page already open, ms", got.warm.ms, "under 500"),
    row("cold, ms", got.cold.ms, "under 2000"),
    row("cold, straight after another cold check, ms", got.again.ms),
    row("Playwright launched for the check, ms", got.launched.ms),
    row("times faster with the page open", got.launched.ms / got.warm.ms, "2 or more"),
    row("times faster when cold", got.launched.ms / got.cold.ms, "2 or more"),
  ];
}

/** The median of ROUNDS runs, or of as many as start within STEP_MS. */
async function timeStep(work, prepare) {
  const end = performance.now() + STEP_MS;
  const times = [];
  while (times.length < ROUNDS && performance.now() < end) {
    await prepare?.();
    times.push(await timed(work));
  }
  return median(times);
}

/** Gives {name: ms}. A step may be [prepare, work], and then only the second is timed. */
async function timeEach(steps) {
  const figures = {};
  for (const [name, step] of Object.entries(steps)) {
    figures[name] = await timeStep(...[step].flat().reverse()).catch((error) => {
      console.log(`${name} failed: ${error.message.split("\n")[0]}`);
      process.exitCode = 1;
      return "failed";
    });
  }
  return figures;
}

const chatter = ({ lines }) => `for (let i = 0; i < ${lines}; i++) console.log(i)`;

/** Its page runs only main.js, so that the figures are ours and not Chromium's. */
const quietApp = (inputs, size) => ({
  ...inputs.app({ files: size.files - 1, bytes: size.bytes - 1000 }),
  "index.html": PAGE,
  "main.js": chatter(size),
});

async function tools(room, size) {
  const inputs = new Inputs(`tools ${size.name}`);
  const mcp = new Mcp(await openProject(room.api, quietApp(inputs, size)));
  const use = (name, args) => () => mcp.use(name, args);
  const text = inputs.script(size.bytes / 4);
  const path = ".notes/a.txt";
  const write = () => mcp.use("write_file", { path, content: `${newName()}${text}@` });
  const figures = await timeEach({
    "tools/list": () => mcp.request("tools/list"),
    write_file: write,
    edit_file: [write, use("edit_file", { path, old_text: "@", new_text: "?" })],
    read_file: use("read_file", { path }),
    "read_file, misspelt": () => mcp.misuse("read_file", { path: "a.txt" }),
    list_files: use("list_files"),
    delete_file: [write, use("delete_file", { path })],
    serve: use("serve"),
    preview_logs: use("preview_logs", { since: 0 }),
    "write_file to a served app": () =>
      mcp.use("write_file", { path: "main.js", content: `${chatter(size)}; // ${newName()}` }),
    run_js: [use("preview_logs"), use("run_js", { code: chatter(size) })],
    screenshot: use("screenshot", { width: size.side, height: size.side }),
    share: use("share"),
    stop: [() => mcp.project.serve({ wait_ms: 0 }), use("stop")],
  });
  await mcp.project.ok("DELETE", "");
  return figures;
}

async function commands(room, size) {
  const inputs = new Inputs(`commands ${size.name}`);
  const folder = await makeFolder();
  const person = new Person(folder, room, newProject());
  const run =
    (...args) =>
    async () => {
      const { status, stderr } = await person.run(args);
      assert.equal(status, 0, stderr);
    };
  const onServer = (...args) => run(...args, "--config", `${room.data}/saferoom-dev.conf`);
  const save = (files) =>
    person.save(
      Object.fromEntries(Object.entries(files).map(([name, text]) => [`a/${name}`, text])),
    );
  const error = () => ({
    message: `${inputs.words(2)} ${inputs.below(1e6)} failed`,
    source: "shop",
  });
  person.save({ errors: jsonLines(Array.from({ length: size.errors }, error)) });
  const [from, to] = [0, 1].map((hours) => new Date(Date.now() + hours * 3.6e6).toISOString());
  const figures = await timeEach({
    "saferoom serve, all new": [() => save(quietApp(inputs, size)), run("serve", "a")],
    "saferoom serve, one change": [
      () => save({ "src/0.js": `// ${newName()}` }),
      run("serve", "a"),
    ],
    "saferoom serve, no change": run("serve", "a"),
    "saferoom preview": [
      () => person.save({ "a.txt": inputs.script(size.bytes / 4) }),
      run("preview", "a.txt"),
    ],
    "saferoom logs": run("logs"),
    "saferoom run-js": run("run-js", chatter(size)),
    "saferoom screenshot": run(
      "screenshot",
      "a.png",
      `--width=${size.side}`,
      `--height=${size.side}`,
    ),
    "saferoom errors send": run("errors", "send", "errors"),
    "saferoom diagnose --wait": run("diagnose", "--wait", `--from=${from}`, `--to=${to}`),
    "saferoom key create": onServer("key", "create", "--role", "operator"),
    "saferoom key list": onServer("key", "list"),
    "saferoom login-link": onServer("login-link"),
    "saferoom audit": onServer("audit"),
    "saferoom config": onServer("config", "lighttpd"),
    "saferoom backup": [
      () => rmSync(person.path("copy"), { force: true }),
      onServer("backup", "copy"),
    ],
    "saferoom doctor": run("doctor"),
  });
  await room.api.ok("DELETE", `/projects/${person.env.SAFEROOM_PROJECT}`);
  rmSync(folder, { recursive: true });
  return figures;
}

async function everyCall(room) {
  const more = [
    { errors: 1, side: 320 },
    { errors: 20_000, side: 1280 },
    { errors: 200_000, side: 2560 },
  ];
  const rows = {};
  for (const [index, usual] of SIZES.entries()) {
    if (process.argv.length > 2 && !process.argv.includes(usual.name)) continue;
    const size = { ...usual, ...more[index] };
    const figures = { ...(await tools(room, size)), ...(await commands(room, size)) };
    for (const [call, ms] of Object.entries(figures))
      (rows[call] ??= { call })[`${size.name} ms`] = ms;
    console.log(
      `${size.name}: ${size.files} files in ${size.bytes >> 10} KiB, one file a quarter of that, ` +
        `${size.lines} console lines, ${size.errors} errors, ${size.side} pixels a side`,
    );
  }
  return Object.values(rows);
}

for (const server of servers) {
  const room = { server, ...(await startSaferoom({ server, settings: SETTINGS })) };
  try {
    if (process.argv.length === 2) printTable(await feedback(room));
    if (server === servers.at(-1)) printTable(await everyCall(room));
  } finally {
    await room.stop();
  }
}
