// How long the pages' lists take, from a click to their rows on screen, on a full store.
// ROWS sets the number of errors.
import { Person } from "../support/app.js";
import { launchBrowser } from "../support/browsers.js";
import { jsonLines } from "../support/errors.js";
import { servers, startSaferoom } from "../support/saferoom.js";
import { median, printTable } from "./measure.js";

const ROWS = Number(process.env.ROWS ?? 1_000_000);
const FILES = 10_000;
const BATCH = 5000;
const DAY = 86_400_000;
const TARGET_MS = 300;

function files(pathOf) {
  return Object.fromEntries(Array.from({ length: FILES }, (_, i) => [pathOf(i), `file ${i}`]));
}

/** A day of errors in 300 groups, of which a few have most. */
async function fillErrors(api) {
  const start = Date.now() - DAY;
  const errorAt = (row) => {
    const kind = Math.floor(300 ** ((row * Math.SQRT2) % 1));
    return {
      timestamp: new Date(start + (row * DAY) / ROWS),
      source: `service-${kind % 7}`,
      fingerprint: `fault-${kind}`,
      message: `Request ${row} ${kind % 3 ? "was refused" : "timed out"}`,
    };
  };
  for (let done = 0; done < ROWS; done += BATCH) {
    await api.ok(
      "POST",
      "/errors",
      jsonLines(Array.from({ length: BATCH }, (_, i) => errorAt(done + i))),
    );
  }
}

/** In the browser: follows a link, and gives the time until the page has been painted. */
async function visit(href) {
  const main = document.querySelector("main");
  const started = performance.now();
  await new Promise((resolve) => {
    new MutationObserver(() => main.ariaBusy || resolve()).observe(main, { attributes: true });
    main.appendChild(Object.assign(document.createElement("a"), { href })).click();
  });
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return { ms: performance.now() - started, rows: main.querySelectorAll("tbody tr").length };
}

const room = await startSaferoom({
  server: servers[0],
  settings: { "errors.per_minute": 100_000_000, "errors.max_rows": 100_000_000 },
});
let browser;
try {
  await room.api.write(
    "flat",
    files((i) => `file-${i}.txt`),
  );
  await room.api.write(
    "tree",
    files((i) => `folder-${i % 100}/file-${i}.txt`),
  );
  await fillErrors(room.api);
  const [group] = (await room.api.ok("GET", "/error-groups")).groups;
  browser = await launchBrowser("chromium");
  const person = await Person.arrive(browser, room.app_origin);
  await person.open(room.login_url);

  const table = [];
  for (const [list, url] of Object.entries({
    "files, in one folder": "/library/flat/files/",
    "files, in 100 folders": "/library/tree/files/",
    "files, by name": "/library/tree/files/?q=999",
    "groups of errors": "/errors",
    "groups, of one source": "/errors?source=service-1&sort=last_seen",
    "groups, searched": "/errors?q=timed+out",
    "the largest group": `/errors/groups/${group.id}`,
  })) {
    const visits = [];
    while (visits.length < 5) visits.push(await person.page.evaluate(visit, url));
    const [{ rows }] = visits;
    if (!rows) throw new Error(`${url} shows no rows.`);
    table.push({ list, rows, "median ms": median(visits.map(({ ms }) => ms)), target: TARGET_MS });
  }
  console.log(`At ${FILES} files a project and ${ROWS} errors:`);
  printTable(table);
} finally {
  await browser?.close();
  await room.stop();
}
