// Runs inside the throwaway machine, as root. Each step builds on those before it.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";

import { filesHolding, filesUnder } from "../../support/disk.js";
import { listen, send } from "../../support/http.js";
import { APP, PREVIEW, PREVIEW_ALIAS } from "../../support/installed.js";
import { blocksUnder, installCommands } from "../../support/manual.js";
import { openProject } from "../../support/ports.js";
import { isRunning, procFile, processesNamed, statOf } from "../../support/processes.js";
import { run } from "../../support/programs.js";
import { Client, servers } from "../../support/saferoom.js";
import { Project } from "../../support/suite.js";
import { until } from "../../support/wait.js";
import { answerCertbot, CA, giveShopTls, openShop, sh, SHOP, startAuthority } from "./setting.js";

const [server] = servers;
const unit = server === "apache" ? "apache2" : server;
const DATA = "/var/lib/saferoom";
const CONFIG = "/etc/saferoom/saferoom.conf";
const MODEL_KEY = "/etc/saferoom/model.key";
const STORE = ["", "-wal", "-shm"].map((suffix) => `${DATA}/saferoom.db${suffix}`);
const PROGRAMS = { saferoom: "saferoom-api.fcgi", "saferoom-preview": "saferoom-preview.fcgi" };

const programs = () => Object.values(PROGRAMS).flatMap((name) => processesNamed(1, name));
const usersOf = async (pids) => [...new Set((await sh(`ps -o user:32= -p ${pids}`)).split("\n"))];
const workerPid = () => sh("systemctl show --value --property=MainPID saferoom-worker");
const shop = (origin = SHOP) => sh(`curl -fsS ${origin}/`);

/** Those of the paths for which `command PATH` works, when run as the user. */
async function allowed(user, command, paths) {
  const works = async (each) => {
    assert.ok(existsSync(each), each);
    const words = ["-u", user, "--", "sh", "-c", `${command} "$0" >/dev/null`, each];
    return (await run("runuser", words)).status === 0;
  };
  const results = await Promise.all(paths.map(works));
  return paths.filter((_, index) => results[index]);
}

describe("docs/deploy.md", () => {
  const content = randomBytes(60_000).toString("hex");
  let api, project, link, model;

  /** A file this large is sent from the spool, by the web server itself. */
  async function assertServes() {
    assert.equal((await send("GET", link.content_url)).text, content);
    assert.equal(await project.read("large.txt"), content);
  }

  before(async () => {
    await Promise.all([startAuthority(), openShop(server)]);
    answerCertbot();
    model = await listen((request, response) => {
      const choices = [{ message: { content: "ok" }, finish_reason: "stop" }];
      response.statusCode = request.headers.authorization === "Bearer model-secret" ? 200 : 401;
      response.end(JSON.stringify({ choices, data: [{ id: "mock" }] }));
    });
  });
  after(() => model?.close());

  it("five commands give a working install", async () => {
    const outputs = [];
    for (const command of installCommands(server)) outputs.push(await sh(command));
    assert.equal(outputs.length, 5);
    api = new Client(APP, outputs[3]);
    project = new Project(api);
    link = await project.link("large.txt", content, { ttl: 3600 });
    await assertServes();
    assert.equal(await shop("http://shop.example.org"), "The shop");
  });

  it("both hosts speak HTTP/2, and port 80 leads to HTTPS", async () => {
    for (const url of [`${APP}/healthz`, link.content_url]) {
      const ask = (to, what) => sh(`curl -sS -o /dev/null -w '%{http_code} %{${what}}' '${to}'`);
      assert.equal(await ask(url, "http_version"), "200 2");
      assert.equal(await ask(url.replace("https", "http"), "redirect_url"), `301 ${url}`);
    }
  });

  it("another site keeps its own certificate, and the names that nobody claims", async () => {
    await giveShopTls(server);
    await sh("saferoom enable");
    assert.deepEqual([await shop(), await shop("https://localhost")], ["The shop", "The shop"]);
    for (const ours of [APP, PREVIEW]) await sh(`curl -sS --capath /none --cacert ${CA} ${ours}`);
    await assertServes();
  });

  it("certbot can renew", async () => {
    const name = new URL(APP).hostname;
    const certificate = () => readFileSync(`/etc/letsencrypt/live/${name}/cert.pem`, "utf8");
    const old = certificate();
    await sh(`certbot renew --force-renewal --no-random-sleep-on-renew --cert-name ${name}`);
    assert.notEqual(certificate(), old);
    const served = () => sh(`openssl s_client -connect ${name}:443 </dev/null`);
    await until(async () => (await served()).includes(certificate()));
  });

  it("a configuration that the server refuses changes nothing", async () => {
    await sh(`mkdir /etc/saferoom/${server}.d; echo Nonsense >/etc/saferoom/${server}.d/own.conf`);
    const refused = await run("saferoom", ["enable"]);
    assert.deepEqual([refused.status, /own\.conf/.test(refused.stderr)], [1, true], refused.stderr);
    assert.equal(await shop(), "The shop");
    await assertServes();
    await sh(`rm -r /etc/saferoom/${server}.d; saferoom enable`);
  });

  it("the browser works under the hardened unit, and doctor finds no fault", async () => {
    const given = { URL: `http://127.0.0.1:${model.port}/v1`, NAME: "mock", KEY: "model-secret" };
    await sh(blocksUnder("Certificates")[0], { CA });
    await sh(blocksUnder("A model, and the unattended browser")[0], given);
    const app = await openProject(api, { "index.html": "<script>console.log(6 * 7)</script>" });
    await until(async () => (await app.serve({ wait_ms: 25_000 })).state === "ready");
    assert.equal((await app.logs("wait_ms=25000")).entries[0].text, "42");
    assert.deepEqual(await usersOf(await sh("pgrep -d, chromium")), ["saferoom-browser"]);
    // The machine's spare /proc would hide from the browser that the unit had covered more of it.
    const covered = (pid) => new Set(procFile(pid, "mountinfo").match(/(?<= )\/proc\/\S+/g));
    assert.deepEqual([...covered(await workerPid())].filter((at) => !covered(1).has(at)), []);
    const { checks } = JSON.parse(await sh("saferoom doctor --json"));
    assert.deepEqual(checks.filter(({ outcome }) => outcome !== "ok"), []);
  });

  it("each program runs as its own user", async () => {
    await assertServes();
    for (const [user, name] of Object.entries(PROGRAMS)) {
      assert.deepEqual(await usersOf(processesNamed(1, name)), [user]);
    }
    assert.deepEqual(await usersOf(await workerPid()), ["saferoom"]);
    assert.match(procFile(await workerPid(), "status"), /^CapPrm:\s0+$/m);
  });

  it("the web server's user reads no store, setting or key, and lists nothing", async () => {
    const folders = (await sh(`find ${DATA} -type d`)).split("\n");
    const files = (await sh(`find ${DATA} -type f ! -path '*/spool/*'`)).split("\n");
    const [copy] = filesHolding(`${DATA}/cache/spool`, content);
    const secrets = [...files, CONFIG, MODEL_KEY, `/proc/${programs()[0]}/environ`];
    assert.ok(STORE.every((file) => files.includes(file)));
    assert.deepEqual(await allowed("www-data", "cat", [...secrets, copy]), [copy]);
    assert.deepEqual(await allowed("www-data", "ls", [...folders, "/var"]), ["/var"]);
    assert.deepEqual(await allowed("www-data", "test -w", [...folders, copy, "/tmp"]), ["/tmp"]);
  });

  it("the preview's user reads the store, and writes only the cache", async () => {
    const outside = (await sh(`find ${DATA} ! -path '*/cache*'`)).split("\n");
    const cache = `${DATA}/cache`;
    assert.deepEqual(await allowed("saferoom-preview", "cat", STORE), STORE);
    assert.deepEqual(await allowed("saferoom-preview", "test -w", [...outside, CONFIG, cache]), [
      cache,
    ]);
  });

  it("neither program's user reads the model's key, from its file or from the worker", async () => {
    const places = [MODEL_KEY, `/proc/${await workerPid()}/maps`, CONFIG];
    for (const user of Object.keys(PROGRAMS)) {
      assert.deepEqual(await allowed(user, "cat", places), [CONFIG]);
    }
  });

  it("the spool heals, whichever user is the first to need it", async () => {
    const reads = [() => send("GET", link.content_url), () => project.read("large.txt")];
    for (const first of reads) {
      rmSync(`${DATA}/cache/spool`, { recursive: true });
      await first();
      assert.notDeepEqual(filesHolding(`${DATA}/cache/spool`, content), []);
      await assertServes();
    }
  });

  it("a preview can be the first request after everything has stopped", async () => {
    const sockets = server === "lighttpd" ? "saferoom-api.socket saferoom-preview.socket" : "";
    await sh(`systemctl stop ${unit} 'saferoom-*'`);
    assert.deepEqual(programs(), []);
    await sh(`systemctl start ${sockets} ${unit}`);
    await until(() => shop());
    assert.equal((await send("GET", link.content_url)).text, content);
    await sh("systemctl start saferoom-worker");
  });

  it("killed programs are replaced", async () => {
    await assertServes();
    const killed = programs();
    killed.forEach((pid) => process.kill(pid, "SIGKILL"));
    await until(() => !killed.some(isRunning));
    await until(() => assertServes().then(() => true));
  });

  if (server === "apache") {
    it("the programs end at a reload, and with mod_fcgid's manager, across users", async () => {
      const ways = [() => sh("systemctl reload apache2"), (pid) => sh(`kill -9 ${statOf(pid)[1]}`)];
      for (const end of ways) {
        const old = await until(() => assertServes().then(programs));
        await end(old[0]);
        await until(() => !old.some(isRunning));
      }
    });
  }

  it("the access log has the request's id, and no log has a link or a key", async () => {
    await until(() => assertServes().then(() => true));
    const id = (await api.call("GET", "/keys")).headers["x-request-id"];
    const log = () => readFileSync(`/var/log/${unit}/saferoom-access.log`, "utf8");
    await until(() => new RegExp(`"GET /api/v1/keys HTTP/1.1" 200 .* ${id}\n`).test(log()));
    writeFileSync("/var/log/journal.txt", await sh("journalctl --all"));
    assert.ok(filesUnder("/var/log").length > 3);
    for (const secret of [link.url.split("/").at(-2), api.key, "model-secret"]) {
      assert.deepEqual(filesHolding("/var/log", secret), []);
    }
  });

  it("a balancer can send plain HTTP, and name the client", async () => {
    const direct = readFileSync(CONFIG);
    await sh(blocksUnder("Behind a CDN or load balancer")[0]);
    const plain = new Client(APP.replace("https", "http"), api.key);
    const forwarded = { "x-forwarded-for": "203.0.113.9" };
    await until(() => plain.ok("POST", "/keys", { role: "ingest" }, forwarded));
    assert.match(JSON.stringify(await plain.ok("GET", "/audit")), /"203\.0\.113\.9"/);
    assert.equal((await send("GET", link.content_url.replace("https", "http"))).text, content);
    writeFileSync(CONFIG, direct);
    await sh("saferoom enable");
  });

  it("a backup is restored under the real users", async () => {
    await sh("install -d -m 700 /var/backups/saferoom; saferoom backup /var/backups/saferoom");
    await project.put("later.txt", "after the backup");
    await sh(`saferoom disable
      saferoom restore /var/backups/saferoom/*.db
      saferoom enable ${server}`);
    await assertServes();
    assert.deepEqual(await project.paths(), ["large.txt"]);
    const copies = (await sh(`find /var/backups ${DATA} -type f -name '*.db*'`)).split("\n");
    assert.deepEqual(await allowed("www-data", "cat", copies), []);
  });

  it("an upgrade keeps the data, and starts the new programs", async () => {
    await until(() => assertServes().then(() => true));
    const old = [...programs(), await workerPid()];
    await sh(blocksUnder("Upgrading and removing")[0]);
    await until(() => !old.some(isRunning));
    await assertServes();
    assert.notEqual(await workerPid(), "0");
  });

  it("removing and purging leave the other site, and the store", async () => {
    const [remove, purge] = blocksUnder("Upgrading and removing")[1].split("\n");
    await sh(remove);
    await until(async () => (await run("pgrep", ["-f", "/saferoom"])).status === 1);
    assert.equal(await until(() => shop()), "The shop");
    assert.ok(existsSync(CONFIG));
    await sh(purge);
    assert.equal(await sh("find /etc /var/www /usr -name '*saferoom*'"), "/etc/saferoom");
    assert.deepEqual(filesUnder("/etc/saferoom"), [MODEL_KEY]);
  });

  it("a new install takes up that store, and gets a certificate for an alias", async () => {
    const [install, init, enable] = installCommands(server);
    await sh(`certbot delete --non-interactive --cert-name ${new URL(PREVIEW).hostname}`);
    await sh(`${install}\n${init} --set preview_aliases=${PREVIEW_ALIAS}\n${enable}`);
    await assertServes();
    const onAlias = link.content_url.replace(PREVIEW, PREVIEW_ALIAS);
    assert.equal((await send("GET", onAlias)).text, content);
  });

  if (server === "lighttpd") {
    it("one line has Saferoom explain a path with a control character", async () => {
      const type = async () => (await send("GET", `${APP}/%01`)).headers["content-type"];
      assert.equal(await type(), "text/html");
      await sh(blocksUnder("What the web server answers itself")[0]);
      assert.equal(await type(), "application/problem+json");
    });
  }
});
