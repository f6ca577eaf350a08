import assert from "node:assert/strict";
import { it } from "node:test";

import { inEachBrowser, takesTurn, WAYS } from "../../support/rig.js";
import { TOOLS } from "../cases/parts.js";
import { realApps } from "../cases/real-apps.js";

/** Runs first in the page. It works the app, then gives its DOM and all that went wrong. */
function witness(use) {
  const errors = [];
  const { error } = console;
  console.error = (...values) => (errors.push(String(values)), error(...values));
  addEventListener("error", (event) => errors.push(event.message ?? event.target.localName), true);
  addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));
  addEventListener("load", async () => {
    await use().catch((reason) => errors.push(`use: ${reason}`));
    const body = document.body.cloneNode(true);
    body.querySelectorAll("script").forEach((script) => script.remove());
    localStorage.clear();
    window.done({ dom: body.innerHTML, errors });
  });
}

function withWitness(files, use) {
  const tools = TOOLS.replace(/window\.\$=(.*?);/, "const $=$1;");
  const script = `<script>{${tools}(${witness})(async () => {${use}\n})}</script>`;
  const html = String(files["index.html"]).replace(/<!doctype html>/i, (type) => type + script);
  return { ...files, "index.html": html };
}

/** Leaves out what a preview is known to add, and ids that differ with each run. */
const comparable = ({ dom, errors }) => ({
  errors,
  dom: dom
    .replaceAll(' crossorigin=""', "")
    .replace(/ src="[^"]*"/g, " src")
    .replace(/ data-(id|reactid)="[^"]*"/g, ""),
});

inEachBrowser("real apps", (rig, browser, turn) => {
  async function runPlain(app) {
    const files = withWitness(await app.files(), app.use);
    rig.plain.notFound = [];
    await rig.openPlain(files);
    const result = await rig.result();
    assert.match(result.dom, app.shows);
    const notFound = [...new Set(rig.plain.notFound)].filter((name) => name !== "favicon.ico");
    return { files, result, notFound };
  }

  for (const [index, app] of realApps.entries()) {
    let control;
    for (const way of WAYS.filter((_, each) => takesTurn(3, each, index, turn))) {
      it(`${app.name}, by ${way}, has the DOM and errors that a plain server gives`, async () => {
        const { files, result, notFound } = await (control ??= runPlain(app));
        const tab = await rig.show(way, files, { include: app.include });
        assert.deepEqual(comparable(await rig.result()), comparable(result));
        await tab.message("loaded");
        for (const name of notFound) await tab.entry(new RegExp(`^404 ${name}`));
        const logged = (await tab.entries()).filter(({ level }) => level === "error");
        assert.equal(logged.length, result.errors.length + notFound.length, JSON.stringify(logged));
      });
    }
  }
});
