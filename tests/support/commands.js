// Running `saferoom` as a person would: on files of their own, and perhaps at a terminal.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import path from "node:path";

import { program } from "./saferoom.js";
import { until } from "./wait.js";

export const CONTROLS = "\x1b[2J\x1b]0;title\x07\r\x9b31m\x7f";
export const ERASE_LINE = "\r\x1b[K";

const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Someone with a folder under `parent`, a project, and the server's address and key. */
export class Person {
  constructor(parent, { app_origin, api_key }, project = "", files = {}) {
    this.home = mkdtempSync(path.join(parent, "home-"));
    this.env = {
      PATH: process.env.PATH,
      TERM: "xterm",
      SAFEROOM_URL: app_origin,
      SAFEROOM_KEY: api_key,
      SAFEROOM_PROJECT: project,
    };
    this.save(files);
  }

  path(name) {
    return path.join(this.home, name);
  }

  save(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(path.dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  /**
   * Starts a command. Gives {stdin, stdout, stderr, ended, printed(pattern), stop()}. With
   * `terminal` it runs on a pseudo-terminal 60 columns wide, and all that it shows is in `stdout`.
   */
  start(args, { env, terminal } = {}) {
    const line = `stty cols 60; exec ${[program, ...args].map(quote).join(" ")}`;
    const [file, ...argv] = terminal ? ["script", "-qec", line, "/dev/null"] : [program, ...args];
    const child = spawn(file, argv, { cwd: this.home, env: { ...this.env, ...env } });
    const abandon = () => child.kill();
    const command = { stdin: child.stdin, stdout: "", stderr: "" };
    process.on("exit", abandon);
    // A command that has refused its input closes the pipe under the rest of it.
    child.stdin.on("error", () => {});
    for (const name of ["stdout", "stderr"]) {
      child[name].setEncoding("utf8").on("data", (text) => (command[name] += text));
    }
    command.ended = once(child, "close").then(([status]) => {
      process.off("exit", abandon);
      if (/Sanitizer|runtime error:/.test(command.stdout + command.stderr)) {
        throw new Error(command.stdout + command.stderr);
      }
      return { status, stdout: command.stdout, stderr: command.stderr };
    });
    command.printed = (pattern) =>
      until(() => pattern.exec(command.stdout + command.stderr)).catch((cause) => {
        throw new Error(`No ${pattern} in:\n${command.stdout}${command.stderr}`, { cause });
      });
    command.stop = () => {
      child.kill();
      return command.ended;
    };
    return command;
  }

  /** Runs a command to its end. Gives {status, stdout, stderr}. */
  run(args, { input, ...options } = {}) {
    const command = this.start(args, options);
    if (!options.terminal) command.stdin.end(input);
    return command.ended;
  }

  /** The same with --json. Gives the status as `exit`, and the JSON's members. */
  async json(args, options) {
    const { status, stdout, stderr } = await this.run([...args, "--json"], options);
    if (!stdout) throw new Error(stderr);
    return { ...JSON.parse(stdout), exit: status };
  }
}

export function assertExit({ status, stderr }, expected, pattern) {
  assert.equal(status, expected, stderr);
  assert.match(stderr, pattern);
}

/** Apart from our own status line, a terminal gets nothing but text and line breaks. */
export function assertOnlyText(shown) {
  assert.doesNotMatch(shown.replaceAll(ERASE_LINE, "").replaceAll("\r\n", ""), /\p{Cc}/u);
}
