// Running `saferoom doctor`, and reading its report.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";

import { deploySaferoom } from "./deploy.js";
import { run } from "./programs.js";
import { program } from "./saferoom.js";
import { until } from "./wait.js";

export const HOSTS = ["app.example.com", "example-preview.net"];
export const SMALL = { "server.processes": 4, "limits.file_size": "256 KiB" };
/** These tell of the machine that runs the tests, and of its one user. */
const OF_THE_MACHINE = ["users", "landlock", "disk"];

/** Gives {checks, by name, and troubles: those that failed or warned}. */
export async function doctor(args, env = {}) {
  const { status, stdout, stderr } = await run(program, ["doctor", "--json", ...args], { env });
  assert.doesNotMatch(stderr, /Sanitizer|runtime error:/);
  const report = JSON.parse(stdout || assert.fail(stderr));
  const bad = report.checks.filter(({ outcome }) => ["warning", "failed"].includes(outcome));
  const failed = bad.some(({ outcome }) => outcome === "failed");
  for (const { name, fix } of bad) assert.ok(fix, `${name} has no fix`);
  assert.deepEqual([status, report.ok], failed ? [3, false] : [0, true], stderr);
  const troubles = bad.filter(
    ({ name, outcome }) => outcome === "failed" || !OF_THE_MACHINE.includes(name),
  );
  return { checks: Object.fromEntries(report.checks.map((each) => [each.name, each])), troubles };
}

/** `expected` has, for just the checks that are not well, a pattern for "outcome detail fix". */
export function assertTroubles({ troubles }, expected) {
  const said = JSON.stringify(troubles, null, 1);
  assert.deepEqual(
    troubles.map(({ name }) => name),
    Object.keys(expected),
    said,
  );
  for (const { name, outcome, detail, fix } of troubles) {
    assert.match(`${outcome} ${detail} ${fix}`, expected[name]);
  }
}

export async function assertNothingLeft({ api }) {
  assert.deepEqual((await api.ok("GET", "/projects")).projects, []);
  assert.deepEqual(
    (await api.ok("GET", "/keys")).keys.filter(({ name }) => /doctor/.test(name)),
    [],
  );
}

export const workerStarted = ({ api }) =>
  until(async () => (await api.ok("GET", "/status")).worker.processes);

export async function deploy(options) {
  const room = await deploySaferoom({ secure: true, ...options });
  const chains = HOSTS.map((host) => readFileSync(`${room.folder}/${host}/fullchain.pem`));
  writeFileSync(`${room.folder}/trusted.pem`, Buffer.concat(chains));
  const direct = ["--address", "127.0.0.1", "--ca-file", `${room.folder}/trusted.pem`];
  return { ...room, direct, locally: (env) => doctor([...direct, "--config", room.config], env) };
}
