// How soon an agent learns of its error, and what each tool and command costs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";

import { chromium } from "playwright-core";

import { Person } from "../support/commands.js";
import { Mcp } from "../support/mcp.js";
import { startPlainServer } from "../support/plain-server.js";
import { openProject } from "../support/ports.js";
import { makeFolder, newProject, servers, startSaferoom } from "../support/saferoom.js";
import { interleave, median, printTable, timed } from "./measure.js";

const ROUNDS = Number(process.env.SAFEROOM_ROUNDS ?? 7);
const PAGE = '<!doctype html><h1>App</h1><script type="module" src="main.js"></script>';

const range = (count) => Array.from({ length: count }, (_, index) => index);
const text = (size) =>
  randomBytes(size / 2)
    .toString("hex")
    .replace(/(.{79})./g, "$1\n");
const newName = () => `missing_${randomBytes(4).toString("hex")}`;

/** `count` files, of which all but the page have `size` bytes. */
function app(count, size, folder = "") {
  const files = range(count - 2).map((index) => [`${folder}data/${index}.txt`, text(size)]);
  return { [`${folder}index.html`]: PAGE, [`${folder}main.js`]: "", ...Object.fromEntries(files) };
}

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

async function feedback(room) {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const open = async () => new Mcp(await openProject(room.api, app(2)));
  const [plain, warm] = [await startPlainServer(), await open()];
  await writeToError(warm, "serve");
  const cases = {
    warm: () => writeToError(warm, "preview_logs"),
    async cold() {
      const mcp = await open();
      return writeToError(mcp, "serve").finally(() => mcp.use("stop"));
    },
    launched: () => launchToError(plain, executablePath),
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
    row("Playwright launched for the check, ms", got.launched.ms),
    row("times faster with the page open", got.launched.ms / got.warm.ms, "2 or more"),
  ];
}

/** Gives {name: median ms}. A step may be [prepare, work], and then only the second is timed. */
async function timeEach(steps) {
  const figures = {};
  for (const [name, step] of Object.entries(steps)) {
    const [work, prepare] = [step].flat().reverse();
    const times = [];
    while (times.length < ROUNDS) {
      await prepare?.();
      times.push(await timed(work));
    }
    figures[name] = median(times);
  }
  return figures;
}

async function tools(room, { count, size, fileSize, lines, side }) {
  const mcp = new Mcp(await openProject(room.api, app(count, size)));
  const use = (name, args) => () => mcp.use(name, args);
  const write = () => mcp.use("write_file", { path: ".a/a.txt", content: `${text(fileSize)}!` });
  const chatter = `for (let i = 0; i < ${lines}; i++) console.log(i)`;
  await mcp.use("write_file", { path: "main.js", content: chatter });
  return timeEach({
    write_file: write,
    edit_file: [write, use("edit_file", { path: ".a/a.txt", old_text: "!", new_text: "?" })],
    read_file: use("read_file", { path: ".a/a.txt" }),
    list_files: use("list_files"),
    delete_file: [write, use("delete_file", { path: ".a/a.txt" })],
    serve: use("serve"),
    preview_logs: use("preview_logs", { since: 0 }),
    run_js: use("run_js", { code: chatter }),
    screenshot: use("screenshot", { width: side, height: side }),
    share: use("share"),
    stop: [() => mcp.project.serve({ wait_ms: 0 }), use("stop")],
  });
}

async function commands(room, { count, size, fileSize, errors, side }) {
  const folder = await makeFolder();
  const person = new Person(folder, room, newProject());
  const run =
    (...args) =>
    async () => {
      const { status, stderr } = await person.run(args);
      assert.equal(status, 0, stderr);
    };
  const line = (index) => JSON.stringify({ message: `order ${index} failed`, source: "shop" });
  person.save({ errors: range(errors).map(line).join("\n") });
  const [from, to] = [0, 1].map((hours) => new Date(Date.now() + hours * 3.6e6).toISOString());
  const figures = await timeEach({
    "saferoom serve, all new": [() => person.save(app(count, size, "a/")), run("serve", "a")],
    "saferoom serve, no change": run("serve", "a"),
    "saferoom preview": [() => person.save({ "a.txt": text(fileSize) }), run("preview", "a.txt")],
    "saferoom logs": run("logs"),
    "saferoom run-js": run("run-js", "console.log(1)"),
    "saferoom screenshot": run("screenshot", "a.png", `--width=${side}`, `--height=${side}`),
    "saferoom errors send": run("errors", "send", "errors"),
    "saferoom diagnose --wait": run("diagnose", "--wait", `--from=${from}`, `--to=${to}`),
  });
  await room.api.ok("DELETE", `/projects/${person.env.SAFEROOM_PROJECT}`);
  rmSync(folder, { recursive: true });
  return figures;
}

const SMALL = { count: 3, size: 1000, fileSize: 1000, lines: 1, errors: 1, side: 320 };
const LARGE = { count: 400, size: 20_000, fileSize: 2e6, lines: 500, errors: 20_000, side: 2560 };

for (const server of servers) {
  const room = {
    server,
    ...(await startSaferoom({ server, settings: { "browser.enabled": true } })),
  };
  try {
    printTable(await feedback(room));
    if (server !== servers.at(-1)) continue;
    const measure = async (input) => ({
      ...(await tools(room, input)),
      ...(await commands(room, input)),
    });
    const [small, large] = [await measure(SMALL), await measure(LARGE)];
    console.log("\nLarge: 400 files in 8 MB, a 2 MB file, 500 lines, 20,000 errors, 2560 pixels");
    printTable(
      Object.keys(small).map((call) => ({
        call,
        "small ms": small[call],
        "large ms": large[call],
      })),
    );
  } finally {
    await room.stop();
  }
}
