// How long one client waits for each REST call, at three sizes, beside the baseline.
// BENCH_CALLS is a pattern that picks calls by name.
import { servers } from "../support/saferoom.js";
import { startBaseline } from "./baseline.js";
import { API_ALONE, deployWithFloor } from "./floor.js";
import { SIZES, TENFOLD_LIMITS } from "./inputs.js";
import { median, printTable, timed } from "./measure.js";
import { CALLS, furnish, makeInputs } from "./rest-calls.js";

const MILLISECONDS_EACH = { constant: 40, linear: 100 };
const WARMING_ROUNDS = 200;
const calls = CALLS.filter(({ name }) => name.match(process.env.BENCH_CALLS ?? ""));
const inputs = SIZES.map(makeInputs);

async function timeOnce({ before, run }, room) {
  const given = await before?.(room);
  return timed(() => run(room, given));
}

/** The median time in each room. They take turns, so that a noisy spell falls on all alike. */
async function timeInTurns(call, rooms, leastRounds) {
  const times = rooms.map(() => []);
  const each = MILLISECONDS_EACH[call.linear ? "linear" : "constant"];
  const end = performance.now() + each * rooms.length;
  while (times[0].length < leastRounds || performance.now() < end) {
    for (const [i, room] of rooms.entries()) times[i].push(await timeOnce(call, room));
  }
  return times.map(median);
}

/** Gives V8 the time to compile the baseline. */
async function warm({ api }) {
  const room = await furnish(api, inputs[0]);
  for (const call of calls.filter(({ compared }) => compared)) {
    for (let i = 0; i < WARMING_ROUNDS; i++) await timeOnce(call, room);
  }
}

/** For each call, its times by size and then by stack. Saferoom is the first stack. */
async function measure(stacks) {
  const results = calls.map((call) => ({ ...call, times: [] }));
  await Promise.all(stacks.slice(1).map(warm));
  for (const made of inputs) {
    const rooms = await Promise.all(stacks.map(({ api }) => furnish(api, made)));
    for (const call of results) {
      const rounds = call.linear && made === inputs.at(-1) ? 1 : 5;
      call.times.push(await timeInTurns(call, call.compared ? rooms : [rooms[0]], rounds));
    }
  }
  return results;
}

const growthRow = ({ name, times, linear }) => ({
  call: name,
  ...Object.fromEntries(SIZES.map((size, i) => [size.name, times[i][0]])),
  growth: times[2][0] / times[1][0],
  "the job's": linear ? 10 : 1,
});

const comparisonRows = ({ name, times, target }) =>
  times.map(([saferoom, bare, behind], i) => ({
    call: i ? "" : name,
    size: SIZES[i].name,
    Saferoom: saferoom,
    "bare Node": bare,
    "Node behind": behind,
    "× bare": bare / saferoom,
    "× behind": behind / saferoom,
    target: i === 1 ? target : "",
  }));

const bare = await startBaseline({ scale: 10 });
try {
  for (const server of servers) {
    const saferoom = await deployWithFloor(server, { ...TENFOLD_LIMITS, ...API_ALONE });
    const behind = await startBaseline({ server, scale: 10 });
    const results = await measure([saferoom, bare, behind]).finally(() =>
      Promise.all([saferoom.stop(), behind.stop()]),
    );
    console.log(`\n${server}: median milliseconds, and their growth from large to ten times that`);
    printTable(results.map(growthRow));
    console.log(`\n${server}: median milliseconds, and how many times as fast Saferoom is`);
    printTable(results.filter(({ compared }) => compared).flatMap(comparisonRows));
  }
} finally {
  await bare.stop();
}
