// What the benchmarks share.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { processTree, procFile } from "../support/processes.js";

const SEND_BODIES = fileURLToPath(new URL("send-bodies.lua", import.meta.url));

export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The value that `fraction` of the others do not exceed. */
export function percentile(values, fraction) {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.max(0, Math.ceil(sorted.length * fraction) - 1)];
}

export const median = (values) => percentile(values, 0.5);

/** How long `work` takes, in milliseconds. */
export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** The microseconds of CPU that a process, its descendants and all their live threads have used. */
export function cpuMicroseconds(root) {
  const nanoseconds = (pid, thread) => parseInt(procFile(pid, `task/${thread}/schedstat`)) || 0;
  const ofProcess = (pid) => readdirSync(`/proc/${pid}/task`).map((id) => nanoseconds(pid, id));
  return sum(processTree(root).flatMap(ofProcess)) / 1000;
}

/** The MiB that a process and its descendants hold, with shared pages counted once (PSS). */
export function memoryMiB(root) {
  const kib = (pid) => Number(/^Pss: +(\d+)/m.exec(procFile(pid, "smaps_rollup"))?.[1] ?? 0);
  return sum(processTree(root).map(kib)) / 1024;
}

/**
 * Loads `url` with wrk, and throws if any request fails. `pid` is the root of the server's
 * processes. With a `method`, each request has `body`, in which $n is a number not sent before.
 * Gives {cpu (microseconds a request), rate (a second), p99 and max (ms), memory (MiB)}.
 */
export async function load(url, pid, options = {}) {
  const { seconds = 2, connections = 32, headers = {}, method, body = "" } = options;
  const before = cpuMicroseconds(pid);
  const { stdout } = await promisify(execFile)("wrk", [
    ...["--latency", "-t1", `-c${connections}`, `-d${seconds}s`, "--timeout", "10s"],
    ...Object.entries(headers).flatMap(([name, value]) => ["-H", `${name}: ${value}`]),
    ...(method ? ["-s", SEND_BODIES, url, "--", method, body, Date.now()] : [url]),
  ]).catch((cause) => {
    throw new Error("wrk failed. If it is missing, run: sudo apt-get install wrk", { cause });
  });
  if (/Non-2xx/.test(stdout)) throw new Error(`Requests to ${url} failed:\n${stdout}`);
  const milliseconds = ([, time, unit]) => time * { us: 0.001, ms: 1, s: 1000 }[unit];
  return {
    cpu: (cpuMicroseconds(pid) - before) / /(\d+) requests in/.exec(stdout)[1],
    rate: Number(/Requests\/sec: +([\d.]+)/.exec(stdout)[1]),
    p99: milliseconds(/99% +([\d.]+)(us|ms|s)/.exec(stdout)),
    max: milliseconds(/Latency +\S+ +\S+ +([\d.]+)(us|ms|s)/.exec(stdout)),
    memory: memoryMiB(pid),
  };
}

/**
 * Runs each of {name: async () => figures} in turn, `rounds` times over, so that a noisy spell
 * falls on all alike. Gives {name: the median of each figure}.
 */
export async function interleave(cases, rounds) {
  const samples = Object.fromEntries(Object.keys(cases).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(cases)) samples[name].push(await measure());
  }
  const medians = (runs) =>
    Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((r) => r[key]))]));
  return Object.fromEntries(Object.entries(samples).map(([name, runs]) => [name, medians(runs)]));
}

/** Prints rows of {heading: value}. Numbers are rounded and set to the right. */
export function printTable(rows) {
  const headings = [...new Set(rows.flatMap(Object.keys))];
  const show = (value = "") =>
    typeof value === "number" ? value.toFixed(value < 10 && value % 1 ? 2 : 0) : `${value}`;
  const columns = headings.map((heading) => {
    const cells = [heading, ...rows.map((row) => show(row[heading]))];
    const width = Math.max(...cells.map((cell) => cell.length));
    const numeric = rows.some((row) => typeof row[heading] === "number");
    return cells.map((cell) => (numeric ? cell.padStart(width) : cell.padEnd(width)));
  });
  for (let line = 0; line <= rows.length; line++) {
    console.log(columns.map((cells) => cells[line]).join("  ").trimEnd());
  }
}
