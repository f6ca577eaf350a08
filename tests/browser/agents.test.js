// An agent, and a person at the command line, with no browser open but the server's own.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { it } from "node:test";

import { Person } from "../support/commands.js";
import { connectClient, STATELESS } from "../support/mcp.js";
import { run } from "../support/programs.js";
import { makeFolder, newProject, servers, top } from "../support/saferoom.js";
import { underEachServer } from "../support/suite.js";
import { until } from "../support/wait.js";

const BROKEN_APP = {
  "app/index.html": '<!doctype html><h1></h1><script type="module" src="main.js"></script>',
  "app/main.js": `import { score } from "./rules.js";
document.querySelector("h1").textContent = scor([1, 2]);
console.log("shown");`,
  "app/rules.js": "export const score = (dice) => dice.reduce((sum, die) => sum + die);",
};
const ERROR = /^error main\.js:2:\d+ Uncaught ReferenceError: scor is not defined$/m;

function sizeOfPng(png) {
  assert.equal(png.toString("latin1", 1, 4), "PNG");
  return [png.readUInt32BE(16), png.readUInt32BE(20)];
}

async function mendApp(client) {
  const use = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    assert.equal(isError, false, content[0].text);
    return content[1] ? Buffer.from(content[1].data, "base64") : content[0].text;
  };
  /** As an agent does: told that the page has not loaded yet, it reads the logs again. */
  const loaded = (first) => {
    const reports = [first];
    return until(async () => {
      const text = reports.pop() ?? (await use("preview_logs"));
      return !/has not loaded/.test(text) && text;
    });
  };

  assert.equal((await client.listTools()).tools.length, 11);
  for (const [path, content] of Object.entries(BROKEN_APP))
    await use("write_file", { path, content });
  assert.match(await loaded(await use("serve", { dir: "app" })), ERROR);
  const broken = await use("screenshot", { width: 320, height: 200 });

  const edit = { path: "app/main.js", old_text: "scor(", new_text: "score(" };
  assert.match(await use("edit_file", edit), /now serves rev 2/);
  const logs = await loaded();
  assert.match(logs, /^Rev 2 loaded.*shown/s);
  assert.doesNotMatch(logs, /error/);

  const code = `import { score } from "./rules.js";
console.log(score([4, 5]), document.querySelector("h1").textContent);`;
  assert.match(await use("run_js", { code, page: "index.html" }), /^ok .* 9 3\n$/s);
  const mended = await use("screenshot", { width: 320, height: 200 });
  assert.deepEqual(sizeOfPng(mended), [320, 200]);
  assert.notDeepEqual(mended, broken);
  await use("stop");
}

async function followManual(room) {
  const manual = readFileSync(path.join(top, "docs/mcp.md"), "utf8");
  const block = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(manual)[1];
  const env = { ...process.env, SAFEROOM_URL: room.app_origin, SAFEROOM_KEY: room.api_key };
  const { key } = JSON.parse((await run("sh", ["-c", block("sh")], { env })).stdout);

  const options = { cwd: top, env: { ...env, AGENT_KEY: key } };
  const ran = await run(process.execPath, ["--input-type=module", "-e", block("js")], options);
  const timeless = (text) => text.replace(/\d+ ms/, "");
  assert.ok(timeless(ran.stdout).startsWith(timeless(block("text"))), ran.stdout + ran.stderr);

  const { url, headers } = JSON.parse(block("json")).mcpServers.saferoom;
  const client = await connectClient(
    "v1",
    url.replace("https://app.example.com", room.app_origin),
    headers.Authorization.replace("Bearer AGENT_KEY", key),
  );
  assert.match((await client.callTool({ name: "stop" })).content[0].text, /^Stopped port 5173/);
  await client.close();
}

async function checkApp(person) {
  const broken = await person.run(["serve", "app"]);
  assert.equal(broken.status, 3, broken.stderr);
  assert.match(broken.stdout, ERROR);
  person.save({ "app/main.js": BROKEN_APP["app/main.js"].replace("scor(", "score(") });
  const mended = await person.run(["serve", "app"]);
  assert.equal(mended.status, 0, mended.stderr);
  assert.match(mended.stdout, /loaded in.*\nhttp.*\nlog main.js:3:\d+ shown\nNo errors.\n$/);

  const input = 'import { score } from "./rules.js"; console.log(score([4, 5]), "\\x1b[2J")';
  assert.match((await person.run(["run-js"], { input })).stdout, /^log \S+ 9 \\x1b\[2J\n$/);
  const thrown = await person.json(["run-js", "nope()"]);
  assert.deepEqual([thrown.exit, thrown.status], [3, "error"]);
  await person.json(["screenshot", "a.png", "--width", "390", "--height", "844"]);
  assert.deepEqual(sizeOfPng(readFileSync(person.path("a.png"))), [390, 844]);
}

underEachServer("With nobody watching", { settings: { "browser.enabled": true } }, (room) => {
  const isLast = room.server === servers.at(-1);

  for (const kind of ["v1", "v2 stateless", ...(isLast ? ["v2"] : [])]) {
    it(`the official ${kind} client mends an app, checks it and sees it`, async (t) => {
      const url = `${room.app_origin}/api/v1/projects/${newProject()}/mcp`;
      const client = await connectClient(kind, url, room.api_key);
      t.after(() => client.close());
      const version = client.getNegotiatedProtocolVersion?.() ?? client.transport.protocolVersion;
      assert.equal(version, kind === "v2 stateless" ? STATELESS : "2025-11-25");
      await mendApp(client);
    });
  }
  if (isLast) {
    it("docs/mcp.md works as it is written", () => followManual(room));
  }
  if (room.server === servers[0]) {
    it("the command line fails a broken app, and passes the mended one", async (t) => {
      const folder = await makeFolder();
      t.after(() => rmSync(folder, { recursive: true }));
      await checkApp(new Person(folder, room, newProject(), BROKEN_APP));
    });
  }
});
