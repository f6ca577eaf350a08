// How long each page takes, from a click to its content on screen, as the store grows.
// Arguments, if any, name the sizes to run.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";

import { Person } from "../support/app.js";
import { launchBrowser } from "../support/browsers.js";
import { Person as FileOwner } from "../support/commands.js";
import { jsonLines } from "../support/errors.js";
import { makeFolder, servers, startSaferoom } from "../support/saferoom.js";
import { until } from "../support/wait.js";
import { NO_RATE_LIMITS } from "./floor.js";
import { Inputs, SIZES, TENFOLD_LIMITS } from "./inputs.js";
import { median, printTable, timed } from "./measure.js";

const STORES = [
  { listed: 10, projects: 1, errors: 1000, runs: 1 },
  { listed: 10_000, projects: 100, errors: 100_000, runs: 5 },
  { listed: 100_000, projects: 1000, errors: 1_000_000, runs: 50 },
];
const BATCH = 5000;
const DAY = 86_400_000;
const TARGET_MS = 300;

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** A day of errors in 300 groups, of which a few have most. */
async function addErrors(api, inputs, count) {
  const start = Date.now() - DAY;
  const errorAt = (row) => {
    const kind = Math.floor(300 ** (inputs.below(1e6) / 1e6));
    return {
      timestamp: new Date(start + (row * DAY) / count),
      source: `service-${kind % 7}`,
      fingerprint: `fault-${kind}`,
      message: `Request ${row} ${kind % 3 ? "was refused" : "timed out"}`,
    };
  };
  for (let done = 0; done < count; done += BATCH) {
    const errors = range(Math.min(BATCH, count - done), (i) => errorAt(done + i));
    await api.ok("POST", "/errors", jsonLines(errors));
  }
}

function documents(inputs, bytes) {
  const rows = (length, make) => range(Math.ceil(length / make().length), make);
  return {
    "a.js": inputs.script(bytes),
    "a.md": rows(bytes / 10, () => `## ${inputs.words(3)}\n\n${inputs.words(40)}\n\n`).join(""),
    "a.csv": rows(bytes, () => `${inputs.words(8, ",")}\n`).join(""),
    "a.json": `[${rows(bytes, () => JSON.stringify({ name: inputs.words(9) }))}]`,
  };
}

/** Fills the store. Gives {what: [address, the selector of its content]}. */
async function furnish(api, inputs, size) {
  const listed = (pathOf) => Object.fromEntries(range(size.listed, (i) => [pathOf(i), "file"]));
  await api.write(
    "flat",
    listed((i) => `file-${i}.txt`),
  );
  await api.write(
    "tree",
    listed((i) => `folder-${i % 100}/file-${i}.txt`),
  );
  await api.write("documents", documents(inputs, size.bytes / 4));
  // Its page runs nothing, so that the figure is ours and not the browser's.
  await api.write("app", { ...inputs.app(size), "index.html": "<h1>App</h1>" });
  await api.ok("PUT", "/projects/app/ports/5173", { wait_ms: 0 });
  for (let i = 0; i < size.projects; i++) await api.write(`project-${i}`, { "a.txt": "" });
  await addErrors(api, inputs, size.errors);

  const [group] = (await api.ok("GET", "/error-groups")).groups;
  const [error] = (await api.ok("GET", "/errors?limit=1")).errors;
  let run;
  for (let i = 0; i < size.runs; i++)
    run = await api.ok("POST", "/diagnoses", { error_id: error.id });
  await until(async () => (await api.ok("GET", `/diagnoses/${run.id}`)).diagnosis);

  const rows = "tbody tr";
  const view = (name) => [`/library/documents/files/${name}`, "iframe"];
  return {
    projects: ["/", rows],
    "files, in one folder": ["/library/flat/files/", rows],
    "files, in 100 folders": ["/library/tree/files/", rows],
    "files, by name": [`/library/tree/files/?q=${size.listed - 1}`, rows],
    "a file, as source": view("a.js"),
    "a file of Markdown": view("a.md"),
    "a file of CSV": view("a.csv"),
    "a file of JSON": view("a.json"),
    previews: ["/library/app/previews", "saferoom-preview[state=ready]"],
    "groups of errors": ["/errors", rows],
    "groups, of one source": ["/errors?source=service-1&sort=last_seen", rows],
    "groups, searched": ["/errors?q=timed+out", rows],
    "the largest group": [`/errors/groups/${group.id}`, rows],
    "one error": [`/errors/${error.id}`, "h1"],
    diagnoses: ["/diagnoses", rows],
    "one diagnosis": [`/diagnoses/${run.id}`, "details"],
  };
}

/** In the browser: follows a link, and gives the time until its content has been painted. */
async function visit(href, selector) {
  const main = document.querySelector("main");
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const started = performance.now();
  const loaded = new Set();
  main.addEventListener("load", ({ target }) => loaded.add(target), { capture: true });
  await new Promise((resolve) => {
    new MutationObserver(() => main.ariaBusy || resolve()).observe(main, { attributes: true });
    main.appendChild(Object.assign(document.createElement("a"), { href })).click();
  });
  for (let found; !found || (selector === "iframe" && !loaded.has(found)); await painted()) {
    if (performance.now() - started > 20_000) throw new Error(`${href} shows no ${selector}.`);
    found = main.querySelector(selector);
  }
  return performance.now() - started;
}

async function timeUpload(person, room, files) {
  const folder = await makeFolder();
  const { home } = new FileOwner(folder, room, "", files);
  await person.open("/library/uploaded");
  const { page } = person;
  const [chooser] = await Promise.all([page.waitForFileChooser(), person.press("Upload folder")]);
  const ms = await timed(async () => {
    await chooser.accept([home]);
    await page.waitForSelector("::-p-text(Uploaded )", { timeout: 120_000 });
  });
  assert.equal((await room.api.ok("GET", "/projects/uploaded")).files, Object.keys(files).length);
  rmSync(folder, { recursive: true });
  return ms;
}

async function measure(browser, size) {
  const inputs = new Inputs(size.name);
  const settings = { ...TENFOLD_LIMITS, ...NO_RATE_LIMITS, "errors.max_rows": 1e8 };
  const room = await startSaferoom({ server: servers.at(-1), settings });
  try {
    const pages = await furnish(room.api, inputs, size);
    const person = await Person.arrive(browser, room.app_origin);
    const figures = {
      "signing in, with nothing cached": await timed(() => person.open(room.login_url)),
    };
    for (const [name, target] of Object.entries(pages)) {
      const times = [];
      while (times.length < 3) times.push(await person.page.evaluate(visit, ...target));
      figures[name] = median(times);
    }
    figures["uploading the app"] = await timeUpload(person, room, inputs.app(size));
    await person.page.close();
    return figures;
  } finally {
    await room.stop();
  }
}

const browser = await launchBrowser("chromium");
const rows = {};
try {
  for (const [index, usual] of SIZES.entries()) {
    if (process.argv.length > 2 && !process.argv.includes(usual.name)) continue;
    const size = { ...usual, ...STORES[index] };
    for (const [page, ms] of Object.entries(await measure(browser, size))) {
      (rows[page] ??= { page })[`${size.name} ms`] = ms;
    }
    console.log(
      `${size.name}: ${size.listed} files, ${size.projects} projects, ${size.errors} errors, ` +
        `an app of ${size.files} files in ${size.bytes >> 10} KiB, one file a quarter of that`,
    );
  }
} finally {
  await browser.close();
}
console.log(`A list should take under ${TARGET_MS} ms.`);
printTable(Object.values(rows));
