// The API under load: reads beside a responder that does nothing, durable writes beside the
// baseline, and writes while errors pour in. BENCH_ROUNDS trades time for steadier figures, and
// BENCH_PARTS is a pattern that picks among "reads", "writes" and "ingest".
import { send } from "../support/http.js";
import { jsonLines } from "../support/errors.js";
import { openProject } from "../support/ports.js";
import { servers } from "../support/saferoom.js";
import { startBaseline } from "./baseline.js";
import { API_ALONE, deployWithFloor } from "./floor.js";
import { Inputs, SIZES } from "./inputs.js";
import { interleave, load, printTable } from "./measure.js";

const rounds = Number(process.env.BENCH_ROUNDS ?? 3);
const inputs = new Inputs();
const WRITERS = 16;
const LARGE_REPLY = 10_000; // so far from the floor that one round tells

/** Serves an app of this size. Gives the arguments of `load` for a route of it, as its agent. */
async function serveApp({ api, app_origin, server_pid }, size) {
  const project = await openProject(api, inputs.app(size));
  const { key } = await api.ok("POST", "/keys", { role: "agent", projects: [project.name] });
  await project.serve();
  await project.report({ rev: 1, state: "ready", entries: inputs.consoleLines(size.lines) });
  return (route, options) => [
    `${app_origin}/api/v1${project.route}${route}`,
    server_pid,
    { seconds: 1, headers: { Authorization: `Bearer ${key}` }, ...options },
  ];
}

async function compareRead(saferoom, call, [url, pid, options]) {
  const { bytes } = await send("GET", url, options);
  // The responder is sent as much, and sends as much back.
  const floor = `${saferoom.app_origin}/${bytes.length}`;
  const headers = { ...options.headers, Host: "responder.localhost" };
  const cases = {
    ours: () => load(url, pid, options),
    responder: () => load(floor, pid, { ...options, headers }),
  };
  const { ours, responder } = await interleave(cases, bytes.length < LARGE_REPLY ? rounds : 1);
  return {
    call,
    bytes: bytes.length,
    "CPU µs": ours.cpu,
    responder: responder.cpu,
    times: ours.cpu / responder.cpu,
    target: 1.3,
  };
}

async function reads([saferoom]) {
  const [small, large] = [await serveApp(saferoom, SIZES[0]), await serveApp(saferoom, SIZES[1])];
  const requests = {
    "poll for events": large("/events?since=1"),
    "read no new console lines": large("/ports/5173/logs?since=500"),
    "read 5 console lines": small("/ports/5173/logs"),
    "read 500 console lines": large("/ports/5173/logs"),
    "list 4 files": small("/files"),
    "list 400 files": large("/files"),
  };
  const rows = [];
  for (const entry of Object.entries(requests)) rows.push(await compareRead(saferoom, ...entry));
  return rows;
}

const WRITES = {
  "mint a link": ["/links", { method: "POST", body: '{"port": 5173}' }],
  "write a small file": ["/files/src/1.js", { method: "PUT", body: `${inputs.script(1000)}//$n` }],
};

async function writerOf(stack, [route, options]) {
  const app = await serveApp(stack, SIZES[0]);
  return (seconds = 1) => load(...app(route, { ...options, connections: WRITERS, seconds }));
}

async function writes(stacks) {
  const rows = [];
  for (const [call, request] of Object.entries(WRITES)) {
    const [ours, bare, behind] = await Promise.all(stacks.map((each) => writerOf(each, request)));
    await interleave({ bare, behind }, 1); // for V8 to compile them
    const results = await interleave({ ours, bare, behind }, rounds);
    rows.push({
      call,
      "a second": results.ours.rate,
      "CPU µs": results.ours.cpu,
      "p99 ms": results.ours.p99,
      "bare Node": results.bare.rate,
      "Node behind": results.behind.rate,
      "× bare": results.ours.rate / results.bare.rate,
      "× behind": results.ours.rate / results.behind.rate,
      target: 2,
    });
  }
  return rows;
}

async function ingest([saferoom]) {
  const templates = Array.from({ length: 300 }, () => `Could not ${inputs.words(5)}`);
  const error = () => ({
    message: `${inputs.pick(templates)} ${inputs.below(1e6)}: took ${inputs.below(9000)} ms`,
    context: { request: inputs.bytes(8).toString("hex") },
  });
  const batches = Array.from({ length: 20 }, () => jsonLines(Array.from({ length: 1000 }, error)));
  const write = await writerOf(saferoom, WRITES["write a small file"]);
  const seconds = rounds + 1;
  let [accepted, writing] = [0, true];
  const sendErrors = async () => {
    while (writing) {
      const reply = await saferoom.api.ok("POST", "/errors", inputs.pick(batches));
      accepted += reply.accepted;
    }
  };
  const [{ rate, p99, max }] = await Promise.all([
    write(seconds).finally(() => (writing = false)),
    ...Array.from({ length: 3 }, sendErrors),
  ]);
  const figures = { "writes a second": rate, "p99 ms": p99, "slowest ms": max, target: 100 };
  return [{ "errors a second": accepted / seconds, ...figures }];
}

const PARTS = [
  ["reads from 32 clients", reads],
  [`durable writes from ${WRITERS} clients`, writes],
  ["those clients during ingest from 3 senders", ingest],
].filter(([, { name }]) => name.match(process.env.BENCH_PARTS ?? ""));

for (const server of servers) {
  const stacks = await Promise.all([
    deployWithFloor(server, API_ALONE),
    startBaseline(),
    startBaseline({ server }),
  ]);
  try {
    for (const [title, measure] of PARTS) {
      console.log(`\n${server}: ${title}`);
      printTable(await measure(stacks));
    }
  } finally {
    await Promise.all(stacks.map((stack) => stack.stop()));
  }
}
