import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmod, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { send } from "./http.js";
import { isInstalled, moveInstall } from "./installed.js";

export const top = fileURLToPath(new URL("../..", import.meta.url));
export const build = path.resolve(top, process.env.SAFEROOM_BUILD ?? "build");
export const program = isInstalled ? "/usr/bin/saferoom" : path.join(build, "saferoom");
export const servers = (process.env.SAFEROOM_SERVERS ?? "apache,lighttpd").split(",");

export const GRANTS = { grants: process.env.SAFEROOM_GRANTS ?? true };
const TEST_SETTINGS = {
  "server.processes": 16,
  "dev.examples": false,
  "browser.enabled": false,
  ...GRANTS,
};

/** A new folder that the server's user can pass through, also when the tests run as root. */
export async function makeFolder() {
  const folder = await mkdtemp(path.join(tmpdir(), "saferoom-test-"));
  await chmod(folder, 0o755);
  return folder;
}

/** Calls the API with one key. Each method gives what `send` gives. */
export class Client {
  constructor(appOrigin, key) {
    this.appOrigin = appOrigin;
    this.key = key;
  }

  as(key) {
    return new Client(this.appOrigin, key);
  }

  call(method, route, body, headers = {}) {
    return send(method, `${this.appOrigin}/api/v1${route}`, {
      body,
      headers: { ...(this.key && { authorization: `Bearer ${this.key}` }), ...headers },
    });
  }

  /** Like `call`, but asserts success and gives the JSON, if there is any. */
  async ok(method, route, body, headers) {
    const reply = await this.call(method, route, body, headers);
    assert.ok(reply.status < 300, `${method} ${route}: ${reply.status} ${reply.text}`);
    return reply.bytes.length ? reply.json : undefined;
  }

  /** Writes {path: string or Buffer} in one batch. */
  write(project, files, options = {}) {
    return this.ok("POST", `/projects/${project}/batch`, {
      ...options,
      files: Object.entries(files).map(([name, content]) => ({
        path: name,
        content_base64: Buffer.from(content).toString("base64"),
      })),
    });
  }
}

async function startDev(folder, { server, settings, env, port = 0, command = program }) {
  const child = spawn(
    command,
    [
      ...["dev", "--json", "--port", `${port}`, "--server", server, "--data", folder],
      ...Object.entries(settings).flatMap(([name, value]) => ["--set", `${name}=${value}`]),
    ],
    { stdio: ["ignore", "pipe", "pipe"], env: { ...process.env, ...env } },
  );
  const exited = once(child, "exit");
  const abandon = () => child.kill();
  let log = "";
  process.on("exit", abandon);
  child.stderr.on("data", (chunk) => (log += chunk));

  async function stop() {
    child.kill();
    await exited;
    process.off("exit", abandon);
  }

  const [line] = await Promise.race([
    once(createInterface({ input: child.stdout }), "line"),
    once(child, "close").then(() => []),
  ]);
  if (!line) {
    await stop();
    throw new Error(`saferoom dev did not start:\n${log}`);
  }
  return { ...JSON.parse(line), pid: child.pid, log: () => log, stop };
}

/**
 * Runs `saferoom dev` on a free port, or on `port`. Gives its JSON line, with `api` (an admin
 * Client), `data`, `spool`, `pid`, `log()` and `stop()`. A `data` folder that was passed in is left
 * in place.
 */
export async function startSaferoom({ server = "lighttpd", settings, data, ...more } = {}) {
  const folder = data ?? (await makeFolder());
  const tidy = () => data || rm(folder, { recursive: true, force: true, maxRetries: 3 });
  const options = { server, settings: { ...TEST_SETTINGS, ...settings }, ...more };
  const started = await (isInstalled ? moveInstall : startDev)(folder, options).catch(
    async (error) => {
      await tidy();
      throw error;
    },
  );

  async function stop() {
    await started.stop();
    await tidy();
    assert.doesNotMatch(started.log(), /Sanitizer|runtime error:|Assertion .* failed/);
  }

  const api = new Client(started.app_origin, started.api_key);
  return { ...started, api, data: folder, spool: path.join(folder, "store/cache/spool"), stop };
}

let projects = 0;

/** A project name that no other test in this file has. */
export function newProject() {
  return `project-${++projects}`;
}
