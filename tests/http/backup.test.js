// Backup and restore, and a store from a newer release.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";

import { assertExit } from "../support/commands.js";
import { send } from "../support/http.js";
import { isRunning, processesNamed } from "../support/processes.js";
import { run, start } from "../support/programs.js";
import { Client, makeFolder, program, servers, startSaferoom, top } from "../support/saferoom.js";
import { assertProblem, Project, sha256 } from "../support/suite.js";
import { until } from "../support/wait.js";

const PYTHON = "/usr/bin/python3";
const MARKER = "a line that only this file holds";
const SQL_RUNNER = `import os, sqlite3, sys
store = sqlite3.connect(sys.argv[1], isolation_level=None)
print(*(store.execute(sys.argv[2]).fetchone() or []), flush=True)
os._exit(0)`;

/** Runs one statement and gives its first row. It never closes the file, so a log stays unmoved. */
async function sql(file, statement) {
  const { status, stdout, stderr } = await run(PYTHON, ["-c", SQL_RUNNER, file, statement]);
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

/** A development install that can be stopped, and started again at the same address. */
class Install {
  static async create(options) {
    const install = Object.assign(new Install(), { data: await makeFolder(), options });
    install.folder = path.join(install.data, "store");
    install.store = path.join(install.folder, "saferoom.db");
    await install.start();
    return install;
  }

  async start() {
    const port = this.room ? new URL(this.room.app_origin).port : 0;
    this.room = await startSaferoom({ ...this.options, data: this.data, port });
  }

  command(...args) {
    return run(program, [...args, "--config", this.room.config]);
  }

  /** The same, where a write past a file's first MiB or so fails. */
  onSmallDisk(...args) {
    const script = 'trap "" XFSZ; ulimit -f 2048; exec "$@"';
    return run("sh", ["-c", script, "sh", program, ...args, "--config", this.room.config]);
  }

  async json(...args) {
    const { status, stdout, stderr } = await this.command(...args, "--json");
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  }

  /** The store's bytes, and the names beside it. */
  fingerprint() {
    const hashes = ["", "-wal"].map((suffix) => sha256(fs.readFileSync(this.store + suffix)));
    return [...hashes, ...fs.readdirSync(this.folder).filter((name) => /db|restor/.test(name))];
  }

  async remove() {
    await this.room.stop();
    fs.rmSync(this.data, { recursive: true });
  }
}

describe("backup and restore", () => {
  let install, vault, backup, project, made;
  const inVault = (name) => path.join(vault, name);
  const statusOf = async (link) => (await send("GET", link.content_url)).status;
  const keyWorks = async (key) =>
    (await new Client(install.room.app_origin, key).call("GET", `${project.route}/ports`)).status;
  const signedIn = async (cookie) =>
    (await install.room.api.as().call("GET", "/session", undefined, { cookie })).status;

  async function makeCredentials() {
    const { api, app_origin: origin } = install.room;
    const session = await api.as().call("POST", "/session", { key: api.key }, { origin });
    return {
      key: await api.ok("POST", "/keys", { role: "admin" }),
      link: await project.link("a.html", MARKER, { ttl: 3600 }),
      token: await project.ok("POST", "/viewer-tokens", {}),
      cookie: session.headers["set-cookie"][0].split(";")[0],
    };
  }

  const statuses = async ({ key, link, token, cookie }) => ({
    key: await keyWorks(key.key),
    link: await statusOf(link),
    token: await keyWorks(token.token),
    cookie: await signedIn(cookie),
  });

  /** Stops the install, changes it, and starts it again. Gives what `change` gives. */
  async function whileStopped(change) {
    await install.room.stop();
    return change().finally(() => install.start());
  }

  before(async () => {
    install = await Install.create();
    // Closed to the server's user, as root's own folder of backups is.
    vault = await makeFolder();
    fs.chmodSync(vault, 0o700);
    project = new Project(install.room.api);
    await project.put("bulk", randomBytes(12 << 20));
    made = { kept: await makeCredentials(), revoked: await makeCredentials() };
    backup = (await install.json("backup", inVault("né %41 ?x.db"))).path;
  });
  after(async () => {
    await install.remove();
    fs.rmSync(vault, { recursive: true });
  });

  test("a backup taken under writes is of one moment, private, and one file", async () => {
    const folder = fs.mkdtempSync(inVault("daily-"));
    let written = 0;
    let copying = true;
    const write = async () => {
      await project.api.write(project.name, { left: `${written}`, right: `${written}` });
      written++;
    };
    await write();
    const copy = install.json("backup", folder).finally(() => (copying = false));
    while (copying) await write();

    const { path: file, bytes } = await copy;
    assert.match(fs.readdirSync(folder).join(), /^saferoom-\d{8}T[\d.]+Z\.db$/);
    const { mode, size, uid } = fs.statSync(file);
    assert.deepEqual([mode & 0o777, size, uid], [0o600, bytes, process.getuid()]);
    assert.equal(await sql(file, "PRAGMA integrity_check"), "ok");
    const pair = "FROM versions WHERE path IN ('left', 'right') AND until_change IS NULL";
    assert.equal(await sql(file, `SELECT count(*), count(DISTINCT content_id) ${pair}`), "2 1");
  });

  test("a backup replaces a file only when forced, and never the store", async () => {
    const file = inVault("precious");
    fs.writeFileSync(file, "precious");
    fs.symlinkSync(file, inVault("link"));
    const names = fs.readdirSync(vault);
    assertExit(await install.command("backup", file), 1, /exists.*--force/);
    assertExit(await install.command("backup", inVault("link"), "--force"), 1, /not a plain file/);
    assertExit(await install.command("backup", install.store, "--force"), 2, /store's own files/);
    assertExit(await install.command("backup", inVault("missing/")), 1, /No such file/);
    assert.equal(fs.readFileSync(file, "utf8"), "precious");

    assertExit(await install.onSmallDisk("backup", file, "--force"), 1, /Cannot .* the copy/);
    assert.equal(fs.readFileSync(file, "utf8"), "precious");
    assert.deepEqual(fs.readdirSync(vault), names);

    assert.equal((await install.json("backup", file, "--force")).bytes, fs.statSync(file).size);
  });

  test("a restore is refused while programs run, and keeps them out while it does", async () => {
    assertExit(await install.command("restore", backup), 1, /Programs are using the store/);
    assert.equal(await project.read("a.html"), MARKER);
    await whileStopped(async () => {
      const args = ["restore", "-", "--config", install.room.config];
      const waiting = start(program, args, { stdio: "pipe" });
      await until(() => fs.existsSync(path.join(install.folder, "saferoom-restoring")));
      assertExit(await install.command("key", "list"), 1, /being restored/);
      assertExit(await install.command("restore", backup), 1, /being restored/);
      await waiting.stop("SIGKILL");
    });
    assert.equal(await project.read("a.html"), MARKER);
  });

  test("a damaged, foreign or newer file is refused, and nothing changes", () =>
    whileStopped(async () => {
      const good = fs.readFileSync(backup);
      const overwrite = (at, bytes) => Buffer.from(good).fill(bytes, at, at + bytes.length);
      await sql(inVault("other.db"), "CREATE TABLE notes (text)");
      fs.rmSync(path.join(install.folder, "saferoom-restoring"), { recursive: true, force: true });
      const before = install.fingerprint();
      for (const [content, complaint] of [
        ["", /not a database/],
        ["some text", /not a database/],
        [good.subarray(0, good.length / 2), /malformed/],
        [overwrite(5 * 4096, randomBytes(8 * 4096)), /damaged|malformed/],
        [overwrite(good.indexOf(MARKER), Buffer.from("A")), /does not match its hash/],
        [overwrite(63, Buffer.from([200])), /newer release/],
        [fs.readFileSync(inVault("other.db")), /not a Saferoom store/],
      ]) {
        fs.writeFileSync(inVault("bad.db"), content);
        assertExit(await install.command("restore", inVault("bad.db")), 1, complaint);
        assert.equal(sha256(fs.readFileSync(inVault("bad.db"))), sha256(content));
      }
      assertExit(await install.onSmallDisk("restore", backup), 1, /Cannot write/);
      fs.writeFileSync(inVault("bad.db"), good);
      fs.writeFileSync(inVault("bad.db-wal"), "the latest writes");
      assertExit(await install.command("restore", inVault("bad.db")), 1, /not whole/);
      assert.deepEqual(install.fingerprint(), before);
    }));

  test("a restore brings files back, and nothing that was revoked; and can be undone", async () => {
    const { app_origin: origin, spool } = install.room;
    const { api } = project;
    const { key, link, token, cookie } = made.revoked;
    await api.ok("DELETE", `/keys/${key.id}`);
    await project.ok("DELETE", `/links/${link.id}`);
    await project.ok("DELETE", `/viewer-tokens/${token.id}`);
    await api.as().ok("DELETE", "/session", undefined, { cookie, origin });
    await api.ok("PUT", "/budget", { limit: 777_777 });
    await project.ok("DELETE", "/files/bulk");
    await project.put("later", "written after the backup");
    const newKey = await api.ok("POST", "/keys", { role: "admin" });
    const { entries } = await api.ok("GET", "/audit?limit=1000");
    assert.equal(await statusOf(made.kept.link), 200);

    const outcome = await whileStopped(async () => {
      assert.notDeepEqual(fs.readdirSync(spool), []);
      const restored = await install.json("restore", backup);
      assert.deepEqual(fs.existsSync(spool) ? fs.readdirSync(spool) : [], []);
      return restored;
    });
    assert.deepEqual([outcome.keys_revoked, outcome.links_ended, outcome.unread], [1, 1, null]);
    assert.deepEqual(await project.paths(), ["a.html", "bulk"]);
    assert.deepEqual(await statuses(made.kept), { key: 200, link: 200, token: 200, cookie: 200 });
    const ended = { key: 401, link: 403, token: 401, cookie: 401 };
    assert.deepEqual(await statuses(made.revoked), ended);
    assert.equal(await keyWorks(newKey.key), 401);
    assert.equal((await api.ok("GET", "/budget")).limit, 777_777);
    const [, restored, ...earlier] = (await api.ok("GET", "/audit?limit=1000")).entries;
    assert.deepEqual([restored.action, restored.details], ["store.restored", outcome]);
    assert.deepEqual(earlier, entries);
    assert.ok(entries.some(({ action }) => action === "store.backed_up"));

    await whileStopped(() => install.json("restore", outcome.set_aside));
    assert.equal(await project.read("later"), "written after the backup");
    assert.equal(await keyWorks(newKey.key), 200);
  });

  test("over a ruined store, links end and the backup's signing key is dropped", async () => {
    const ruin = randomBytes(65536);
    const outcome = await whileStopped(async () => {
      fs.writeFileSync(install.store, ruin);
      return install.json("restore", backup);
    });
    assert.match(outcome.unread, /not a database/);
    assert.deepEqual(fs.readFileSync(outcome.set_aside), ruin);
    assert.deepEqual(await statuses(made.kept), { key: 200, link: 403, token: 401, cookie: 401 });
    const secrets = "SELECT group_concat(hex(secret)) FROM link_keys";
    const again = (await install.json("backup", vault)).path;
    assert.ok(!(await sql(again, secrets)).includes(await sql(backup, secrets)));
    assert.equal(await statusOf(await project.link("b.html", "<p>")), 200);
  });

  test("on a new server, --keep-links keeps the links working", async () => {
    const outcome = await whileStopped(async () => {
      fs.rmSync(install.folder, { recursive: true });
      return install.json("restore", backup, "--keep-links");
    });
    assert.equal(outcome.set_aside, null);
    assert.deepEqual(await statuses(made.kept), { key: 200, link: 200, token: 200, cookie: 401 });
    assert.equal(fs.statSync(install.store).mode & 0o777, 0o640);
  });

  test("a backup from an older release is migrated, and keeps its keys", async () => {
    const first = fs.readFileSync(path.join(top, "sql/migrations/001_files_and_links.sql"));
    const script = `${first} INSERT INTO keys (id, sha256, role, projects, created_at)
      VALUES (1, '${sha256("srk_old")}', 'admin', '', 1);
      PRAGMA user_version = 1;
      PRAGMA application_id = ${await sql(backup, "PRAGMA application_id")}`;
    const build = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    await run(PYTHON, ["-c", build, inVault("old.db"), script]);
    await whileStopped(() => install.json("restore", inVault("old.db")));
    assert.equal(await statusOf(await new Project(project.api.as("srk_old")).link("a", "a")), 200);
  });
});

// The programs are the same under both, and Apache is slow to start them again.
for (const server of process.env.SAFEROOM_ALL ? servers : servers.slice(-1)) {
  test(`a store from a newer release is refused by all, untouched, under ${server}`, async (t) => {
    const install = await Install.create({ server, settings: { "server.processes": 2 } });
    t.after(() => install.remove());
    const { api, pid, app_origin } = install.room;
    const project = new Project(api);
    const link = await project.link("a.html", "<p>");
    const backup = (await install.json("backup", install.data)).path;

    await sql(install.store, "PRAGMA user_version = 1000");
    assertProblem(await project.call("PUT", "/files/b", "b"), 503, "store_too_new");

    const running = ["saferoom-api.fcgi", "saferoom-preview.fcgi"]
      .flatMap((name) => processesNamed(pid, name))
      .concat(install.room.worker_pid);
    await run("sh", ["-c", `kill -KILL ${running.join(" ")}`]);
    await until(() => !running.some(isRunning));
    const before = install.fingerprint();
    assert.ok(fs.statSync(`${install.store}-wal`).size > 0);

    await until(async () => (await project.call("GET", "/files")).json.code === "store_too_new");
    await until(async () => {
      const { status, text } = await send("GET", link.content_url);
      return status === 503 && text.includes("not of this release");
    });
    assert.equal((await send("GET", `${app_origin}/healthz`)).status, 503);
    await install.room.stop();

    for (const args of [
      ["init"],
      ["worker"],
      ["key", "create", "--role", "admin"],
      ["key", "rotate"],
      ["login-link"],
      ["audit"],
      ["backup", install.data],
      ["restore", backup],
    ]) {
      assertExit(await install.command(...args), 1, /newer release/);
    }
    await assert.rejects(install.start(), /newer release/);
    assert.deepEqual(install.fingerprint(), before);
  });
}
