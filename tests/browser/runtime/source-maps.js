import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { after, before, describe, test } from "node:test";

import * as vite from "vite";

import { placeOf, showIn, waysIn } from "../../support/apps.js";
import { inEachBrowser } from "../../support/rig.js";
import { makeFolder } from "../../support/saferoom.js";

const SOURCES = {
  "index.html": '<!doctype html><script type="module" src="/src/main.ts"></script>',
  "src/main.ts": `import { explode } from "./zündung";
const size: number = 3;
console.log("size", size);
explode(size);`,
  "src/zündung.ts": `type Size = number;

export function explode(size: Size): never {
  throw new RangeError("too big: " + size);
}`,
};

const ENTRY = '<!doctype html><script src="main.js"></script>';
const builds = {};
let folder;

function readBuild(name) {
  const top = path.join(folder, name);
  const paths = readdirSync(top, { recursive: true });
  const files = paths.filter((each) => statSync(path.join(top, each)).isFile());
  return Object.fromEntries(files.map((file) => [file, readFileSync(path.join(top, file))]));
}

before(async () => {
  folder = await makeFolder();
  mkdirSync(path.join(folder, "src"));
  for (const [name, text] of Object.entries(SOURCES)) writeFileSync(path.join(folder, name), text);
  await vite.build({ root: folder, logLevel: "silent", build: { sourcemap: true } });
  builds["Vite"] = readBuild("dist");
  for (const kind of ["linked", "inline"]) {
    const options = ["--bundle", "--minify", `--sourcemap=${kind}`, `--outdir=${kind}`];
    execFileSync("esbuild", ["src/main.ts", ...options], { cwd: folder, stdio: "pipe" });
    builds[`esbuild, ${kind}`] = { ...readBuild(kind), "index.html": ENTRY };
  }
});

after(() => rm(folder, { recursive: true }));

function testMaps(show, rig) {
  for (const name of ["Vite", "esbuild, linked", "esbuild, inline"]) {
    test(`positions and stacks name the sources: ${name}`, async () => {
      const [log, error] = await (await show(builds[name])).entries();
      assert.equal(placeOf(log), "src/main.ts:3:9");
      assert.equal(placeOf(error), "src/zündung.ts:4:9");
      assert.match(error.text, /^Uncaught RangeError: too big: 3\n.*\(src\/zündung\.ts:4:9\)\n/);
      assert.match(error.text, /at src\/main\.ts:4:1\b/);
    });
  }

  test("a map that is missing, broken or outside the rev changes nothing", async () => {
    const good = JSON.stringify({ version: 3, sources: ["source.ts"], mappings: "AAAA" });
    Object.assign(rig.cdn, { files: { "good.map": good }, requests: [] });
    const maps = ["/good.map", "gone.map", "broken.map", "data:,{", `${rig.cdn.origin}/good.map`];
    const scripts = maps.map((map, index) => [
      `${index}.js`,
      `console.log(${index});\n//# sourceMappingURL=${map}\r\n`,
    ]);
    const tab = await show({
      ...Object.fromEntries(scripts),
      "index.html": scripts.map(([name]) => `<script src="${name}"></script>`).join(""),
      "good.map": `\uFEFF${good}`,
      "broken.map": '{"version": 3, "mappings": 7}',
    });
    const sources = (await tab.entries()).map(({ source }) => source);
    assert.deepEqual(sources, ["source.ts", "1.js", "2.js", "3.js", "4.js"]);
    assert.deepEqual(rig.cdn.requests, []);
  });
}

inEachBrowser("source maps", (rig, browserName) => {
  for (const way of waysIn(browserName)) describe(way, () => testMaps(showIn(rig, way), rig));
});
