import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import http2 from "node:http2";
import { json } from "node:stream/consumers";
import { it } from "node:test";
import tls from "node:tls";

import { deploySaferoom } from "../support/deploy.js";
import { filesHolding } from "../support/disk.js";
import { send } from "../support/http.js";
import { isRunning, processesNamed } from "../support/processes.js";
import { servers } from "../support/saferoom.js";
import { assertProblem, Project, sha256, underEachServer } from "../support/suite.js";
import { until } from "../support/wait.js";

const PROGRAMS = ["saferoom-api.fcgi", "saferoom-preview.fcgi"];
const poolsOf = (room) => PROGRAMS.map((name) => processesNamed(room.server_pid, name));

function deploymentTests(room) {
  const headers = { "accept-encoding": "gzip" };

  it("each name gets its own certificate", async () => {
    for (const { hostname, port } of [new URL(room.app_origin), new URL(room.preview_origin)]) {
      const options = { servername: hostname, rejectUnauthorized: false };
      const socket = tls.connect(port, "127.0.0.1", options);
      await once(socket, "secureConnect");
      const { subject } = socket.getPeerCertificate();
      socket.destroy();
      assert.equal(subject.CN, hostname);
    }
  });

  it("files are written and previewed, whatever the server's rules for other sites", async () => {
    const project = new Project(room.api);
    for (const name of ["a.txt", ".htaccess", "a.inc", "a~", "a.php", "a.fcgi"]) {
      for (const content of [name.repeat(40), name.repeat(50_000)]) {
        const written = await project.call("PUT", `/files/${name}`, content, headers);
        assert.equal(written.headers.etag, `"${written.json.sha256}"`);
        const link = await project.ok("POST", "/links", { path: name });
        const reply = await send("GET", link.content_url);
        assert.equal(reply.text, content);
        assert.match(reply.headers["content-security-policy"], /^sandbox allow-scripts;[^,]*$/);
      }
    }
  });

  it("an HTTP/2 upload with no length is stored whole, or not at all", async (t) => {
    const { host, hostname, port } = new URL(room.app_origin);
    const options = { servername: hostname, rejectUnauthorized: false };
    const session = http2.connect(`https://127.0.0.1:${port}`, options);
    t.after(() => session.destroy());
    const project = new Project(room.api);
    const content = randomBytes(2 << 20);
    const startUpload = (name, signal) => {
      const path = `/api/v1${project.route}/files/${name}`;
      const authorization = `Bearer ${room.api.key}`;
      const head = { ":method": "PUT", ":authority": host, ":path": path, authorization };
      return session.request(head, { signal }).on("error", () => {});
    };
    const canceller = new AbortController();
    const cancelled = startUpload("cancelled", canceller.signal);
    await new Promise((resolve) => cancelled.write(content, resolve));
    canceller.abort();
    const whole = startUpload("whole");
    whole.end(content);
    assert.equal((await json(whole)).sha256, sha256(content));
    assert.deepEqual(await project.paths(), ["whole"]);
  });

  it("the other site is served as before, with none of our headers", async () => {
    const reply = await send("GET", `${room.other_origin}/`);
    assert.equal(reply.text, "The other site");
    assert.equal(reply.headers["content-security-policy"], undefined);
    assert.equal((await send("GET", `${room.other_origin}/healthz`)).status, 404);
    assert.equal((await send("GET", `${room.preview_origin}/icons/index.html`)).status, 404);
  });

  it("neither host answers over plain http", async () => {
    const link = await new Project(room.api).link("a.txt", "a");
    for (const url of [new URL(link.content_url), new URL(`${room.app_origin}/healthz`)]) {
      const reply = await send("GET", room.other_origin + url.pathname, {
        headers: { host: url.host },
      });
      assert.equal(reply.status, 404);
    }
  });

  it("the access log has each request and its id, and no log has a link or a key", async () => {
    const { url, content_url } = await new Project(room.api).link("a.txt", "a");
    const token = url.split("/").at(-2);
    const [api, key] = [`${room.app_origin}/api/v1`, room.api.key];
    const asked = [url, content_url, `${url}x`, `${content_url}/../../../..`, `${content_url}%00`];
    asked.push(`${room.preview_origin}/.saferoom/spool/${token}`);
    asked.push(`${api}/keys/${key}`, `${api}/keys?key=${key}`, `${api}/links/${token}`);
    for (const each of asked) await send("GET", each, { headers: { referer: url } });

    // Both servers log an error about a request whose program dies under it.
    const previews = poolsOf(room)[1];
    previews.forEach((pid) => process.kill(pid, "SIGSTOP"));
    const cutOff = send("GET", url, { headers: { referer: url } });
    await room.api.ok("GET", "/projects");
    previews.forEach((pid) => process.kill(pid, "SIGKILL"));
    await cutOff;

    const last = await until(async () => {
      const { status, headers } = await send("GET", url);
      return status === 200 && headers["x-request-id"];
    });
    const { headers } = await room.api.call("GET", "/keys?limit=1");
    const lines = [
      `example-preview\\.net .* "GET - HTTP/1\\.1" 200 \\d+ \\d+ ${last}`,
      `app\\.example\\.com .* "GET /api/v1/keys HTTP/1\\.1" 200 .* ${headers["x-request-id"]}`,
    ];
    const log = () => readFile(`${room.folder}/run/saferoom-access.log`, "utf8");
    for (const line of lines) await until(async () => new RegExp(line).test(await log()));
    for (const secret of [token, key]) {
      assert.deepEqual(filesHolding(`${room.folder}/run`, secret), []);
    }
  });

  it("unsafe settings give 503 and a reason in the log, until they are mended", async () => {
    const good = await readFile(room.config, "utf8");
    const programs = poolsOf(room).flat();
    const health = () => send("GET", `${room.app_origin}/healthz`);
    await writeFile(room.config, `${good}preview_origin = "https://preview.example.com"\n`);
    programs.forEach((pid) => process.kill(pid));
    await until(() => !programs.some(isRunning));
    await until(async () => assertProblem(await health(), 503, "unavailable", /settings/));
    await until(async () => /same site, example\.com/.test(await room.log()));
    await writeFile(room.config, good);
    await until(async () => (await health()).status === 200);
  });
}

const overHttps = { secure: true, settings: { "server.processes": 4 } };
underEachServer("A deployment over https", overHttps, deploymentTests, deploySaferoom);

function balancerTests(room) {
  it("uploads and previews work, and links keep the public address", async () => {
    const content = randomBytes(200_000).toString("hex");
    const link = await new Project(room.api).link("a.txt", content);
    assert.ok(link.content_url.startsWith(`${room.preview_origin}/`));
    const reply = await send("GET", link.content_url);
    assert.equal(reply.text, content);
    assert.match(reply.headers["content-security-policy"], /^sandbox allow-scripts;/);
  });

  it("the client is the one that the balancer saw, whatever it claims", async () => {
    await room.api.ok("POST", "/keys", { role: "ingest" }, { "x-forwarded-for": "203.0.113.9" });
    const trail = JSON.stringify(await room.api.ok("GET", "/audit"));
    assert.deepEqual([...new Set(trail.match(/"\d+\.\d+\.\d+\.\d+"/g))], ['"127.0.0.1"']);
  });

  if (room.server === "apache") {
    it("the worker fills the pools over plain HTTP", () =>
      until(() => poolsOf(room).every((pool) => pool.length >= 3)));
  }
}

const behindBalancer = {
  secure: "by a balancer",
  settings: { "server.processes": 4, trusted_proxies: "127.0.0.2" },
};
underEachServer("Behind a balancer that ends TLS", behindBalancer, balancerTests, deploySaferoom);

/**
 * mod_fcgid sleeps only when every process is busy. So bursts of 30 cannot meet the sleep if more
 * than 30 processes were there before them, and the same ones still are.
 */
async function assertBurstsFindFreeProcesses(room, urls, retired = []) {
  const warm = await until(() => {
    const pools = poolsOf(room).map((pool) => pool.filter((pid) => !retired.includes(pid)));
    return pools.every((pool) => pool.length >= 48) && pools.flat();
  });
  for (const url of urls) {
    for (let burst = 0; burst < 50; burst++) {
      const replies = await Promise.all(Array.from({ length: 30 }, () => send("GET", url)));
      assert.deepEqual(new Set(replies.map((reply) => reply.status)), new Set([200]));
    }
  }
  assert.deepEqual(warm.filter(isRunning), warm);
}

if (servers.includes("apache")) {
  it("a stock Apache's pools are filled after a start and after a graceful reload", async (t) => {
    const room = await deploySaferoom({ server: "apache" });
    t.after(room.stop);
    const link = await new Project(room.api).link("a.txt", "a");
    const urls = [link.content_url, `${room.app_origin}/healthz`];
    await assertBurstsFindFreeProcesses(room, urls);
    const retired = poolsOf(room).flat();
    process.kill(room.server_pid, "SIGUSR1");
    await assertBurstsFindFreeProcesses(room, urls, retired);
  });
}
