// Errors in: the rate of intake, the queries on a full store, and the accuracy of grouping.
// ROWS sets the store's size. LABELLED names a folder of CSV files with the columns Content and
// EventId, such as Loghub's *_structured.csv; without it, a small model-made set is used.
import { execFile } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { jsonLines, listErrors } from "../support/errors.js";
import { build, servers, startSaferoom } from "../support/saferoom.js";
import { madeLogs } from "./made_logs.js";
import { cpuMicroseconds, median, percentile, printTable, sum, timed } from "./measure.js";

const ROWS = Number(process.env.ROWS ?? 1_000_000);
const BATCH = 1000;
const SENDERS = 3;
const DAY = 86_400_000;
const end = Date.now();

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const below = (limit) => Math.floor(random() * limit);
const hex = () => below(2 ** 31).toString(16).padStart(8, "0");

const things = "order payment invoice session cart report upload query message token".split(" ");
const actions = "load save delete update send fetch create verify parse commit".split(" ");
const details = [
  () => `${below(1e6)}: timed out after ${below(9000)} ms`,
  () => `for user u${below(5e4)}@example.com: not found`,
  () => `at postgres://app:${hex()}@10.0.${below(9)}.${below(250)}:5432: connection refused`,
];

/** One of 300 faults, of which a few make most of the rows. A tenth come with a stack. */
function errorAt(row) {
  const kind = Math.floor(300 ** random()) - 1;
  const [thing, action] = [things[kind % 10], actions[Math.floor(kind / 10) % 10]];
  return {
    timestamp: new Date(end - DAY + Math.floor((row * DAY) / ROWS)).toISOString(),
    level: ["error", "warn", "info"][kind % 3],
    source: `service-${kind % 7}`,
    environment: "production",
    message: `Could not ${action} ${thing} ${details[kind % 3]()}`,
    context: { request: hex(), status: 500 },
    stack:
      kind % 10 === 3
        ? `TypeError: no ${thing}\n    at ${action} (/app/src/${thing}.js:${kind}:7)\n` +
          "    at Layer.handle (/app/node_modules/express/lib/router/layer.js:95:5)"
        : undefined,
  };
}

async function fill({ api, pid, data }) {
  const bodies = Array.from({ length: ROWS / BATCH }, (_, batch) =>
    Buffer.from(jsonLines(Array.from({ length: BATCH }, (_, i) => errorAt(batch * BATCH + i)))),
  );
  const sender = api.as((await api.ok("POST", "/keys", { role: "ingest" })).key);
  const writes = [];
  const send = async () => {
    while (bodies.length) {
      const { accepted } = await sender.ok("POST", "/errors", bodies.shift());
      if (accepted !== BATCH) throw new Error(`Only ${accepted} errors were accepted.`);
    }
  };
  const write = async () => {
    for (; bodies.length; await sleep(50)) {
      writes.push(await timed(() => api.ok("PUT", "/projects/bench/files/a.txt", hex())));
    }
  };
  const cpuBefore = cpuMicroseconds(pid);
  const took = await timed(() => Promise.all([write(), ...Array.from({ length: SENDERS }, send)]));
  printTable([
    { intake: "errors a second", figure: (ROWS / took) * 1000, target: "20000 or more" },
    { intake: "CPU an error, µs", figure: (cpuMicroseconds(pid) - cpuBefore) / ROWS },
    { intake: "file write meanwhile, p99 ms", figure: percentile(writes, 0.99), target: "100" },
    { intake: "store, bytes a row", figure: statSync(path.join(data, "saferoom.db")).size / ROWS },
  ]);
}

/** The miner's worst case: each message starts a group, and all are compared with one another. */
async function fillUnlike({ api, pid }) {
  const count = 20 * BATCH;
  const word = () => Array.from({ length: 6 }, () => "ghjklmnpqrtuvwxyz"[below(17)]).join("");
  const unlike = () => ({ message: Array.from({ length: 8 }, word).join(" ") });
  const body = Buffer.from(jsonLines(Array.from({ length: count }, unlike)));
  const cpuBefore = cpuMicroseconds(pid);
  const took = await timed(() => api.ok("POST", "/errors", body));
  printTable([
    { "no two alike": "errors a second", figure: (count / took) * 1000 },
    { "no two alike": "CPU an error, µs", figure: (cpuMicroseconds(pid) - cpuBefore) / count },
  ]);
}

async function query({ api, data }) {
  const [from, to] = [end - DAY + 1, end].map((time) => new Date(time).toISOString());
  const { groups } = await api.ok("GET", "/error-groups?limit=1000");
  const rows = [];
  for (const route of [
    "/errors",
    "/errors?limit=1000",
    `/errors/${groups[0].last_error_id}`,
    `/errors?group_id=${groups.at(-1).id}`,
    "/errors?level=error,fatal&source=service-3",
    "/errors?environment=staging",
    "/errors?q=connection+refused",
    "/errors?q=timed+refused",
    "/error-groups",
    `/error-groups?from=${from}&source=service-1&sort=last_seen`,
    "/error-groups?q=refused",
  ]) {
    const times = [];
    while (times.length < 5) times.push(await timed(() => api.call("GET", route)));
    await api.ok("GET", route);
    rows.push({ query: route.slice(0, 50), "median ms": median(times), target: 100 });
  }
  for (const [tool, args] of [
    ["opening", {}],
    ["get_error", { id: groups[0].last_error_id }],
    ["list_groups", {}],
    ["find_changes", { from: new Date(end - DAY / 2).toISOString() }],
    ["search_logs", {}],
    ["search_logs", { query: "could not", level: "error" }],
    ["search_logs", { query: '"refused connection"' }],
    ["get_timeline", {}],
  ]) {
    const words = [data, from, to, tool, JSON.stringify(args)];
    const { stdout } = await promisify(execFile)(path.join(build, "tests/bench/evidence"), words);
    const name = words.slice(3).join(" ").slice(0, 50);
    rows.push({ query: name, "median ms": Number(stdout), target: 100 });
  }
  console.log(`\nAt ${ROWS} rows in ${groups.length} groups, over 24 hours:`);
  printTable(rows);
}

function readCsv(file) {
  const [names, ...records] = readFileSync(file, "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) =>
      [...line.matchAll(/(?:^|,)(?:"((?:[^"]|"")*)"|([^,]*))/g)].map(
        ([, quoted, bare]) => quoted?.replaceAll('""', '"') ?? bare,
      ),
    );
  return records.map((record) => Object.fromEntries(names.map((name, i) => [name, record[i]])));
}

/** The share of lines whose group holds exactly the lines that have their label. */
function groupingAccuracy(labels, groups) {
  const count = (keys) =>
    keys.reduce((seen, key) => seen.set(key, (seen.get(key) ?? 0) + 1), new Map());
  const pairs = labels.map((label, i) => `${label} ${groups[i]}`);
  const [ofLabel, ofGroup, ofPair] = [labels, groups, pairs].map(count);
  const exact = (pair, i) =>
    ofPair.get(pair) === ofLabel.get(labels[i]) && ofPair.get(pair) === ofGroup.get(groups[i]);
  return pairs.filter(exact).length / pairs.length;
}

function readLogs(folder) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".csv"));
  const linesOf = (name) => readCsv(path.join(folder, name)).filter((line) => line.Content?.trim());
  return Object.fromEntries(names.map((name) => [name, linesOf(name)]));
}

async function group({ api }, logs) {
  const rows = [];
  for (const [source, lines] of Object.entries(logs)) {
    const errors = lines.map((line) => ({ message: line.Content, source }));
    const { ids } = await api.ok("POST", "/errors", errors);
    const groupOf = new Map((await listErrors(api, { source })).map((e) => [e.id, e.group_id]));
    const groups = ids.map((id) => groupOf.get(id));
    const labels = lines.map((line) => line.EventId);
    rows.push({ log: source, lines: lines.length, accuracy: groupingAccuracy(labels, groups) });
  }
  const mean = sum(rows.map((row) => row.accuracy)) / rows.length;
  printTable([...rows, { log: "mean", accuracy: mean, target: 0.87 }]);
}

const saferoom = await startSaferoom({
  server: servers[0],
  settings: { "errors.per_minute": 100_000_000, "errors.max_rows": 100_000_000 },
});
try {
  const running = { ...saferoom, data: path.join(saferoom.data, "store") };
  if (ROWS) {
    await fill(running);
    await query(running);
  }
  console.log();
  await group(saferoom, process.env.LABELLED ? readLogs(process.env.LABELLED) : madeLogs());
  console.log();
  await fillUnlike(saferoom);
} finally {
  await saferoom.stop();
}
