// How long after a rev is published its page has loaded in <saferoom-preview>, against a reload of
// the same files from a plain server. Both end at the page's own load event.
import { launchBrowser } from "../support/browsers.js";
import { Rig, startSite } from "../support/embed.js";
import { listen } from "../support/http.js";
import { makeApp, makeModule, pairs, timeEdit, timeLoad } from "./live-app.js";
import { interleave, printTable } from "./measure.js";

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const TARGET_MS = { lighttpd: 100, apache: 300 };
const TYPES = { html: "text/html", js: "text/javascript", css: "text/css" };

async function compare(rig, files) {
  const cleanups = [];
  const plain = await listen(({ url }, response) => {
    response.setHeader("content-type", TYPES[url.split(".").at(-1)] ?? TYPES.html);
    response.end(files[url.slice(1)] ?? '<iframe src="index.html"></iframe>');
  });
  const plainPage = await rig.browser.newPage();
  await plainPage.goto(`http://localhost:${plain.port}/`);
  const { project, embedder } = await rig.show({ after: (step) => cleanups.push(step) }, files);

  const reload = () => plainPage.evaluate(() => (frames[0].location.reload(), Date.now()));
  const live = () => timeEdit(embedder.page, project, { "m0.js": makeModule() });
  const medians = await interleave({ plain: () => timeLoad(plainPage, reload), live }, ROUNDS);
  await Promise.all([plainPage.close(), plain.close(), ...cleanups.map((step) => step())]);
  return medians;
}

const rows = [];
for (const [server, name] of pairs) {
  const [site, browser] = await Promise.all([startSite({ server }), launchBrowser(name)]);
  for (const modules of [2, 100]) {
    const { plain, live } = await compare(new Rig(site, browser), makeApp(modules));
    rows.push({
      server,
      browser: name,
      modules,
      "plain reload, ms": plain.ms,
      "publish to loaded, ms": live.ms,
      "extra, ms": live.ms - plain.ms,
      "target, ms": TARGET_MS[server],
    });
  }
  await Promise.all([browser.close(), site.stop()]);
}
printTable(rows);
