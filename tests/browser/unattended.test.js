// No browser is opened here: the worker's own does the work.
import assert from "node:assert/strict";
import { chmod, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { inflateSync } from "node:zlib";

import { listen } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { childrenOf, isRunning, procFile, processTree } from "../support/processes.js";
import { run } from "../support/programs.js";
import { makeFolder, servers, startSaferoom } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const page = (script, body = "") => ({
  "index.html": `<!doctype html>${body}<script type=module src=/main.js></script>`,
  "main.js": script,
});

async function startWithBrowser(server, settings) {
  const saferoom = await startSaferoom({
    server,
    settings: { "browser.enabled": true, ...settings },
    env: { SAFEROOM_MODEL_KEY: "model-secret" },
  });
  const chromiums = () =>
    processTree(saferoom.pid).filter(
      (pid) => isRunning(pid) && procFile(pid, "comm").startsWith("chromium"),
    );
  const browsers = () => chromiums().filter((pid) => !procFile(pid, "cmdline").includes("--type="));
  async function serve(files) {
    const project = await openProject(saferoom.api, files);
    return { project, reply: await project.serve({ wait_ms: 25000 }) };
  }
  return { ...saferoom, chromiums, browsers, serve };
}

/** The size of a PNG, and its top left pixel, which no row filter changes. */
function lookAt(png) {
  const chunks = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    const data = png.subarray(at + 8, at + 8 + png.readUInt32BE(at));
    if (png.toString("latin1", at + 4, at + 8) === "IDAT") chunks.push(data);
  }
  const pixel = [...inflateSync(Buffer.concat(chunks)).subarray(1, 4)];
  return [png.readUInt32BE(16), png.readUInt32BE(20), pixel];
}

describe("the unattended browser", () => {
  let saferoom, cdn;

  before(async () => {
    cdn = await listen((request, response) => {
      response.setHeader("access-control-allow-origin", "*");
      response.setHeader("content-type", "text/javascript");
      response.end("export default 'from the CDN'");
    });
    saferoom = await startWithBrowser(servers[0], {
      "preview.cdns": `http://cdn.localhost:${cdn.port}`,
      "browser.pages": 2,
    });
  });
  after(() => Promise.all([saferoom.stop(), cdn.close()]));

  test("it gives serve, logs, run_js and screenshots with nobody watching", async () => {
    const { project, reply } = await saferoom.serve(page("\n  null.x", "<body bgcolor=red>"));
    assert.equal(reply.state, "ready");
    assert.deepEqual([reply.errors[0].source, reply.errors[0].line], ["main.js", 2]);

    await project.put(
      "main.js",
      `import said from "http://cdn.localhost:${cdn.port}/lib.js";
       document.body.style.background = "#0000ff"; console.log(said); export const n = 7;`,
    );
    const shot = await project.call("GET", "/ports/5173/screenshot?width=400&height=300");
    assert.deepEqual(lookAt(shot.bytes), [400, 300, [0, 0, 255]]);
    const logs = await project.logs(`since=${reply.next}&wait_ms=25000`);
    assert.deepEqual([logs.first_error, logs.entries[0].text], [null, "from the CDN"]);

    const code = "console.log((await import('./main.js')).n * 6)";
    assert.match((await project.ok("POST", "/run-js", { code })).text, /\b42\n$/);
    const tooWide = await project.call("GET", "/ports/5173/screenshot?width=9000");
    assert.equal(tooWide.status, 400);
  });

  test("Chromium's own sandbox is on, and it is not root", () => {
    const processes = saferoom.chromiums();
    const renderers = processes.filter((pid) => procFile(pid, "cmdline").includes("=renderer"));
    assert.ok(renderers.length > 0);
    for (const pid of renderers) assert.match(procFile(pid, "status"), /^Seccomp:\t2$/m);
    for (const pid of processes) {
      assert.doesNotMatch(procFile(pid, "status"), /^Uid:.*\t0\b/m);
      assert.doesNotMatch(procFile(pid, "cmdline"), /--no-sandbox|--remote-debugging-port/);
    }
  });

  test("a hang costs only that preview, and the next rev restarts it", async () => {
    const calm = await saferoom.serve(page("console.log('started')"));
    const { project, reply } = await saferoom.serve(page("for (;;);"));
    assert.equal(reply.state, "hung");
    assert.equal((await project.call("GET", "/ports/5173/screenshot")).status, 409);
    const shot = await calm.project.call("GET", "/ports/5173/screenshot");
    assert.deepEqual(lookAt(shot.bytes), [1280, 800, [255, 255, 255]]);
    const lines = (await calm.project.logs()).entries.map(({ text, count }) => [text, count]);
    assert.deepEqual(lines, [["started", 1]]);

    await project.put("main.js", "");
    assert.equal((await project.logs("wait_ms=25000")).state, "ready");
  });

  test("it steps in when a host does not do the work, and makes room within its cap", async () => {
    const project = await openProject(saferoom.api, { "lib.js": "export default 5" });
    await project.host();
    const code = "import n from './lib.js'; console.log(n)";
    assert.equal((await project.ok("POST", "/run-js", { code })).entries[0].text, "5");
    await until(() => saferoom.browsers().length === 2);
  });

  test("when the launcher is killed, a new worker brings a new one, and a spare", async () => {
    const former = processTree(saferoom.worker_pid);
    process.kill(childrenOf(saferoom.worker_pid)[0], "SIGKILL");
    await until(() => !former.some(isRunning) && /launcher was killed/.test(saferoom.log()));
    const spare = await until(() => saferoom.browsers()[0]);
    const { project, reply } = await saferoom.serve(page(""));
    assert.deepEqual([reply.state, isRunning(spare)], ["ready", true]);
    // It was the spare that had the page, and it is not used for another.
    await saferoom.api.ok("DELETE", project.route);
    await until(() => !isRunning(spare));
  });
});

test("a page that takes too much memory is closed, and so is one left idle", async (t) => {
  const settings = { "browser.memory": "700 MiB", "browser.idle": "3 s" };
  const saferoom = await startWithBrowser(servers.at(-1), settings);
  t.after(saferoom.stop);
  const hog = `const held = [];
    setInterval(() => held.length < 30 && held.push(new Uint8Array(50e6).fill(1)), 10);`;
  const project = await openProject(saferoom.api, page(hog));
  await project.serve({ wait_ms: 0 });
  await until(async () => /more than 700 MiB/.test((await project.logs("wait_ms=0")).text));

  await project.put("main.js", "");
  await until(async () => (await project.logs("wait_ms=0")).text.startsWith("Rev 2 loaded"));
  const used = saferoom.browsers();
  await until(() => !used.every(isRunning));
  await until(async () => (await saferoom.api.ok("GET", "/keys")).keys.length === 1);
});

test("a page in use is closed after browser.life, and opened again when needed", async (t) => {
  const saferoom = await startWithBrowser(servers.at(-1), { "browser.life": "1 s" });
  t.after(saferoom.stop);
  const project = await openProject(saferoom.api, page(""));
  // Each browser has a key of its own for as long as it has a page open.
  const keys = async () =>
    (await saferoom.api.ok("GET", "/keys")).keys
      .filter(({ name }) => name === "unattended browser")
      .map(({ id }) => id);
  await project.serve({ wait_ms: 0 });
  const first = await until(async () => (await keys())[0]);
  await until(async () => (await project.logs("wait_ms=0")) && !(await keys()).includes(first));
  await project.serve({ wait_ms: 0 });
  assert.notEqual(await until(async () => (await keys())[0]), first);
});

// The probe stands in for a browser that has been taken over: it ignores every policy.
test("inside the jail, only the preview, the API and the CDNs can be reached", async (t) => {
  const heard = [];
  const hear = (name) => listen((request, response) => response.end(`${heard.push(name)}`));
  const [other, cdn] = [await hear("other"), await hear("cdn")];
  const folder = await makeFolder();
  const program = path.join(folder, "probe");
  await writeFile(program, "");
  await chmod(program, 0o755);
  const saferoom = await startWithBrowser(servers.at(-1), {
    "browser.program": program,
    "preview.cdns": `http://cdn.localhost:${cdn.port}`,
  });
  t.after(() => Promise.all([saferoom.stop(), other.close(), cdn.close()]));
  t.after(() => rm(folder, { recursive: true }));

  const reach = (url, how) => `curl -s -m 20 -o /dev/null ${how} ${url}`;
  const [direct, gated] = ["--noproxy '*'", "--noproxy '' --socks5-hostname 127.0.0.1:1080"];
  const probe = (attempts) =>
    `#!/bin/sh\nPATH=/usr/bin\n${Object.entries(attempts)
      .map(([name, command]) => `${command} && got="$got ${name}"\n`)
      .join("")}echo "saferoom: reached$got." >&2\n`;
  const escapes = {
    port: reach(`http://127.0.0.1:${other.port}`, direct),
    store: `test -e ${saferoom.data}/store`,
    worker: `test -e /proc/${saferoom.worker_pid}/status`,
    key: "env | grep -q model-secret",
    write: `touch ${folder}/mark`,
  };
  const env = { SAFEROOM_MODEL_KEY: "model-secret" };
  const control = await run("/bin/sh", ["-c", probe(escapes)], { env });
  assert.match(control.stderr, /reached port store worker key write\./);
  assert.deepEqual(heard.splice(0), ["other"]);

  await chmod(folder, 0o777);
  await rm(path.join(folder, "mark"));
  const { port } = new URL(saferoom.app_origin);
  const throughGate = {
    gate_port: reach(`http://localhost:${other.port}`, gated),
    gate_name: reach(`http://other.localhost:${port}`, gated),
    preview: reach(`http://preview.localhost:${port}`, gated),
    cdn: reach(`http://cdn.localhost:${cdn.port}`, gated),
    api: reach(saferoom.app_origin, gated),
  };
  await writeFile(program, probe({ ...escapes, ...throughGate }));
  const { reply } = await saferoom.serve(page(""));
  assert.match(reply.text, /did not start: reached preview cdn api\./);
  assert.deepEqual([...new Set(heard)], ["cdn"]);
});

test("a browser that cannot be confined does not start, and each call says why", async (t) => {
  const data = await makeFolder();
  const settings = { "browser.enabled": true, "browser.program": path.join(data, "chromium") };
  const saferoom = await startSaferoom({ data, settings });
  t.after(() => saferoom.stop().then(() => rm(data, { recursive: true })));
  const project = await openProject(saferoom.api, page(""));
  const cause = /did not start: it cannot be confined: it would see the store/;
  const reply = await project.serve({ wait_ms: 25000 });
  assert.match(reply.text, cause);
  assert.equal(reply.state, "no_viewer");
  assert.doesNotMatch(reply.text, /no errors/i);
  assert.match((await project.call("POST", "/run-js", { code: "1" })).json.detail, cause);
  assert.match((await project.call("GET", "/ports/5173/screenshot")).json.detail, cause);
});
