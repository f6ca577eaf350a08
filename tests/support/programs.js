import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir } from "node:fs/promises";
import path from "node:path";
import { text } from "node:stream/consumers";

import { listen } from "./http.js";
import { build } from "./saferoom.js";

export const isRoot = process.getuid() === 0;

/** Runs a program to its end, with the options of `spawn`. Gives {status, stdout, stderr}. */
export async function run(program, args, options = {}) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { status, stdout, stderr };
}

/** Starts a program that runs on. Gives {pid, exited, stdout(), stderr(), stop(signal)}. */
export function start(program, args, options = {}) {
  const child = spawn(program, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const output = { stdout: "", stderr: "" };
  const abandon = () => child.kill();
  const exited = once(child, "exit").finally(() => process.off("exit", abandon));
  process.on("exit", abandon);
  for (const name of Object.keys(output)) child[name].on("data", (data) => (output[name] += data));
  return {
    pid: child.pid,
    exited,
    stdout: () => output.stdout,
    stderr: () => output.stderr,
    stop(signal) {
      child.kill(signal);
      return exited;
    },
  };
}

/** Copies what was built to `folder`, which other users may reach. Gives the path of `saferoom`. */
export async function copyPrograms(folder) {
  await mkdir(folder, { recursive: true });
  for (const suffix of ["", "-api.fcgi", "-preview.fcgi", "-apache.lua", "-grants.lua"]) {
    await cp(path.join(build, `saferoom${suffix}`), path.join(folder, `saferoom${suffix}`));
  }
  return path.join(folder, "saferoom");
}

export async function freePort() {
  const { port, close } = await listen();
  await close();
  return port;
}
