// Each check of `saferoom doctor`, on an install where that one thing has been broken.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, chmodSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import https from "node:https";
import { after, before, describe, it } from "node:test";

import { assertOnlyText, CONTROLS } from "../support/commands.js";
import {
  assertNothingLeft,
  assertTroubles,
  deploy,
  doctor,
  HOSTS,
  SMALL,
  workerStarted,
} from "../support/doctor.js";
import { makeIssuer, startFront } from "../support/front.js";
import { listen } from "../support/http.js";
import { held, MODEL_KEY, startModel } from "../support/model.js";
import { isRunning, processesNamed } from "../support/processes.js";
import { run, start } from "../support/programs.js";
import { makeFolder, program, servers, startSaferoom, top } from "../support/saferoom.js";
import { until } from "../support/wait.js";

describe("doctor, on one install", () => {
  let room, model, script, issuer, certificates;

  before(async () => {
    model = await startModel("openai");
    script = model.script(() => ({ text: "OK" }));
    const settings = { ...SMALL, ...model.settings, "model.name": script.question };
    room = await deploy({ server: servers.at(-1), settings });
    await workerStarted(room);
    issuer = makeIssuer(room.folder);
    certificates = Object.fromEntries(HOSTS.map((host) => [host, issuer.issue(host)]));
  });
  after(() => Promise.all([room?.stop(), model?.close()]));

  async function behind(front, work) {
    const { address, close } = await startFront(new URL(room.app_origin).port, {
      ...front,
      certificates: { ...certificates, ...front.certificates },
    });
    const args = ["--url", room.app_origin, "--address", address, "--ca-file", issuer.root];
    return work(args, { SAFEROOM_KEY: room.api.key }).finally(close);
  }

  /** Runs it on the server, with these lines at the end of the settings. */
  async function withSettings(lines, env = model.env) {
    const good = readFileSync(room.config);
    appendFileSync(room.config, `${lines}\n`);
    return room.locally(env).finally(() => writeFileSync(room.config, good));
  }

  it("on the server it needs no key, asks the model a few words, and leaves nothing", async () => {
    const report = await room.locally(model.env);
    const skipped = Object.values(report.checks).filter(({ outcome }) => outcome === "skipped");
    assertTroubles(report, {});
    assert.deepEqual(
      skipped.map(({ name }) => name),
      ["browser"],
    );
    assert.match(report.checks.users.detail, /Both programs run as user/);
    assert.deepEqual(
      script.calls.map(({ body }) => body.max_tokens),
      [16],
    );
    assert.ok(script.calls[0].text.length < 200);
    await assertNothingLeft(room);
  });

  it("from elsewhere it passes behind a CDN that behaves, and counts the days", async () => {
    const report = await behind({}, doctor);
    assertTroubles(report, {});
    assert.match(report.checks.preview_certificate.detail, /with 90 days left/);
    assert.equal(report.checks.settings, undefined);
    await assertNothingLeft(room);
  });

  for (const [fault, name, options, pattern] of [
    ["has expired", HOSTS[0], { from: -9, to: -1 }, /^failed .* expired on .*certbot renew/],
    ["is not valid yet", HOSTS[0], { from: 2 }, /^failed .* not valid until/],
    ["is for another name", "shop.example.org", {}, /^failed .*other names: DNS:shop.example.org/],
    ["is self-signed", HOSTS[0], { selfSigned: true }, /^failed .* self-signed/],
    ["lacks its chain", HOSTS[0], { chain: false }, /^failed .*CN ?= ?middle.*intermediate/],
  ]) {
    it(`a certificate that ${fault} fails, and is sent nothing`, async () => {
      const asked = [];
      const handle = (request, pass) => asked.push(request.url) && pass(request);
      const wrong = { [HOSTS[0]]: issuer.issue(name, options) };
      assertTroubles(await behind({ certificates: wrong, handle }, doctor), {
        app_certificate: pattern,
      });
      assert.deepEqual(asked, []);
    });
  }

  it("a certificate near its end gets a warning, and a new short-lived one does not", async () => {
    const ending = {
      [HOSTS[0]]: issuer.issue(HOSTS[0], { from: -1, to: 5.5 }),
      [HOSTS[1]]: issuer.issue(HOSTS[1], { from: -85, to: 5.5 }),
    };
    assertTroubles(await behind({ certificates: ending }, doctor), {
      preview_certificate: /^warning .*only 5 days left/,
    });
  });

  const without = (name) => (request, pass) => delete request.headers[name] && pass(request);
  const alter = (where, change) => async (request, pass) => {
    const reply = await pass(request);
    if (where.test(request.url)) change(reply);
    return reply;
  };
  const answer = (where, reply) => (request, pass) =>
    where.test(`${request.method} ${request.url}`) ? reply : pass(request);
  function cache(where) {
    const kept = new Map();
    return async (request, pass) => {
      const key = [request.url, request.headers["sec-fetch-dest"], request.headers.range].join();
      const reply = kept.get(key) ?? (await pass(request));
      if (where.test(request.url) && reply.status === 200) kept.set(key, reply);
      return reply;
    };
  }

  for (const [fault, handle, expected] of [
    ["caches pages", cache(/preview.*html$/), { revocation: /gives index.html, the page .*CDN/ }],
    ["caches assets", cache(/\.(js|png)$/), { revocation: /gives main.js, icon.png, large.png\./ }],
    ["drops Authorization", without("authorization"), { key: /Authorization header/ }],
    ["drops Sec-Fetch-Dest", without("sec-fetch-dest"), { headers: /opened in a tab/ }],
    ["drops Range", without("range"), { large_files: /^warning Ranges are ignored/ }],
    [
      "strips the policy",
      alter(/\.js$/, ({ headers }) => delete headers["content-security-policy"]),
      { headers: /main.js comes without .* in content-security-policy/ },
    ],
    [
      "weakens the sandbox",
      alter(/preview.*html$/, ({ headers }) => {
        const name = "content-security-policy";
        headers[name] &&= headers[name].replace("allow-scripts", "$& allow-same-origin");
      }),
      { headers: /index.html comes without "sandbox allow-scripts"/ },
    ],
    [
      "lets browsers keep assets",
      alter(/\.css$/, ({ headers }) => (headers["cache-control"] = "max-age=14400")),
      { headers: /style.css comes without "private" in cache-control/ },
    ],
    [
      "minifies",
      alter(/\.css$/, (reply) => (reply.bytes = `${reply.bytes}`.replaceAll(" ", ""))),
      { previews: /style.css arrives altered/ },
    ],
    [
      "cuts large files short",
      alter(/large.png$/, (reply) => (reply.bytes = reply.bytes.subarray(0, 65536))),
      { large_files: /came as 64 KiB of other content/ },
    ],
    [
      "forgets that a page is compressed",
      alter(/preview.*html$/, ({ headers }) => delete headers["content-encoding"]),
      { previews: /index.html arrives altered/ },
    ],
    [
      "limits bodies",
      (request, pass) => (request.body.length > 200_000 ? { status: 413 } : pass(request)),
      { large_upload: /256 KiB got status 413.*Raise the limit/ },
    ],
    [
      "loses chunked bodies",
      (request, pass) => pass(request.chunked ? { ...request, body: "" } : request),
      { chunked_upload: /was stored as 0 bytes/ },
    ],
    [
      "shows another site for previews",
      answer(/example-preview/, { status: 200, headers: { "content-type": "text/html" } }),
      { preview_host: /another site's page/ },
    ],
    [
      "redirects the app",
      answer(/app\.example/, { status: 302, headers: { location: "/sign-in" } }),
      { app_host: /a redirect to \/sign-in/ },
    ],
    [
      "serves the API on the preview host",
      (request, pass) => {
        const url = request.url.replace(/^https:\/\/[^/]+(?=\/api\/)/, room.app_origin);
        return pass({ ...request, url, headers: { ...request.headers, host: new URL(url).host } });
      },
      { sites: /The API also answers on https:\/\/example-preview/ },
    ],
  ]) {
    it(`a CDN that ${fault} is found out`, async () => {
      assertTroubles(await behind({ handle }, doctor), expected);
      await assertNothingLeft(room);
    });
  }

  it("a CDN without HTTP/2 gets a warning", async () => {
    assertTroubles(await behind({ server: https.createServer }, doctor), {
      http2: /^warning .*only HTTP\/1.1/,
    });
  });

  it("assets that the web server never sends by itself get a warning", async () => {
    const handle = (request, pass) => {
      const host = request.url.endsWith(".js") ? HOSTS[1] : new URL(request.url).host;
      return pass({ ...request, headers: { ...request.headers, host } });
    };
    const onServer = ([, , ...args]) => doctor([...args, "--config", room.config], model.env);
    assertTroubles(await behind({ handle }, onServer), { grants: /^warning .*mod_magnet/ });
  });

  it("a stuck worker, a full disk and a program with too many rights are reported", async () => {
    const told = (change) =>
      alter(/status$/, (reply) => {
        const status = JSON.parse(reply.bytes);
        change(status);
        reply.bytes = JSON.stringify(status);
      });
    const handle = told((status) => {
      status.worker.swept_at = new Date(Date.parse(status.time) - 3.6e6);
      status.disk_free = 1 << 20;
      status.preview.reads_model_key = true;
    });
    const report = await behind({ handle }, doctor);
    assertTroubles(report, { worker: /no sweep for 60 minutes/, users: /preview .*model's key/ });
    assert.match(report.checks.disk.detail, /^Only 1 MiB is free/);
    assertTroubles(await behind({ handle: told(({ api }) => (api.uid = 0)) }, doctor), {
      users: /api program runs as root/,
    });
  });

  it("a project that it cannot delete is named", async () => {
    const report = await behind({ handle: answer(/^DELETE/, { status: 405 }) }, doctor);
    const [{ name }] = (await room.api.ok("GET", "/projects")).projects;
    await room.api.ok("DELETE", `/projects/${name}`);
    assertTroubles(report, { revocation: /DELETE .* got status 405/, clean_up: new RegExp(name) });
  });

  it("a person reads each failure and its fix, and a server's words stay text", async () => {
    const handle = answer(/healthz/, {
      status: 503,
      bytes: JSON.stringify({ detail: `${CONTROLS}\nok` }),
    });
    const said = await behind({ handle }, (args, env) =>
      run(program, ["doctor", ...args], { env }),
    );
    assert.equal(said.status, 3);
    assert.match(
      said.stdout,
      /^failed +app_host .*503.*\n +Fix: .*log.*\nskipped +key +It needs app_host/m,
    );
    assert.match(said.stderr, /1 failed/);
    assertOnlyText(said.stdout.replaceAll("\n", ""));
  });

  it("Ctrl-C ends it in the middle of a request, and it still leaves nothing", async () => {
    const reached = held();
    const handle = (request, pass) =>
      request.url.endsWith("/links") ? new Promise(reached.release) : pass(request);
    await behind({ handle }, async ([, , ...args]) => {
      const command = start(program, ["doctor", ...args, "--config", room.config], { env: {} });
      await reached.reply;
      assert.deepEqual(await command.stop("SIGINT"), [null, "SIGINT"]);
    });
    await assertNothingLeft(room);
  });

  it("a weaker key, a closed port and a port without TLS each say so", async () => {
    const { key } = await room.api.ok("POST", "/keys", { role: "agent", projects: ["*"] });
    const at = (url) => doctor([...room.direct, "--url", url], { SAFEROOM_KEY: key });
    assertTroubles(await at(room.app_origin), { key: /403.*admin key/ });
    const plain = await listen();
    const url = `https://${HOSTS[0]}:${plain.port}`;
    assertTroubles(await at(url).finally(plain.close), { app_address: /must speak TLS/ });
    assertTroubles(await at(url), { app_address: /Start the web server/ });
  });

  it("settings that are unsafe, or not yet in use, fail", async () => {
    assertTroubles(await withSettings('preview_origin = "https://preview.example.com"'), {
      settings: /same site, example\.com/,
    });
    const { port } = new URL(room.app_origin);
    assertTroubles(await withSettings(`preview_aliases = "https://*.${HOSTS[1]}:${port}"`), {
      preview_aliases: /doctor.example-preview.net shows a certificate for other names/,
    });
    assertTroubles(await withSettings(`preview_origin = "https://example.org:${port}"`), {
      release: /older settings/,
      preview_certificate: /other names/,
    });
    assertTroubles(await withSettings(`data_dir = "${room.folder}/nowhere"`), {
      permissions: /nowhere/,
      store: /saferoom init/,
    });
  });

  it("a store, spool or model key that others can read fails, until its fix is run", async () => {
    const [data, keyFile] = [`${room.folder}/data`, `${room.folder}/model key`];
    const check = () => withSettings(`model.key_file = "${keyFile}"`, {});
    writeFileSync(keyFile, MODEL_KEY);
    const modes = {
      [keyFile]: 0o644,
      [`${data}/saferoom.db`]: 0o644,
      [`${data}/cache/spool`]: 0o775,
    };
    for (const [path, mode] of Object.entries({ [data]: 0o751, ...modes })) chmodSync(path, mode);
    for (const path of Object.keys(modes)) {
      const report = await check();
      assertTroubles(report, { permissions: new RegExp(`${path} has mode`) });
      execFileSync("sh", ["-c", report.checks.permissions.fix]);
    }
    assertTroubles(await check(), {});
  });

  it("a model that refuses the key, is not there, or is half set up is told apart", async () => {
    const refusing = await listen((_, reply) => reply.writeHead(401).end("Who are you?"));
    const url = `model.url = "http://127.0.0.1:${refusing.port}/v1"`;
    try {
      assertTroubles(await withSettings(url), { model: /^failed .*401.*Who are you/ });
      assertTroubles(await withSettings(url, {}), { model: /^warning .*wants a key/ });
    } finally {
      await refusing.close();
    }
    assertTroubles(await withSettings(url), { model: /cannot be reached/ });
    assertTroubles(await withSettings('model.name = ""'), { model: /Set both/ });
  });

  it("from elsewhere, the latest diagnosis tells of the model", async () => {
    assert.equal((await behind({}, doctor)).checks.model.outcome, "skipped");
    // The worker was given no key.
    const { ids } = await room.api.ok("POST", "/errors", { message: "Out of stock" });
    const { id } = await room.api.ok("POST", "/diagnoses", { error_id: ids[0] });
    await until(async () => (await room.api.ok("GET", `/diagnoses/${id}`)).status === "failed");
    assertTroubles(await behind({}, doctor), { model: /^warning The latest diagnosis .* failed/ });
  });

  it("a worker that has stopped fails", async () => {
    const [worker] = processesNamed(process.pid, "saferoom");
    process.kill(worker);
    await until(() => !isRunning(worker));
    assertTroubles(await room.locally(model.env), { worker: /No worker is running.*systemctl/ });
  });
});

if (servers.includes("apache")) {
  it("doctor finds the rules for a whole Apache that break Saferoom", async (t) => {
    const tuning = () => `
      <Location />
        LimitRequestBody 200000
      </Location>
      <If "%{THE_REQUEST} =~ /^GET .*large.png/">
        Require all denied
      </If>
      <LocationMatch "^/$">
        Header always add Content-Security-Policy "default-src 'self'"
      </LocationMatch>`;
    const room = await deploy({ server: "apache", settings: SMALL, tuning });
    t.after(room.stop);
    await workerStarted(room);
    assertTroubles(await room.locally(), {
      large_upload: /256 KiB got status 4.*Raise the limit/,
      large_files: /got status 403.*spool/,
      headers: /The app's page comes with a second content-security-policy/,
    });
  });
}

describe("doctor, on `saferoom dev`", () => {
  async function examine(t, options) {
    const room = await startSaferoom({ ...options, settings: { ...SMALL, ...options.settings } });
    t.after(room.stop);
    await workerStarted(room);
    const report = await doctor([], { SAFEROOM_URL: room.app_origin, SAFEROOM_KEY: room.api_key });
    const keys = async () => (await room.api.ok("GET", "/keys")).keys;
    await until(async () => !(await keys()).some(({ name }) => name === "unattended browser"));
    return report;
  }

  it("the browser runs the sample app", async (t) => {
    const report = await examine(t, { settings: { "browser.enabled": true } });
    assertTroubles(report, {});
    assert.equal(report.checks.browser.outcome, "ok");
  });

  it("a browser that cannot start fails, and a kernel without Landlock is reported", async (t) => {
    const folder = await makeFolder();
    t.after(() => rmSync(folder, { recursive: true }));
    const source = `${top}/tests/support/no_landlock.c`;
    execFileSync("cc", ["-o", `${folder}/no_landlock`, source, "-lseccomp"]);
    const command = `${folder}/saferoom`;
    writeFileSync(command, `#!/bin/sh\nexec ${folder}/no_landlock '${program}' "$@"`, {
      mode: 0o755,
    });
    const settings = { "browser.enabled": true, "browser.program": "/usr/bin/false" };
    const report = await examine(t, { command, settings });
    assertTroubles(report, { browser: /did not run.*bubblewrap/ });
    assert.equal(report.checks.landlock.outcome, "warning");
    assert.match(report.checks.landlock.detail, /no Landlock/);
  });
});

it("doctor says how to run it when there is neither an install nor a server", async () => {
  const env = { SAFEROOM_CONFIG: "/nonexistent/saferoom.conf" };
  const { status, stderr } = await run(program, ["doctor"], { env });
  assert.equal(status, 2);
  assert.match(stderr, /as root.*--url/);
});
