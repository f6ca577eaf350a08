import { after, before, describe } from "node:test";

import { browsers } from "./browsers.js";

/**
 * Gives `declare(title, serverOf, suite)`, which declares `suite(rig, browser, index)` for each
 * browser, to run side by side, with the web server `serverOf(index)`. All the suites of a process
 * share one rig for each pair: `make(browser, server)` gives it, with `start` and `stop`.
 */
export function sideBySide(make) {
  const rigs = new Map();
  return (title, serverOf, suite) => {
    if (!rigs.size) after(() => Promise.all([...rigs.values()].map(({ rig }) => rig.stop())));
    const pairs = browsers.map((browser, index) => {
      const name = `${browser}, ${serverOf(index)}`;
      if (!rigs.has(name)) rigs.set(name, { rig: make(browser, serverOf(index)) });
      return [name, rigs.get(name)];
    });
    describe(title, { concurrency: true }, () => {
      for (const [index, [name, shared]] of pairs.entries()) {
        describe(name, { concurrency: 1 }, () => {
          before(() => (shared.started ??= shared.rig.start()));
          suite(shared.rig, browsers[index], index);
        });
      }
    });
  };
}
