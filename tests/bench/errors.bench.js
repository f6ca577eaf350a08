// Errors in: the rate of intake, and the queries on the store that it leaves, at three sizes.
import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";

import { jsonLines } from "../support/errors.js";
import { build, servers, startSaferoom } from "../support/saferoom.js";
import { Inputs } from "./inputs.js";
import { cpuMicroseconds, median, printTable, timed } from "./measure.js";

/** The last is the most that a store keeps by default. BENCH_SIZES is a pattern that picks some. */
const SIZES = Object.entries({ small: 1000, large: 100_000, "ten times": 1_000_000 }).filter(
  ([name]) => name.match(process.env.BENCH_SIZES ?? ""),
);
const BATCH = 1000;
const SENDERS = 3;
const DAY = 86_400_000;
const end = Date.now();

const inputs = new Inputs("errors");
const below = (limit) => inputs.below(limit);
const hex = () => below(2 ** 31).toString(16).padStart(8, "0");
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));

const things = "order payment invoice session cart report upload query message token".split(" ");
const actions = "load save delete update send fetch create verify parse commit".split(" ");
const details = [
  () => `${below(1e6)}: timed out after ${below(9000)} ms`,
  () => `for user u${below(5e4)}@example.com: not found`,
  () => `at postgres://app:${hex()}@10.0.${below(9)}.${below(250)}:5432: connection refused`,
];

/** One of 300 faults, of which a few make most of the rows. A tenth come with a stack. */
function errorAt(row, rows) {
  const kind = Math.floor(300 ** (below(1e6) / 1e6)) - 1;
  const [thing, action] = [things[kind % 10], actions[Math.floor(kind / 10) % 10]];
  return {
    timestamp: new Date(end - DAY + Math.floor((row * DAY) / rows)).toISOString(),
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

/** Gives {what: [figure, target]}, as do the next two. */
async function fill({ api, pid, store }, rows) {
  const bodies = many(rows / BATCH, (batch) =>
    Buffer.from(jsonLines(many(BATCH, (i) => errorAt(batch * BATCH + i, rows)))),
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
    do writes.push(await timed(() => api.ok("PUT", "/projects/bench/files/a.txt", hex())));
    while (bodies.length && (await sleep(50, true)));
  };
  const cpuBefore = cpuMicroseconds(pid);
  const took = await timed(() => Promise.all([write(), ...many(SENDERS, send)]));
  return {
    "errors a second, in batches": [(rows / took) * 1000, "20000 or more"],
    "CPU an error, µs": [(cpuMicroseconds(pid) - cpuBefore) / rows],
    "slowest file write meanwhile, ms": [Math.max(...writes), "100"],
    // One batch is still in the write-ahead log.
    "store, bytes a row": rows > BATCH ? [statSync(`${store}/saferoom.db`).size / rows] : [],
  };
}

async function medianTime(work) {
  const times = [];
  while (times.length < 5) times.push(await timed(work));
  return median(times);
}

async function query({ api, store }) {
  const [from, to] = [end - DAY + 1, end].map((time) => new Date(time).toISOString());
  const { groups } = await api.ok("GET", "/error-groups?limit=1000");
  const id = groups[0].last_error_id;
  const figures = {};
  for (const [name, route] of Object.entries({
    errors: "/errors",
    "1,000 errors": "/errors?limit=1000",
    "one error": `/errors/${id}`,
    "the errors of a rare group": `/errors?group_id=${groups.at(-1).id}`,
    "errors by level and source": "/errors?level=error,fatal&source=service-3",
    "a filter that none passes": "/errors?environment=staging",
    "words that many have": "/errors?q=connection+refused",
    "words that none has together": "/errors?q=timed+refused",
    groups: "/error-groups",
    "groups by window and source": `/error-groups?from=${from}&source=service-1&sort=last_seen`,
    "groups by a word": "/error-groups?q=refused",
  })) {
    figures[`GET ${name}, ms`] = [await medianTime(() => api.ok("GET", route)), "100"];
  }
  for (const [name, args] of Object.entries({
    opening: {},
    get_error: { id },
    list_groups: {},
    find_changes: { from: new Date(end - DAY / 2).toISOString() },
    search_logs: {},
    "search_logs by words": { query: "could not", level: "error" },
    "search_logs by a phrase": { query: '"refused connection"' },
    get_timeline: {},
  })) {
    const words = [store, from, to, name.split(" ")[0], JSON.stringify(args)];
    const { stdout } = await promisify(execFile)(path.join(build, "tests/bench/evidence"), words);
    figures[`evidence: ${name}, ms`] = [Number(stdout), "100"];
  }
  return figures;
}

async function sendOtherwise({ api }, rows) {
  const one = () => api.ok("POST", "/errors", errorAt(rows - 1, rows));
  const count = Math.min(rows / 10, 20_000);
  // The miner's worst case: each message starts a group, and all are compared with one another.
  const word = () => many(6, () => inputs.pick("ghjklmnpqrtuvwxyz")).join("");
  const unlike = gzipSync(jsonLines(many(count, () => ({ message: many(8, word).join(" ") }))));
  const took = await timed(() => api.ok("POST", "/errors", unlike, { "content-encoding": "gzip" }));
  return {
    "one error alone, ms": [await medianTime(one)],
    "errors a second, no two alike": [(count / took) * 1000],
  };
}

const table = {};
for (const [size, rows] of SIZES) {
  const saferoom = await startSaferoom({
    server: servers[0],
    settings: { "errors.per_minute": 100_000_000, "errors.max_rows": 100_000_000 },
  });
  try {
    const running = { ...saferoom, store: path.join(saferoom.data, "store") };
    for (const measure of [fill, query, sendOtherwise]) {
      for (const [what, [figure, target]] of Object.entries(await measure(running, rows))) {
        Object.assign((table[what] ??= { what, target }), { [`${size}: ${rows}`]: figure });
      }
    }
  } finally {
    await saferoom.stop();
  }
}
printTable(Object.values(table).map(({ target, ...row }) => ({ ...row, target })));
