import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { it } from "node:test";

import { build, program, top } from "../support/saferoom.js";

const saferoom = (...args) => execFileSync(program, args).toString();
const squeeze = (text) => text.replace(/\s+/g, " ").trim();

/** The words of a man page, without its requests and escapes. */
function wordsOf(name) {
  const text = readFileSync(`${build}/${name}`, "utf8").replace(/^\.[A-Za-z]+ ?|\\f[BR]|\\&/gm, "");
  return squeeze(text.replaceAll("\\-", "-").replaceAll("\\e", "\\"));
}

it("saferoom(1) has every word of every command's help", () => {
  const page = wordsOf("saferoom.1");
  const commands = saferoom("--help").match(/(?<=^ {2})\S+/gm);
  assert.ok(commands.includes("doctor"));
  for (const name of commands) {
    const help = squeeze(saferoom(name, "--help").replace(/^Usage:|`/g, ""));
    assert.ok(page.includes(`${name} ${help}`), name);
  }
});

it("saferoom.conf(5) has every setting, with its meaning and default", () => {
  const page = wordsOf("saferoom.conf.5");
  const settings = [...saferoom("config", "sample").matchAll(/^# (.*)\n#(\S+) = '(.*)'$/gm)];
  assert.ok(settings.length > 50);
  for (const [, meaning, name, value] of settings) {
    const usual = value ? `By default ${value}.` : "Empty by default.";
    assert.ok(page.includes(`${name} ${meaning.replaceAll("`", "")} ${usual}`), name);
  }
});

it("docs/doctor.md has a row for each check, and for no other", () => {
  const read = (file) => readFileSync(`${top}/${file}`, "utf8");
  const checks = read("cli/doctor.c").match(/(?<=^ {4}\{")\w+(?=", \w+, ")/gm);
  const rows = read("docs/doctor.md").match(/^\| `[^|]*/gm);
  assert.deepEqual(rows.join().match(/\w+/g).sort(), checks.sort());
});
