import assert from "node:assert/strict";
import { test } from "node:test";

import { pageWith, placeOf, showIn, textsOf } from "../../support/apps.js";
import { inEachBrowser } from "../../support/rig.js";

const FILES = {
  "index.html": pageWith(
    'const score = 3; go.onclick = () => { throw new Error("handler"); };',
    '<button id="go">Go</button>',
  ),
  "lib/sum.js": "export const sum = (a, b) => a + b;",
  "lib/slow.js": "export default await new Promise((resolve) => setTimeout(resolve, 20, 5));",
  "lib/throws.js": '\nthrow new Error("in the import");',
  "lib/rejects.js": 'await new Promise((r) => setTimeout(r, 20));\nthrow new Error("later");',
  "lib/broken.js": "\n\nlet = = 1",
};

/** Code that fails, what the first line says, and where. */
const FAILURES = [
  ["a throw", '\nthrow new Error("x");', /^Uncaught Error: x\n {4}at run_js:2:7$/, "run_js:2"],
  ["a thrown string", '\n\nthrow "x";', /^Uncaught x$/],
  ["a rejected await", 'await 1;\nawait Promise.reject(new Error("x"));', /Error: x/, "run_js:2"],
  ["a syntax error", "console.log(1);\nlet = = 2;", /SyntaxError/, "run_js:2"],
  ["an unclosed block", "if (true) {", /SyntaxError/],
  ["a missing export", 'import { no } from "./lib/sum.js";', /SyntaxError/, "run_js:1"],
  ["an import that throws", 'import "./lib/throws.js";', /in the import/, "lib/throws.js:2"],
  ["an import that rejects", 'import "./lib/rejects.js";', /later/, "lib/rejects.js:2"],
  ["an import that does not parse", 'import "/lib/broken.js";', /SyntaxError/, "lib/broken.js:3"],
  ["a missing import", 'import "./gone.js";', /^404 gone\.js/],
  ["a missing dynamic import", 'await import("./gone.js");', /^404 gone\.js/],
  ["a package name", 'import "lodash";', /"lodash" is a package name/],
];

inEachBrowser("run_js", (rig) => {
  const show = showIn(rig, "url");

  async function run(code) {
    const tab = await show(FILES, { code });
    return { tab, ...(await tab.message("ran")) };
  }

  test("imports from the project, awaits, and sees the page", async () => {
    const { tab, status } = await run(`import { sum } from "./lib/sum.js";
import five from "/lib/slow.js";
const again = await import("./lib/" + "sum.js");
console.log(sum(score, five), again.sum === sum, go.textContent) // no semicolon`);
    const [entry] = await tab.entries();
    assert.deepEqual([status, entry.text, placeOf(entry)], ["ok", "8 true Go", "run_js:4:9"]);
  });

  test("goes on after an error in a handler of the page", async () => {
    const { tab, status } = await run(`go.click();
      await new Promise((resolve) => setTimeout(resolve, 20));
      console.log("after");`);
    const titles = (await textsOf(tab)).map((text) => text.split("\n")[0]);
    assert.deepEqual([status, ...titles], ["ok", "Uncaught Error: handler", "after"]);
  });

  for (const [name, code, pattern, place] of FAILURES) {
    test(`reports ${name}`, async () => {
      const { tab, status } = await run(code);
      const entries = await tab.entries();
      const entry = entries.find(({ text }) => pattern.test(text));
      assert.equal(status, "error");
      assert.ok(entry, JSON.stringify(entries));
      if (place) assert.equal(`${entry.source}:${entry.line}`, place);
    });
  }
});
