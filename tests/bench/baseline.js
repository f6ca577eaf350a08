// Starts the Node program in baseline/, which `make bench` installs.
import { randomBytes } from "node:crypto";
import { chmod, mkdir, rm, writeFile } from "node:fs/promises";

import { send } from "../support/http.js";
import { isRunning, processTree } from "../support/processes.js";
import { freePort, start } from "../support/programs.js";
import { build, Client, makeFolder, top } from "../support/saferoom.js";
import { stockServers } from "../support/stock-config.js";
import { until } from "../support/wait.js";

// Neither logs a request or closes a client's connection. Apache also keeps its connections to
// Node, which lighttpd cannot do.
const proxies = {
  apache: (port, socket) => `
    LoadModule proxy_module /usr/lib/apache2/modules/mod_proxy.so
    LoadModule proxy_http_module /usr/lib/apache2/modules/mod_proxy_http.so
    ThreadsPerChild 50
    StartServers 3
    MaxSpareThreads 300
    AsyncRequestWorkerFactor 32
    MaxKeepAliveRequests 0
    <VirtualHost *:${port}>
      ServerName localhost
      ServerAlias 127.0.0.1
      CustomLog /dev/null "%s" env=never
      SetEnv no-gzip 1
      ProxyAddHeaders Off
      ProxyIOBufferSize 65536
      ProxyPass / unix:${socket}|http://localhost/ nocanon retry=0
    </VirtualHost>`,
  lighttpd: (port, socket) => `
    server.modules += ("mod_proxy", "mod_accesslog")
    accesslog.filename := ""
    server.max-keep-alive-requests = 65535
    proxy.server = ("" => (("host" => "${socket}")))`,
};

/** Writes a stock web server's configuration, and gives the command that runs it. */
async function prepareProxy(server, folder, port, socket) {
  const { config, command } = stockServers[server];
  const tuning = proxies[server](port, socket);
  for (const name of ["www", "run"]) await mkdir(`${folder}/${name}`);
  await chmod(`${folder}/run`, 0o777);
  await writeFile(`${folder}/hosts.conf`, "");
  await writeFile(`${folder}/server.conf`, config({ folder, port, plainPort: port, tuning }));
  return [...command, `${folder}/server.conf`];
}

/**
 * Starts the baseline behind `server`, or bare without one. `scale` multiplies Saferoom's default
 * limits. Gives {app_origin, preview_origin, api, server_pid, stop()}, as `deploySaferoom` does.
 * The web server is a child of `server_pid`, so that CPU and memory are counted for both.
 */
export async function startBaseline({ server, scale = 1 } = {}) {
  const data = await makeFolder();
  const port = await freePort();
  const socket = `${data}/node.socket`;
  const settings = {
    listen: server ? { path: socket, writableAll: true } : { host: "127.0.0.1", port },
    ...{ data, key: randomBytes(32).toString("hex"), runtime: `${build}/bundles/runtime.js` },
    ...{ appOrigin: `http://localhost:${port}`, previewOrigin: `http://127.0.0.1:${port}` },
    ...{ portFiles: 400 * scale, portSize: (8 << 20) * scale },
    ...{ projectFiles: 10_000 * scale, bodySize: (80 << 20) * scale },
  };
  const script = `${top}/tests/bench/baseline/server.js`;
  const node = [process.execPath, script, JSON.stringify(settings)];
  const proxy = server ? `${(await prepareProxy(server, data, port, socket)).join(" ")} &` : "";
  // Apache stops by signalling its whole process group.
  const child = start("sh", ["-c", `${proxy} exec "$@"`, "sh", ...node], { detached: true });
  const abandon = () => isRunning(child.pid) && process.kill(-child.pid);
  process.prependListener("exit", abandon);

  async function stop() {
    const processes = processTree(child.pid);
    abandon();
    process.off("exit", abandon);
    await until(() => !processes.some(isRunning));
    await rm(data, { recursive: true, force: true });
  }

  const answers = async () => (await send("GET", `${settings.appOrigin}/healthz`)).status === 200;
  await until(async () => !isRunning(child.pid) || (await answers()));
  if (!isRunning(child.pid)) {
    await stop();
    throw new Error(`The baseline did not start. \`make bench\` installs it.\n${child.stderr()}`);
  }
  return {
    app_origin: settings.appOrigin,
    preview_origin: settings.previewOrigin,
    api: new Client(settings.appOrigin, settings.key),
    server_pid: child.pid,
    stop,
  };
}
