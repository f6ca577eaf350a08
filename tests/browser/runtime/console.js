import assert from "node:assert/strict";
import { describe, test } from "node:test";

import { pageWith, placeOf, showIn, textsOf, waysIn } from "../../support/apps.js";
import { inEachBrowser } from "../../support/rig.js";

/** Code, and the line that it logs. */
const CALLS = [
  ['console.log("a", 1, null, undefined, true, 2n, -0)', "a 1 null undefined true 2n -0"],
  ["console.log()", ""],
  ['console.log("%s is %d%% of %f", "x", 12.7, "1.5px", "more")', "x is 12% of 1.5 more"],
  ['console.log("%cred%c %o %s", "color: red", "", { a: 1 })', "red {a: 1} %s"],
  ['console.log("100%% %s")', "100%% %s"],
  ['console.log("%s %s", "%s", "$&")', "%s $&"],
  ['console.assert(true, "no"); console.assert(0, "n=%d", 3)', "Assertion failed: n=3"],
  ['console.table([{ a: 1 }, { a: 2, b: "x" }])', "(index) | a | b\n0 | 1 | \n1 | 2 | x"],
  ['console.table({ k: { a: 1, b: 2 } }, ["b"])', "(index) | b\nk | 2"],
  ['console.countReset("c"); console.count("c")', "c: 1"],
  ['console.group(); console.log("in"); console.groupEnd()', "  in"],
  ['console.dir({ "a b": [1, { c: "d" }] })', '{"a b": [1, {c: "d"}]}'],
  ["const o = { n: 1 }; o.me = o; console.log(o)", "{n: 1, me: [Circular]}"],
  ["const o = {}; console.log([o, o])", "[{}, {}]"],
  ["console.log({ get bad() { throw 1; }, ok: 1 })", "{bad: [Getter], ok: 1}"],
  ["const r = Proxy.revocable({}, {}); r.revoke(); console.log([r.proxy])", "[[unreadable]]"],
  ['console.log(new Proxy({}, { ownKeys() { console.log("in"); return []; } }))', "{}"],
  ["console.log(Object.create(null), Symbol('s'), function f() {})", "{} Symbol(s) [Function f]"],
  ["console.log(new (class Ship { x = 1; })())", "Ship {x: 1}"],
  ['console.log(new Map([["k", new Set([1])]]))', 'Map(1) {"k" => Set(1) {1}}'],
  ["console.log(new Date(0), new Date(NaN), /a/g)", "1970-01-01T00:00:00.000Z Invalid Date /a/g"],
  ["console.log(new Uint8Array(2), new ArrayBuffer(8))", "Uint8Array(2) [0, 0] ArrayBuffer(8)"],
  ['console.log(document.querySelectorAll("p"))', 'NodeList(1) [<p id="a">Hi</p>]'],
  ["console.log(document, window, a.firstChild)", '#document Window #text "Hi"'],
  ["console.log(new DOMPoint(1, 2))", "DOMPoint {x: 1, y: 2, z: 0, w: 1}"],
  ['console.log(new URLSearchParams("a=1"))', 'URLSearchParams {"a" => "1"}'],
  ["console.log({ a: { b: { c: { d: { e: 1 } } } } })", "{a: {b: {c: {d: [Object]}}}}"],
  ['console.log({ failed: new RangeError("far") })', "{failed: [RangeError: far]}"],
  ["console.log(Array(1e4))", `[${"undefined, ".repeat(50)}… 9950 more]`],
  ['console.log("x".repeat(1e5))', `${"x".repeat(999)}…`],
];

const SCRIPT = `function inner() {
  throw new TypeError("boom");
}
function outer() { inner(); }
console.warn("here");
outer();`;

const script = (name, type = "") => `<!doctype html><script ${type} src="${name}"></script>`;
const moduleScript = (name) => script(name, 'type="module"');

function testWording(show) {
  test("console calls become readable, bounded text", async () => {
    const code = CALLS.map(([call]) => `{ ${call} }`).join("\n");
    const tab = await show(pageWith(code, '<p id="a">Hi</p>'));
    assert.deepEqual(
      await textsOf(tab),
      CALLS.map(([, text]) => text),
    );
  });

  test("timers and traces are logged", async () => {
    const code = 'console.time("t");\nconsole.timeEnd("t");\nconsole.trace("why");';
    const [time, trace] = await textsOf(await show(pageWith(code)));
    assert.match(time, /^t: \d+\.\d ms$/);
    assert.equal(trace, "Trace: why\n    at index.html:4:9");
  });

  test("a flood keeps its start, its end, its count and any error", async () => {
    const code = `for (let n = 0; n < 100000; n++) {
      console.log("line", n);
      if (n === 50000) console.error("needle");
    }`;
    const texts = await textsOf(await show(pageWith(code)));
    const dropped = texts.map((text) => Number(/^(\d+) .* dropped/.exec(text)?.[1] ?? 0));
    const kept = texts.filter((text) => text.startsWith("line"));
    assert.deepEqual([kept[0], kept.at(-1)], ["line 0", "line 99999"]);
    assert.ok(texts.includes("needle"));
    assert.ok(kept.length < 50000);
    assert.equal(dropped.reduce((sum, count) => sum + count, kept.length), 100000);
  });

  test("a slow flood in one task is counted in full too", async () => {
    const code = `const { now } = Performance.prototype;
    for (let n = 0; n < 5000; n++) {
      performance.now = () => now.call(performance) + n * 10;
      console.log("line", n);
    }`;
    const texts = await textsOf(await show(pageWith(code)));
    assert.equal(texts.at(-51), "2950 console lines were dropped: the page logs too fast.");
    assert.equal(texts.at(-1), "line 4999");
  });

  test("a flood of one line is counted in full", async () => {
    const code = 'for (let n = 0; n < 50000; n++) console.log("same");';
    const entries = await (await show(pageWith(code))).entries();
    assert.deepEqual([...new Set(entries.map(({ text }) => text))], ["same"]);
    assert.equal(entries.reduce((sum, { count = 1 }) => sum + count, 0), 50000);
  });
}

function testOnePage(show) {
  test("each call has its level and its line", async () => {
    const levels = ["log", "info", "debug", "warn", "error"];
    const code = levels.map((level) => `console.${level}("x");`).join("\n");
    const entries = await (await show(pageWith(code))).entries();
    assert.deepEqual(
      entries.map((entry) => `${entry.level} ${placeOf(entry)}`),
      levels.map((level, index) => `${level} index.html:${index + 2}:9`),
    );
  });

  test("columns are true on the line that the runtime shares", async () => {
    const html = '<!doctype html><script>throw new Error("x")</script>';
    const [error] = await (await show(html)).entries();
    assert.equal(placeOf(error), `index.html:1:${html.indexOf("new") + 1}`);
  });

  test("an error inside the browser's own function is placed at its caller", async () => {
    const code = `setTimeout(() => JSON.parse("{"));
      setTimeout(() => document.querySelector("<"));`;
    const tab = await show(pageWith(code));
    await tab.entry(/selector/);
    const places = (await tab.entries()).map(({ source, line }) => `${source}:${line}`);
    assert.deepEqual(places, ["index.html:2", "index.html:3"]);
  });

  test("rejections, causes and thrown values are reported, even if hushed", async () => {
    const code = `Promise.reject(new Error("outer", { cause: "inner" }));
      Promise.reject({ code: 7 });
      Promise.reject(new Error("caught")).catch(() => {});
      onerror = () => true;
      throw "plain";`;
    const tab = await show(pageWith(code));
    assert.deepEqual((await tab.entries()).map(({ text, line }) => `${line} ${text}`).sort(), [
      "2 Uncaught (in promise) Error: outer\n    at index.html:2:16\nCaused by: \"inner\"",
      "6 Uncaught plain",
      "undefined Uncaught (in promise) {code: 7}",
    ]);
  });
}

function testProject(show, rig, browserName) {
  for (const [kind, files, file, shift] of [
    ["an inline script", pageWith(SCRIPT), "index.html", 1],
    ["a script", { "index.html": script("/js/a.js"), "js/a.js": SCRIPT }, "js/a.js", 0],
    ["a module", { "index.html": moduleScript("é (1).js"), "é (1).js": SCRIPT }, "é (1).js", 0],
    [
      "a script that code adds",
      {
        "index.html": pageWith(`const script = document.createElement("script");
          script.src = "/a.js"; document.body.append(script);`),
        "a.js": SCRIPT,
      },
      "a.js",
      0,
    ],
  ]) {
    test(`an error in ${kind} has its true position and stack`, async () => {
      const at = (line, column) => `${file}:${line + shift}:${column}`;
      const [warning, error] = await (await show(files)).entries();
      assert.equal(placeOf(warning), at(5, 9));
      assert.equal(placeOf(error), at(2, 9));
      assert.deepEqual(error.text.split("\n    at "), [
        "Uncaught TypeError: boom",
        `inner (${at(2, 9)})`,
        `outer (${at(4, 20)})`,
        at(6, 1),
      ]);
    });
  }

  test("syntax errors name their file and line", async () => {
    const tab = await show({
      "index.html": script("a.js") + moduleScript("b.js") + "<script>\n\nlet = = 1</script>",
      "a.js": "\nlet x = ;",
      "b.js": 'import "./c.js";',
      "c.js": "\n\n\nexport export",
    });
    const errors = await tab.entries();
    assert.deepEqual(errors.map(({ source, line }) => `${source}:${line}`).sort(), [
      "a.js:2",
      "c.js:4",
      "index.html:3",
    ]);
    for (const { text } of errors) assert.match(text, /^Uncaught SyntaxError: /);
  });

  test("an error in a CDN's library is placed at the project's call", async () => {
    rig.cdn.files = { "lib.js": 'function fail() { throw new Error("inside"); }' };
    const url = `${rig.cdn.origin}/lib.js`;
    const [error] = await (await show(pageWith("fail();", script(url)))).entries();
    assert.equal(placeOf(error), "index.html:2:1");
    assert.ok(error.text.startsWith(`Uncaught Error: inside\n    at fail (${url}:1:25)`));
  });

  test("a script without CORS gives its error, or why that is hidden", async () => {
    rig.cdn.files = { "lib.js": 'throw new Error("inside");' };
    const code = `const script = document.createElement("script");
      script.src = "${rig.cdn.origin}/lib.js";
      script.removeAttribute("crossorigin");
      document.body.append(script);`;
    const tab = await show(pageWith(code));
    await tab.entry(/^Uncaught (Error: inside|error .* without CORS.* crossorigin)/);
  });

  test("no line shows the link's token", async () => {
    const tab = await show({
      "index.html": moduleScript("a.js"),
      "a.js": `console.log(import.meta.url, { url: import.meta.url }, new URL(import.meta.url));
        console.log(new Error().stack);
        console.log({ stack: new Error().stack + "\\n" + Array(3).fill(import.meta.url) });
        console.table([{ url: import.meta.url }]);
        await import("./gone.js");`,
    });
    await tab.entry(/Uncaught/);
    const texts = await textsOf(tab);
    assert.equal(texts[0], 'a.js {url: "a.js"} a.js');
    assert.doesNotMatch(JSON.stringify(await tab.entries()), /\/c\/|saferoom|blob:/);
  });

  for (const type of ["classic", "module"]) {
    test(`a ${type} worker's logs, errors and rejections are reported`, async () => {
      const tab = await show({
        "index.html": pageWith(`const worker = new Worker("w.js", { type: "${type}" });
          worker.onmessage = ({ data }) => console.log("heard", data);`),
        "w.js": `console.warn("%d working", 1, new Map([[1, 2]]));
console.count("laps"); postMessage("hello");
setTimeout(() => Promise.reject(new Error("rejected")));
setTimeout(() => { throw new RangeError("thrown"); });`,
      });
      assert.equal(placeOf(await tab.entry(/^1 working Map\(1\) {1 => 2}$/)), "w.js:1:9");
      // Firefox tells a worker of no rejection in a module from another origin.
      const hearsRejection = browserName !== "firefox" || type === "classic";
      if (hearsRejection) {
        assert.equal(placeOf(await tab.entry(/\(in promise\) Error: rejected/)), "w.js:3:33");
      }
      const thrown = await tab.entry(/^Uncaught RangeError: thrown/);
      assert.equal(placeOf(thrown), "w.js:4:26");
      assert.match(thrown.text, /\n {4}at w\.js:4:26$/);
      const texts = await textsOf(tab);
      assert.ok(texts.includes("laps: 1"));
      assert.deepEqual(texts.filter((text) => text.startsWith("heard")), ["heard hello"]);
      assert.equal(texts.filter((text) => text.includes("thrown")).length, 1);
    });
  }
}

inEachBrowser("the console", (rig, browserName) => {
  testWording(showIn(rig, "strict"));
  for (const way of ["strict", ...waysIn(browserName)]) {
    describe(way, () => {
      testOnePage(showIn(rig, way));
      if (way !== "strict") testProject(showIn(rig, way), rig, browserName);
    });
  }
});
