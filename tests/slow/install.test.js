// Builds the package and follows docs/deploy.md with it, on a throwaway Debian machine for each web
// server. It then aims the HTTP suite and the sandbox tests at that install.
import assert from "node:assert/strict";
import { copyFile, readdir, rm } from "node:fs/promises";
import { after, before, describe, it } from "node:test";

import { bootMachine, prepareImage } from "../support/machine.js";
import { installCommands } from "../support/manual.js";
import { run } from "../support/programs.js";
import { build, makeFolder, servers, top } from "../support/saferoom.js";

/** These files start or kill servers of their own, need two installs at once, or read the build. */
const NOT_FOR_AN_INSTALL =
  /^(backup|cli|deploy|dev|diagnoses-(crashes|limits)|doctor|faults|man|releases)\b/;

/** These tests need the examples or the loopback names of `saferoom dev`, or their own lighttpd. */
const ONLY_FOR_DEV = [
  "the examples are added to a new dev store, and only then",
  "the API judges the preview-origin meta tag",
  "production starts empty, and over https no other host can set the cookie",
  "pages, ranges and all that is doubtful stay with the program",
  "with preview_subdomains, each port has its own, which holds no secret",
];

/** The names of the tests that failed in a TAP report, other than as parents. */
function failuresIn(report) {
  const results = report.matchAll(/^ *not ok \d+ - (.*)\n([^]*?)^ *\.\.\.$/gm);
  const own = [...results].filter(([, , why]) => !why.includes("subtestsFailed"));
  return own.map(([, name]) => name);
}

let media, deb;

function assertSucceeded({ status, stdout, stderr }) {
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

before(async () => {
  media = await makeFolder();
  assertSucceeded(await run("make", ["-C", build, "deb"]));
  deb = (await readdir(build)).findLast((name) => name.endsWith(".deb"));
  await copyFile(`${build}/${deb}`, `${media}/${deb}`);
  await prepareImage(media, servers.map((server) => installCommands(server)[0]));
});
after(() => rm(media, { recursive: true }));

it("lintian has no error or warning", async () => {
  assertSucceeded(await run("lintian", ["--fail-on", "error,warning", `${media}/${deb}`]));
});

for (const server of servers) {
  describe(`The package, under ${server}`, () => {
    let machine;
    before(async () => void (machine = await bootMachine(media)));
    after(() => machine?.stop());

    /** One file at a time, since they share the install. */
    async function runTests(t, files) {
      const env = {
        DEBIAN_FRONTEND: "noninteractive",
        SAFEROOM_BROWSERS: process.env.SAFEROOM_BROWSERS ?? "chromium,firefox",
        SAFEROOM_INSTALLED: 1,
        SAFEROOM_SERVERS: server,
        TMPDIR: "/srv",
      };
      for (const file of files) {
        await t.test(file, async () => {
          const { stdout, stderr } = await machine.run(["timeout", "15m", "node", file], env);
          const failures = failuresIn(stdout).filter((name) => !ONLY_FOR_DEV.includes(name));
          assert.deepEqual(failures, [], stdout + stderr);
          assert.match(stdout, /^# pass [1-9]/m, stdout + stderr);
          t.diagnostic(stdout.match(/^# (pass|fail) .*/gm).join(" "));
        });
      }
    }

    it("does as docs/deploy.md says", (t) => runTests(t, ["tests/slow/install/steps.js"]));

    it("passes the HTTP suite over HTTPS", async (t) => {
      const names = (await readdir(`${top}tests/http`)).filter((name) => name.endsWith(".test.js"));
      const fit = names.filter((name) => !NOT_FOR_AN_INSTALL.test(name));
      await runTests(t, fit.map((name) => `tests/http/${name}`));
    });

    it("passes the sandbox tests over HTTPS", (t) =>
      runTests(t, ["tests/browser/sandbox.test.js"]));
  });
}
