import assert from "node:assert/strict";
import { before, describe, it } from "node:test";

import { inEachBrowser, takesTurn, WAYS } from "../../support/rig.js";
import { cases, cdnFiles } from "../cases/index.js";

inEachBrowser("an app that works from a plain server", (rig, browser, turn) => {
  before(() => (rig.cdn.files = cdnFiles));

  const filesOf = ({ files }) =>
    Object.fromEntries(
      Object.entries(files).map(([name, content]) => [
        name,
        typeof content === "string" ? content.replaceAll("CDN", rig.cdn.origin) : content,
      ]),
    );

  async function embedded(way, app) {
    const tab = await rig.show(way, filesOf(app), { entry: app.entry });
    assert.deepEqual(await rig.result(), app.result);
    await tab.message("loaded");
    const problems = (await tab.entries()).filter(({ level }) => /warn|error/.test(level));
    assert.equal(problems.length > 0, Boolean(app.problems), JSON.stringify(problems));
  }

  const deliveries = {
    async "from a plain server"(app) {
      await rig.openPlain(filesOf(app), app.entry);
      assert.deepEqual(await rig.result(), app.result);
    },

    ...Object.fromEntries(WAYS.map((way) => [`embedded by ${way}`, (app) => embedded(way, app)])),

    async "as a download"(app) {
      await rig.openDownload(filesOf(app), app.entry);
      assert.deepEqual(await rig.result(), app.result);
    },

    async "in a tab of its own"(app) {
      await rig.open((await rig.serve(filesOf(app), { entry: app.entry })).url);
      assert.deepEqual(await rig.result(), app.result);
    },
  };

  for (const [index, [name, check]] of Object.entries(deliveries).entries()) {
    const hasSite = !/by tab|download/.test(name);
    const chosen = cases
      .filter((app) => hasSite || !app.needsSite)
      .filter((app, each) => /by url/.test(name) || takesTurn(4, each, index, 2 * turn));
    describe(name, () => chosen.forEach((app) => it(app.name, () => check(app))));
  }
});
