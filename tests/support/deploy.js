import assert from "node:assert/strict";
import { once } from "node:events";
import { chmod, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import http from "node:http";
import https from "node:https";
import path from "node:path";

import { send } from "./http.js";
import { isRunning, processTree } from "./processes.js";
import { copyPrograms, freePort, run, start } from "./programs.js";
import { Client, GRANTS, makeFolder } from "./saferoom.js";
import { stockServers } from "./stock-config.js";
import { until } from "./wait.js";

async function succeed(program, args) {
  const { status, stdout, stderr } = await run(program, args);
  assert.equal(status, 0, stderr);
  return stdout;
}

async function makeCertificate(folder, origin) {
  const host = new URL(origin).hostname;
  await mkdir(path.join(folder, host), { recursive: true });
  await succeed("openssl", [
    ...["req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"],
    ...["-subj", `/CN=${host}`, "-keyout", `${folder}/${host}/privkey.pem`],
    ...["-out", `${folder}/${host}/fullchain.pem`],
  ]);
}

/** Ends TLS on `port` and passes requests on as a load balancer does, from 127.0.0.2. */
async function startBalancer(certificates, port, plainPort) {
  const [key, cert] = await Promise.all(
    ["privkey", "fullchain"].map((name) => readFile(`${certificates}/${name}.pem`)),
  );
  const balancer = https.createServer({ key, cert }, (request, response) => {
    const clients = [request.headers["x-forwarded-for"] ?? [], request.socket.remoteAddress].flat();
    const onward = http.request({
      ...{ host: "127.0.0.1", port: plainPort, localAddress: "127.0.0.2", agent: false },
      ...{ method: request.method, path: request.url },
      headers: { ...request.headers, "x-forwarded-for": clients.join(", ") },
    });
    onward.on("error", () => response.destroy());
    onward.on("response", (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(onward);
  });
  await once(balancer.listen(port, "127.0.0.1"), "listening");
  return balancer;
}

/** Runs `init`, and writes the virtual hosts and all else that the web server reads. */
async function install({ server, folder, origins, settings, saferoom, ...layout }) {
  const all = {
    "server.user": "www-data",
    "server.certificates": folder,
    "server.log_dir": `${folder}/run`,
    ...GRANTS,
    ...settings,
  };
  await saferoom(
    ...["init", "--app-origin", origins[0], "--preview-origin", origins[1]],
    ...["--data", `${folder}/data`],
    ...Object.entries(all).flatMap(([name, value]) => ["--set", `${name}=${value}`]),
  );
  const hosts = await saferoom("config", server);
  // lighttpd's TLS sockets alone name addresses, and a test keeps to IPv4's loopback.
  const onLoopback = hosts.replace('] == ":', '] == "127.0.0.1:').replace(/.*"\[::\]:[^]*?^}/m, "");
  await writeFile(`${folder}/hosts.conf`, onLoopback);
  await writeFile(`${folder}/server.conf`, stockServers[server].config({ folder, ...layout }));
  for (const name of ["www", "run"]) await mkdir(`${folder}/${name}`);
  await chmod(`${folder}/run`, 0o777);
  await writeFile(`${folder}/www/index.html`, "The other site");
}

/**
 * Deploys Saferoom as the web server's user, on a stock server beside another site. `secure` is
 * true, false, or "by a balancer". `tuning` gives further lines for the server, from {folder,
 * port}. Gives {app_origin, preview_origin, other_origin, api, folder, config, server_pid, log(),
 * stop()}.
 */
export async function deploySaferoom({ server, secure, settings = {}, tuning = () => "" }) {
  const folder = await makeFolder();
  const port = await freePort();
  const plainPort = secure ? await freePort() : port;
  const origins = secure
    ? [`https://app.example.com:${port}`, `https://example-preview.net:${port}`]
    : [`http://localhost:${port}`, `http://127.0.0.1:${port}`];
  const program = await copyPrograms(`${folder}/programs`);
  const config = `${folder}/saferoom.conf`;
  const saferoom = (...args) => succeed(program, [...args, "--config", config]);
  const balanced = secure === "by a balancer";
  const layout = {
    port: balanced ? plainPort : port,
    plainPort,
    tuning: await tuning({ folder, port }),
  };
  if (balanced) settings = { "server.http_port": plainPort, ...settings };
  await install({ server, folder, origins, settings, saferoom, ...layout });
  if (secure) await Promise.all(origins.map((origin) => makeCertificate(folder, origin)));
  const balancer = balanced && (await startBalancer(`${folder}/app.example.com`, port, plainPort));
  const key = (await saferoom("key", "create", "--role", "admin")).trim();

  const [command, ...args] = stockServers[server].command;
  // Apache stops by signalling its whole process group.
  const web = start(command, [...args, `${folder}/server.conf`], { detached: true });
  const worker = start(program, ["worker", "--config", config]);
  const log = async () =>
    web.stderr() + worker.stderr() + (await readFile(`${folder}/run/error.log`).catch(() => ""));

  async function stop() {
    if (balancer) balancer.close();
    await worker.stop();
    const processes = processTree(web.pid);
    await web.stop();
    await until(() => !processes.some(isRunning));
    const said = await log();
    await rm(folder, { recursive: true, force: true });
    assert.doesNotMatch(said, /Sanitizer|runtime error:|Assertion .* failed|exit signal/);
  }

  const answers = async () => (await send("GET", `${origins[0]}/healthz`)).status === 200;
  await until(answers).catch(async (cause) => {
    const said = await log();
    await stop();
    throw new Error(`${server} did not start:\n${said}`, { cause });
  });
  return {
    app_origin: origins[0],
    preview_origin: origins[1],
    other_origin: `http://other.localhost:${plainPort}`,
    api: new Client(origins[0], key),
    server_pid: web.pid,
    ...{ folder, config, log, stop },
  };
}
