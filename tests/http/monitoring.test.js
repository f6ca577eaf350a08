import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readlinkSync } from "node:fs";
import { it } from "node:test";

import { send } from "../support/http.js";
import { processesNamed, procFile } from "../support/processes.js";
import { assertProblem, Project, underEachServer } from "../support/suite.js";
import { until } from "../support/wait.js";

const linesOf = (room) => room.log().match(/\{"time".*\}/g)?.map(JSON.parse) ?? [];

/** The one line of the log that is about a reply. */
async function lineFor(room, reply) {
  const id = reply.headers["x-request-id"];
  const find = () => linesOf(room).filter((line) => line.request_id === id);
  await until(() => find().length);
  assert.equal(find().length, 1);
  return find()[0];
}

/** Gives {"name{labels}": value}, and asserts that each sample follows its own HELP and TYPE. */
async function scrape(room, key = room.api_key) {
  const headers = { authorization: `Bearer ${key}` };
  const reply = await send("GET", `${room.app_origin}/metrics`, { headers });
  assert.equal(reply.headers["content-type"], "text/plain; version=0.0.4; charset=utf-8");
  const samples = {};
  for (const family of reply.text.split(/^# HELP /m).slice(1)) {
    const [, name, lines] = /^(\w+) .+\n# TYPE \1 (?:counter|gauge|histogram)\n((?:.+\n)+)$/.exec(family);
    for (const line of lines.trimEnd().split("\n")) {
      const [, series, value] = /^(\w+(?:\{\w+="[^"]+"(?:,\w+="[^"]+")*\})?) ([\d.e+-]+)$/.exec(line);
      assert.ok(series.startsWith(name) && !(series in samples), line);
      samples[series] = Number(value);
    }
  }
  return samples;
}

function logTests(room) {
  it("a refusal is logged once under its caller's id, without what was sent", async () => {
    const reply = await room.api.call("GET", "/projects/nowhere/files/secret-name?x=secret-query");
    const { time, ...line } = await lineFor(room, reply);
    assert.match(reply.headers["x-request-id"], /^[0-9a-f]{16}$/);
    assert.ok(Math.abs(Date.parse(time) - Date.now()) < 60_000);
    assert.deepEqual(line, {
      level: "warning",
      program: "saferoom-api",
      code: reply.json.code,
      request_id: reply.headers["x-request-id"],
      client: "127.0.0.1",
      method: "GET",
      route: "/api/v1/projects/{project}/files/{path...}",
      status: 404,
    });
  });

  it("a refused link is logged without the link", async () => {
    const project = new Project(room.api);
    const link = await project.link("a.txt", "a");
    await project.ok("DELETE", `/links/${link.id}`);
    const line = await lineFor(room, await send("GET", link.content_url));
    assert.deepEqual([line.program, line.code], ["saferoom-preview", "link_expired"]);
    assert.ok(!room.log().includes(link.url.split("/").at(-2)));
  });

  it("the server's own failure gives the caller an id, and the operator the cause", async () => {
    const rename = (from, to) =>
      execFileSync("sqlite3", [
        ...["-cmd", ".timeout 10000", `${room.data}/store/saferoom.db`],
        `ALTER TABLE ${from} RENAME TO ${to}`,
      ]);
    const failures = async () => (await scrape(room))['saferoom_failures_total{program="api"}'];
    const before = await failures();
    rename("budget_days", "elsewhere");
    const reply = await room.api.call("GET", "/budget");
    rename("elsewhere", "budget_days");
    const problem = assertProblem(reply, 503, "unavailable");
    const line = await lineFor(room, reply);
    assert.deepEqual([line.level, line.request_id], ["error", problem.request_id]);
    assert.match(line.message, /no such table: budget_days/);
    assert.doesNotMatch(reply.text, /budget_days/);
    assert.equal(await failures(), before + 1);
  });

  it("a trusted proxy names the client, and the client cannot name itself", async () => {
    const forwarded = { "x-forwarded-for": "203.0.113.9, 192.0.2.7, 10.1.2.3" };
    const reply = await room.api.call("GET", "/nothing", undefined, forwarded);
    assert.equal((await lineFor(room, reply)).client, "192.0.2.7");
  });
}

function metricsTests(room) {
  it("metrics count the requests of every process, and what the store holds", async () => {
    const before = await scrape(room);
    const link = await new Project(room.api).link("a.txt", "a");
    const replies = await Promise.all(Array.from({ length: 6 }, () => send("GET", link.url)));
    await room.api.ok("POST", "/errors", [{ message: "one" }, { message: "two" }]);
    assert.equal(new Set(replies.map((reply) => reply.headers["x-request-id"])).size, 6);
    const after = await scrape(room);
    const growth = (series) => after[`saferoom_${series}`] - before[`saferoom_${series}`];
    assert.ok(growth('requests_total{program="preview",status="200"}') >= 6);
    assert.ok(growth('request_duration_seconds_bucket{program="preview",le="+Inf"}') >= 6);
    assert.ok(growth('request_duration_seconds_sum{program="preview"}') > 0);
    assert.deepEqual(["projects", "links", "errors_received_total"].map(growth), [1, 1, 2]);
    assert.ok(after.saferoom_store_bytes > 0 && after.saferoom_disk_free_bytes > 0);
  });

  it("metrics and status need a key, and a monitor key reads nothing else", async () => {
    const { key } = await room.api.ok("POST", "/keys", { role: "monitor" });
    assert.equal((await scrape(room, key)).saferoom_budget_limit_tokens, 480_000);
    assert.equal((await room.api.as(key).ok("GET", "/status")).web_server, room.server);
    assertProblem(await room.api.as(key).call("GET", "/errors"), 403, "role_not_allowed");
    assertProblem(await send("GET", `${room.app_origin}/metrics`), 401, "missing_key");
    assertProblem(await room.api.as().call("GET", "/status"), 401, "missing_key");
  });

  it("status and metrics tell whether the worker runs", async () => {
    const worker = async () => (await room.api.ok("GET", "/status")).worker;
    await until(async () => (await worker()).swept_at);
    // `saferoom dev` would start another at once.
    process.kill(room.pid, "SIGSTOP");
    try {
      process.kill(room.worker_pid, "SIGKILL");
      await until(async () => (await worker()).processes === 0);
      assert.equal((await scrape(room))['saferoom_processes{program="worker"}'], 0);
    } finally {
      process.kill(room.pid, "SIGCONT");
    }
    await until(async () => (await worker()).processes === 1);
  });
}

/** The files that a process has open for writing. */
function filesWrittenBy(pid) {
  const writes = (fd) => /^flags:\s+\d*[12]$/m.test(procFile(pid, `fdinfo/${fd}`));
  return readdirSync(`/proc/${pid}/fd`)
    .filter(writes)
    .map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
}

function confinementTests(room) {
  it("both programs are filtered, and Landlock keeps previews from writing the store", async () => {
    await send("GET", (await new Project(room.api).link("a.txt", "a")).url);
    const { preview } = await room.api.ok("GET", "/status");
    const pools = ["api", "preview"].map((each) =>
      processesNamed(room.pid, `saferoom-${each}.fcgi`),
    );
    const filters = (pid) => Number(/^Seccomp_filters:\s+(\d+)/m.exec(procFile(pid, "status"))[1]);
    await until(() => pools.flat().every((pid) => filters(pid) > filters("self")));
    // SQLite opens the log's index for writing wherever it can.
    const written = await until(() => pools.map((pool) => pool.flatMap(filesWrittenBy).join()));
    assert.match(written[0], /saferoom\.db-shm/);
    assert.equal(/saferoom\.db/.test(written[1]), !preview.landlock);
  });
}

const settings = { trusted_proxies: "127.0.0.1, 10.0.0.0/8" };
underEachServer("Monitoring", { settings }, (room) => {
  logTests(room);
  confinementTests(room);
  metricsTests(room);
});
