// A live preview as the agent sees it, with a host's browser open, through each web server.
import assert from "node:assert/strict";
import { test } from "node:test";

import { app, HEADING, html, inEachBrowser } from "../support/embed.js";
import { until } from "../support/wait.js";

const PATIENT = { wait_ms: 25_000 };
const SHOP = {
  "index.html": html('<h1>Shop</h1><script type="module" src="src/main.js"></script>'),
  "src/main.js": 'import { total } from "./cart.js";\nconsole.log("total", total([1, 2]));',
  "src/cart.js": "export function total(prices) {\n  return prices.reduce((a, b) => a + b);\n}",
};

const texts = ({ entries }) => entries.map(({ text }) => text);

inEachBrowser("the agent", { eachServer: true }, (rig) => {
  test("serve gives the load time and the first error, and logs follow a write", async (t) => {
    const project = rig.project();
    const pane = await (await rig.open(t)).mount(project);
    await pane.reaches("stopped");

    const broken = { ...SHOP, "src/cart.js": "export function total() {\n  return prices;\n}" };
    const served = await project.serve(broken, 5173, PATIENT);
    assert.equal(served.state, "ready");
    assert.ok(served.load_ms > 0);
    const [{ text, source, line }] = served.errors;
    assert.match(text, /prices is not defined/);
    assert.deepEqual([source, line], ["src/cart.js", 2]);
    assert.match(served.text, /src\/cart\.js:2/);

    const rev = await project.write(SHOP);
    const logs = await project.ok("GET", `/ports/5173/logs?since=${served.next}&wait_ms=25000`);
    assert.deepEqual(
      logs.entries.map((entry) => [entry.rev, entry.text]),
      [[rev, "total 3"]],
    );
  });

  test("run_js imports project files, awaits, and leaves the preview alone", async (t) => {
    const { project, pane } = await rig.show(t, SHOP);
    const run = (code, page) => project.ok("POST", "/run-js", { code, page });

    const imported = await run(`import { total } from "./src/cart.js";
      await new Promise((resolve) => setTimeout(resolve, 10));
      console.log(total([4, 5]), origin, document.querySelector("h1"));`);
    assert.deepEqual([imported.status, texts(imported)], ["ok", ["9 null null"]]);

    const beside = await run(`console.log(${HEADING}); ${HEADING} = "changed";`, "index.html");
    assert.deepEqual([beside.status, texts(beside).at(-1)], ["ok", "Shop"]);

    const failed = await run('console.log("before");\nthrow new Error("no good");');
    assert.equal(failed.status, "error");
    assert.match(texts(failed).join("|"), /^before\|.*no good/);

    assert.equal(await pane.inApp(HEADING), "Shop");
    assert.equal((await pane.frames()).length, 1);
    assert.deepEqual(await pane.states(), ["loading", "ready"]);
    assert.deepEqual(texts({ entries: await project.logs() }), ["total 3"]);
  });

  test("an endless run_js times out, and the next call and the preview both run", async (t) => {
    const { project, pane } = await rig.show(t, app("calm"));
    await pane.evaluate((element) => {
      const note = () => (element.sawRun ||= !!element.shadowRoot.querySelector("[title=run_js]"));
      new MutationObserver(note).observe(element.shadowRoot, { childList: true, subtree: true });
    });
    const endless = project.ok("POST", "/run-js", { code: "for (;;);" });
    await until(() => pane.evaluate((element) => element.sawRun));
    const next = project.ok("POST", "/run-js", { code: 'console.log("next")' });

    assert.equal((await endless).status, "timeout");
    assert.deepEqual([(await next).status, texts(await next)], ["ok", ["next"]]);
    await project.hears("Restarted");
    await pane.reaches("ready", 1);
    assert.equal(await pane.inApp(HEADING), "calm");
    assert.ok(!(await pane.states()).includes("hung"));
  });

  rig.slowTest("chromium", "run_js that only waits times out, and restarts nothing", async (t) => {
    const { project, pane } = await rig.show(t, app("calm"));
    const code = 'console.log("waiting"); await new Promise(() => {});';
    const result = await project.ok("POST", "/run-js", { code });
    assert.deepEqual([result.status, texts(result)], ["timeout", ["waiting"]]);
    assert.deepEqual(await pane.states(), ["loading", "ready"]);
  });
});
