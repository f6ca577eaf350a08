import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { after, before, describe, it } from "node:test";

import { isRoot, run } from "../support/programs.js";
import { build, makeFolder, program } from "../support/saferoom.js";

const APP = "https://app.example.com";
const PREVIEW = "https://example-preview.net";

describe("The command line", () => {
  let folder;
  let installs = 0;
  before(async () => void (folder = await makeFolder()));
  after(() => rm(folder, { recursive: true }));

  /** A place for an install, and `saferoom` pointed at its config file. */
  function newInstall() {
    const [config, data] = [`${folder}/${++installs}.conf`, `${folder}/${installs}.data`];
    const env = { ...process.env, SAFEROOM_CONFIG: config };
    const saferoom = (...args) => run(program, args, { env });
    const init = (app = APP, preview = PREVIEW, ...more) =>
      saferoom(
        ...["init", "--app-origin", app, "--preview-origin", preview, "--data", data],
        ...["--set", "server.user=nobody", ...more],
      );
    return { config, data, saferoom, init };
  }

  function assertFails({ status, stdout, stderr }, wanted, pattern) {
    assert.deepEqual([status, stdout], [wanted, ""], stderr);
    assert.match(stderr, pattern);
  }

  function outputOf({ status, stdout, stderr }) {
    assert.equal(status, 0, stderr);
    return stdout;
  }

  it("each command that the help lists has help of its own", async () => {
    const { saferoom } = newInstall();
    const names = outputOf(await saferoom()).match(/(?<=^ {2})\w[\w-]*/gm);
    assert.ok(["dev", "init", "key", "config", "worker"].every((name) => names.includes(name)));
    for (const name of names) {
      assert.ok(outputOf(await saferoom(name, "--help")).startsWith(`Usage: saferoom ${name}`));
    }
    assert.match(outputOf(await saferoom("--version")), /^saferoom \d+\.\d+\.\d+\n$/);
  });

  it("a mistake exits with 2 and names itself", async () => {
    const { saferoom } = newInstall();
    for (const [args, pattern] of [
      [["serv\x1b[2J"], /no command "serv\\x1b\[2J"/],
      [["key", "list", "--port", "1"], /--port is not an option here/],
      [["key", "list", "-xy"], /-x is not an option here/],
      [["key", "create", "--role"], /--role needs a value/],
      [["key", "revoke"], /revoke ID/],
      [["config", "nginx"], /apache/],
      [["init"], /--app-origin and --preview-origin/],
      [["dev", "--server", "nginx"], /apache or lighttpd/],
      [["dev", "--port", "70000"], /up to 65535/],
    ]) {
      assertFails(await saferoom(...args), 2, pattern);
    }
  });

  it("with no config file, it says how to make one", async () => {
    const { saferoom, config } = newInstall();
    for (const args of [["key", "list"], ["config", "apache"], ["worker"]]) {
      assertFails(await saferoom(...args), 1, new RegExp(`${config}.*saferoom init`));
    }
  });

  it("init makes a private store that is not root's, and is safe to repeat", async () => {
    const { saferoom, init, config, data } = newInstall();
    outputOf(await init());
    const { mode, uid } = await stat(data);
    assert.deepEqual([mode & 0o777, uid === 0], [0o700, false]);
    assert.equal((await stat(`${data}/saferoom.db`)).uid, uid);
    outputOf(await saferoom("key", "create", "--role", "admin", "--name", "kept"));
    const settings = await readFile(config, "utf8");
    outputOf(await saferoom("init"));
    assertFails(await init("https://other.example.com"), 2, /exists/);
    assert.match(outputOf(await saferoom("key", "list")), /kept/);
    assert.equal(await readFile(config, "utf8"), settings);
  });

  it("init does not make a store in a folder that holds other things", async () => {
    const { init, data } = newInstall();
    await mkdir(data, { mode: 0o777 });
    await writeFile(`${data}/index.html`, "");
    assertFails(await init(), 1, /holds other files/);
    assert.ok(!existsSync(`${data}/saferoom.db`));
  });

  it("keys are created, listed and revoked", async () => {
    const { saferoom, init } = newInstall();
    const key = async (...args) => outputOf(await saferoom("key", ...args));
    outputOf(await init());
    assert.match(await key("create", "--role", "admin"), /^srk_[0-9a-f]{48}\n$/);
    const agent = JSON.parse(await key("create", "--project", "a,b*", "--ttl", "600", "--json"));
    assert.deepEqual([agent.role, agent.projects], ["agent", ["a", "b*"]]);
    assert.equal(Date.parse(agent.expires_at) - Date.parse(agent.created_at), 600_000);
    assert.ok((await key("list")).includes(agent.id) && !(await key("list")).includes(agent.key));
    await key("revoke", agent.id);
    const { keys } = JSON.parse(await key("list", "--json"));
    assert.deepEqual(keys.map(({ role }) => role), ["admin"]);
    assertFails(await saferoom("key", "revoke", agent.id), 1, /no key with that id/);
  });

  it("origins with which the sandbox would not hold are refused, with the reason", async () => {
    const trust = (origin) => ["--set", `trusted_origins=${origin}`];
    for (const [args, pattern] of [
      [[APP, "https://preview.example.com"], /same site, example\.com.*cookies/],
      [[APP, `${APP}:8443`], /same site/],
      [["https://a.shop.co.uk", "https://b.shop.co.uk"], /same site, shop\.co\.uk/],
      [["http://localhost:1", "http://localhost:2"], /same site/],
      [[APP, PREVIEW, ...trust("https://www.example-preview.net")], /same site/],
      [[APP, PREVIEW, ...trust("https://*.example-preview.net")], /same site/],
      [[APP, PREVIEW, ...trust("https://*.github.io")], /public suffix/],
      [[APP, PREVIEW, ...trust("null")], /not an origin/],
      [[APP, "http://example-preview.net"], /plain http off loopback/],
      [["http://192.0.2.1", PREVIEW], /plain http off loopback/],
      [[APP, PREVIEW, ...trust("http://shop.example.com")], /plain http off loopback/],
    ]) {
      const { init, config, data } = newInstall();
      assertFails(await init(...args), 1, pattern);
      assert.deepEqual([config, data].filter(existsSync), []);
    }
    outputOf(await newInstall().init("https://a.github.io", "https://b.github.io"));
  });

  it("every command refuses a config file that has become unsafe", async () => {
    const { saferoom, config } = newInstall();
    await writeFile(config, `app_origin = "${APP}"\npreview_origin = "https://p.example.com"\n`);
    for (const args of [["init"], ["key", "list"], ["config", "lighttpd"], ["worker"]]) {
      assertFails(await saferoom(...args), 1, /same site/);
    }
  });

  it("the sample is a working config file", async () => {
    const { saferoom, config } = newInstall();
    const sample = outputOf(await saferoom("config", "sample"));
    await writeFile(config, sample);
    const hosts = outputOf(await saferoom("config", "apache"));
    assert.match(hosts, /<VirtualHost \*:443>\s+ServerName example-preview\.net\n/);
    await writeFile(config, sample.replace(/^#(?=\S+ = )/gm, ""));
    assert.equal(outputOf(await saferoom("config", "apache")), hosts);
  });

  it("a path that would break out of a server's configuration is refused", async () => {
    const { saferoom, config } = newInstall();
    const origins = `app_origin = "${APP}"\npreview_origin = "${PREVIEW}"\n`;
    await writeFile(config, `${origins}data_dir = '/a" b'`);
    assertFails(await saferoom("config", "apache"), 1, /cannot hold the path/);
  });

  it("root never runs the store as root", async () => {
    const { init } = newInstall();
    const result = await init(APP, PREVIEW, "--set", "server.user=root");
    if (isRoot) assertFails(result, 1, /other than root/);
    else outputOf(result);
  });

  it("a FastCGI program that is run by hand says what it is", async () => {
    assertFails(await run(`${build}/saferoom-api.fcgi`, []), 1, /started by the web server/);
  });
});
