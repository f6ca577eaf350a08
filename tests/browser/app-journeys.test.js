// The library, previews, errors and diagnoses, as a person goes through them. It drops files by
// Chromium's own protocol, so it runs there alone.
import assert from "node:assert/strict";
import { mkdir, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { after, afterEach, before, describe, test } from "node:test";

import { assertAccessible, HOSTILE, Person } from "../support/app.js";
import { launchBrowser } from "../support/browsers.js";
import { send } from "../support/http.js";
import { answer, held, startModel, use } from "../support/model.js";
import { makeFolder, startSaferoom } from "../support/saferoom.js";
import { Project } from "../support/suite.js";
import { until } from "../support/wait.js";

const ROWS = "tbody .main a";
const LOOKS = [
  ["light", 1100],
  ["dark", 390],
  ["dark", 1100],
  ["light", 390],
];

describe("the web pages", () => {
  let model, room, browser, person, page, folder;
  let audits = 0;

  before(async () => {
    model = await startModel("openai");
    const settings = { ...model.settings, "dev.examples": true, "limits.file_size": "64 KiB" };
    [room, browser, folder] = await Promise.all([
      startSaferoom({ settings, env: model.env }),
      launchBrowser("chromium"),
      makeFolder(),
    ]);
    person = await Person.arrive(browser, room.app_origin);
    page = person.page;
  });
  after(async () => {
    await Promise.all([browser?.close(), model?.close(), room?.stop()]);
    await rm(folder, { recursive: true, force: true });
  });
  afterEach(() => person.assertUnharmed());

  /** The looks take turns, unless all tests are asked for. */
  async function audit({ scrollsSideways = false } = {}) {
    const looks = process.env.SAFEROOM_ALL ? LOOKS : [LOOKS[audits++ % LOOKS.length]];
    for (const [value, width] of looks) {
      await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value }]);
      await page.setViewport({ width, height: 800 });
      await assertAccessible(page);
      if (scrollsSideways) continue;
      const spill = () => document.documentElement.scrollWidth - innerWidth;
      assert.ok((await page.evaluate(spill)) <= 0, `${page.url()} is wider than ${width}`);
    }
    await page.setViewport({ width: 1100, height: 800 });
  }

  async function writeFiles(files) {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(path.dirname(path.join(folder, name)), { recursive: true });
      await writeFile(path.join(folder, name), content);
    }
  }

  test("the link of saferoom dev signs in, and the example runs beside its files", async () => {
    await person.open("/");
    await audit();
    await person.open(room.login_url);
    await person.sees("Example", "tbody .badge");
    await audit();
    await (await person.find(".tour a")).click();
    await person.find("saferoom-preview[state=ready]");
    await person.seesOnly(["index.html", "main.js", "rules.js", "style.css"], ".files a");
    const logs = () => room.api.ok("GET", "/projects/example/ports/5173/logs");
    await until(async () => (await logs()).text.includes("A new wall of 50 bricks."));
    assert.equal((await logs()).first_error, null);
    await audit();
    await person.press("Phone");
    assert.equal(await page.$eval("saferoom-preview", (each) => each.clientWidth), 390);
  });

  test("a dropped folder is uploaded, and what was not is named", async () => {
    const many = Array.from({ length: 102 }, (_, i) => [`site/many/${100 + i}.txt`, ""]);
    await writeFiles({
      ...Object.fromEntries(many),
      [`site/${HOSTILE}`]: "a",
      "site/gpj.\u202eexe": "b",
      "site/huge.bin": Buffer.alloc(70_000),
      "site/node_modules/a/index.js": "",
    });
    await person.open("/");
    await person.press("New project");
    await person.type("dialog input", "dropped\n");
    await person.sees("Nothing here yet");
    const session = await page.createCDPSession();
    const data = { items: [], files: [path.join(folder, "site")], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", { type, x: 500, y: 400, data });
    }
    await person.sees("Uploaded 104 of 105 files.", ".tray");
    await person.sees("Left out: node_modules.", ".tray");
    await person.sees("site/huge.bin (68.4 KiB): ", ".tray");
    await person.press("site");
    await person.seesOnly(["many", HOSTILE, "gpj.[U+202E]exe"], ROWS);
    await audit();
    await person.press("Close");

    await person.press("many");
    await person.press("Show more");
    await person.seesOnly(
      many.map(([name]) => path.basename(name)),
      ROWS,
    );
    await person.type("[type=search]", "201");
    await person.seesOnly(["201.txt"], ROWS);
    await person.press("Delete folder");
    await person.press("Delete folder");
    await person.seesOnly([HOSTILE, "gpj.[U+202E]exe"], ROWS);
  });

  async function chooseFolder(name) {
    const [chooser] = await Promise.all([page.waitForFileChooser(), person.press("Upload folder")]);
    await chooser.accept([path.join(folder, name)]);
  }

  test("a chosen folder keeps its shape and its bytes, without .git", async () => {
    const project = new Project(room.api);
    const files = {
      "chosen/a b/é.bin": Buffer.from([0, 255, 128]),
      "chosen/empty.txt": Buffer.alloc(0),
    };
    await writeFiles({ ...files, "chosen/.git/HEAD": "" });
    await person.open(`/library/${project.name}`);
    await chooseFolder("chosen");
    await person.sees("Uploaded 2 of 2 files.Left out: .git.", ".tray");
    await person.seesOnly(["chosen"], ROWS);
    assert.deepEqual(await project.paths(), Object.keys(files));
    for (const [name, bytes] of Object.entries(files)) {
      assert.deepEqual((await project.call("GET", `/files/${encodeURI(name)}`)).bytes, bytes);
    }
  });

  test("a slow upload shows its progress, and Cancel leaves only whole files", async (t) => {
    const project = new Project(room.api);
    await project.put("before.txt", "");
    await writeFiles(
      Object.fromEntries(
        Array.from({ length: 100 }, (_, i) => [`slow/${i}`, Buffer.alloc(60_000, i)]),
      ),
    );
    await person.open(`/library/${project.name}`);
    const session = await page.createCDPSession();
    t.after(() => session.detach());
    await session.send("Network.enable");
    const slow = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 100_000 };
    await session.send("Network.emulateNetworkConditions", slow);
    await chooseFolder("slow");
    const bar = await person.find(".tray progress");
    const position = () => bar.evaluate((each) => each.position);
    const first = await until(position);
    await until(async () => (await position()) > first);
    assert.ok((await position()) < 1);
    await audit();
    await person.press("Cancel");
    const [said] = await person.find(".tray [role=alert]").then(() => person.texts(".tray"));
    const [, stored] = /^Uploaded (\d\d?) of 100 files\.Close$/.exec(said) ?? assert.fail(said);
    const { files } = await project.ok("GET", "/files?dir=slow");
    assert.ok(files.length >= stored && files.length < 100);
    assert.ok(files.every(({ size }) => size === 60_000));
    await person.press("Close");
    await person.seesOnly([], ".tray .card");
  });

  test("a chosen file makes a version, and can be downloaded and deleted by keyboard", async () => {
    const project = new Project(room.api);
    await project.put("notes.md", "# First");
    await writeFiles({ "notes.md": "# Second" });
    await person.open(`/library/${project.name}`);
    const [chooser] = await Promise.all([page.waitForFileChooser(), person.press("Upload files")]);
    await chooser.accept([path.join(folder, "notes.md")]);
    await person.sees("Uploaded 1 file.");
    await person.press("notes.md");
    await person.frameWith("Second", /view/);
    await person.press("Version 1");
    await person.frameWith("First", /view/);
    await audit();

    await page.focus("h1");
    await page.keyboard.press("Tab");
    const download = async () => (await fetch(document.activeElement.href)).text();
    assert.equal(await page.evaluate(download), "# First");
    for (const key of ["Tab", "Enter", "Tab", "Enter"]) await page.keyboard.press(key);
    await person.sees("Nothing here yet");
    assert.deepEqual(await project.paths(), []);

    await person.press("Delete project");
    await person.type("dialog input", `${project.name}x\n`);
    await person.sees("That is not", "dialog");
    await audit();
    await page.focus("dialog input");
    for (const key of ["End", "Backspace", "Enter"]) await page.keyboard.press(key);
    await person.sees("Library", "h1");
    assert.equal((await project.call("GET", "")).status, 404);
  });

  test("a served folder follows edits, and links are revoked and shared", async () => {
    const project = new Project(room.api);
    const link = await project.link("app/index.html", "<p>one");
    await person.open(`/library/${project.name}/files/app/`);
    await person.press("Serve");
    await person.press("Serve and run");
    await person.find("saferoom-preview[state=ready]");
    await person.frameWith("one", /127\.0\.0\.1/);
    await project.put("app/index.html", "<p>two");
    await person.find("saferoom-preview[state=ready][rev='2']");
    await person.press("Revoke the link to app/index.html, version 1");
    await until(async () => (await send("GET", link.url)).status !== 200);

    await page.$eval("saferoom-preview >>> [part=share]", (share) => share.click());
    await page.$eval("saferoom-preview >>> .share .primary", (create) => create.click());
    const isShared = ({ expires_at }) => Date.parse(expires_at) > Date.now() + 1_800_000;
    const shared = await until(async () =>
      (await project.ok("GET", "/links")).links.find(isShared),
    );
    await person.press("Files");
    await person.sees("app", ROWS);
    await person.press("Previews");
    await person.find("saferoom-preview[state=ready]");
    assert.equal((await send("GET", shared.url)).status, 200);
    await person.press("Stop port 5173");
    await person.sees("Nothing is served", ".files");
  });

  test("errors are filtered and searched, and their text stays text", async () => {
    const fields = ["message", "source", "release", "stack", "environment"];
    const error = Object.fromEntries(fields.map((field) => [field, `${field} ${HOSTILE}`]));
    await room.api.ok("POST", "/errors", { ...error, context: { [HOSTILE]: [{ a: HOSTILE }] } });
    await person.open("/errors");
    await person.seesOnly(["164", "71", "48", "34", "7", "1"], "tbody .figure");
    assert.equal((await person.texts("tbody svg[role=img]")).length, 6);
    await audit();
    await person.type("[name=source]", "sample-checkout");
    await person.seesOnly(["164", "48"], "tbody .figure");
    await page.select("[name=level]", "fatal,error");
    await person.seesOnly(["164"], "tbody .figure");
    await page.reload();
    await person.seesOnly(["164"], "tbody .figure");

    await person.open("/errors");
    await person.type("[name=q]", "onerror");
    await person.seesOnly(["1"], "tbody .figure");
    await page.click(ROWS);
    await person.sees(error.stack, ".stack");
    await person.sees(error.message, ".message");
    await person.sees(HOSTILE, ".rows");
    await audit();
  });

  test("a run is followed, cancelled and retried, and citations lead to evidence", async () => {
    const [error] = (await room.api.ok("GET", "/errors?source=sample-gateway&limit=1")).errors;
    const text = `${HOSTILE} ![a](http://example.com/a)`;
    const { question, calls } = model.script([
      use({ get_error: { id: error.id } }),
      held().reply,
      answer({ summary: text, evidence: [{ text: "It timed out.", ids: [error.id] }] }),
    ]);
    await person.open(`/errors/${error.id}`);
    await person.press("Diagnose this error");
    await person.type("dialog input", `${question}\n`);
    await person.sees("Read an error", ".timeline");
    await person.sees("Waiting for the model", ".work");
    await person.sees(" of 96,000", ".facts");
    await person.sees("Heartbeat", ".facts");
    await audit();
    const cancelled = page.url();
    await person.press("Diagnoses");
    await person.press("Active");
    await person.sees("Active", "[aria-current]");
    await person.seesOnly(["Running"], "tbody .badge");
    await person.open(cancelled);
    await until(() => calls.length === 2);
    await person.press("Cancel");
    await person.press("Retry");
    await person.seesOnly([text], ".summary");
    assert.notEqual(page.url(), cancelled);

    await person.press("error 1");
    assert.ok(
      await page.evaluate(
        (id) =>
          document.activeElement.matches("[open] .cited") &&
          document.activeElement.textContent.includes(id),
        error.id,
      ),
    );
    await audit();
    await browser
      .defaultBrowserContext()
      .overridePermissions(room.app_origin, ["clipboard-read", "clipboard-sanitized-write"]);
    await person.press("Copy as Markdown");
    await person.sees("Copied");
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    assert.ok(
      copied.includes(`- It timed out. [${error.id}](${room.app_origin}/errors/${error.id})`),
    );
    assert.ok(copied.includes("\\<script\\> !\\[a\\](http\\://example.com/a)"), copied);
  });

  test("a group and a window are diagnosed, and a failure says why", async () => {
    const [group] = (await room.api.ok("GET", "/error-groups")).groups;
    for (const [url, label, replies, outcome] of [
      [`/errors/groups/${group.id}`, "Diagnose", [answer()], "Checkout fails."],
      [
        "/errors",
        "Diagnose a window",
        [{ text: "Half", cutOff: true }],
        "Raise model.output_tokens",
      ],
    ]) {
      await person.open(url);
      await person.press(label);
      await person.type("[name=question]", `${model.script(replies).question}\n`);
      await person.sees(outcome);
    }
    await person.press("Diagnoses");
    await person.seesOnly(["Failed", "Completed", "Completed", "Cancelled"], "tbody .badge");
    await audit();
  });

  test("a page that cannot load says so, and loads when asked again", async () => {
    await person.open("/errors");
    const session = await page.createCDPSession();
    await session.send("Network.enable");
    await session.send("Network.setBlockedURLs", { urls: ["*/api/*"] });
    await person.press("Library");
    await person.sees("Check your connection", "[role=alert]");
    await session.send("Network.setBlockedURLs", { urls: [] });
    await person.press("Try again");
    await person.sees("example", ROWS);
  });

  test("a person sees what their key allows, until it is revoked", async () => {
    const makeKey = (order) => room.api.ok("POST", "/keys", order);
    await person.become((await makeKey({ role: "operator" })).key);
    await person.open("/");
    await person.seesOnly(["Errors", "Diagnoses"], ".bar nav a");
    await person.sees("Errors", "h1");

    const agent = await makeKey({ role: "agent", projects: ["example"] });
    await person.become(agent.key);
    await person.open("/errors");
    await person.sees("not open to the agent role");
    await person.press("Library");
    await person.seesOnly(["exampleExample"], ROWS);
    await room.api.ok("DELETE", `/keys/${agent.id}`);
    await page.click(ROWS);
    await person.sees("Sign in", "h1");
  });

  test("the viewer's own documents are accessible", async () => {
    for (const name of ["README.md", "scores.csv", "index.html"]) {
      const { text } = await room.api.call("GET", `/projects/example/view/${name}`);
      await page.goto("about:blank");
      await page.setContent(text);
      await audit({ scrollsSideways: name.endsWith(".csv") });
    }
  });
});
