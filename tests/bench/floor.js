// Saferoom on a stock web server, beside a static site and a FastCGI program that does nothing.
import { cp } from "node:fs/promises";

import { deploySaferoom } from "../support/deploy.js";
import { processesNamed } from "../support/processes.js";
import { build } from "../support/saferoom.js";
import { until } from "../support/wait.js";
import { load } from "./measure.js";

export const PROGRAMS = ["saferoom-api.fcgi", "saferoom-preview.fcgi", "responder.fcgi"];
export const NO_RATE_LIMITS = { "errors.per_minute": 1e9, "limits.console_per_minute": 1e9 };
/** For timing the API alone, with no call waiting for a browser. */
export const API_ALONE = { ...NO_RATE_LIMITS, "browser.enabled": false };

// The two other sites get no access log and no extra headers, and connections are never closed.
const tunings = {
  apache: ({ folder, port }) => `
    ThreadsPerChild 50
    StartServers 3
    MaxSpareThreads 300
    AsyncRequestWorkerFactor 32
    MaxKeepAliveRequests 0
    FcgidCmdOptions ${folder}/responder.fcgi MinProcesses 64 MaxProcesses 64 IdleTimeout 0
    <VirtualHost *:${port}>
      ServerName static.localhost
      CustomLog /dev/null "%s" env=never
      DocumentRoot ${folder}/www
      EnableSendfile On
    </VirtualHost>
    <VirtualHost *:${port}>
      ServerName responder.localhost
      CustomLog /dev/null "%s" env=never
      AliasMatch ^/ ${folder}/responder.fcgi
      <Directory ${folder}>
        Options ExecCGI FollowSymLinks
        Require all granted
      </Directory>
    </VirtualHost>`,
  lighttpd: ({ folder }) => `
    accesslog.filename := ""
    server.max-keep-alive-requests = 65535
    $HTTP["host"] =~ "^responder" {
      fastcgi.server = ("/" => (("bin-path" => "${folder}/responder.fcgi", "max-procs" => 1,
        "bin-environment" => ("SAFEROOM_SERVER" => "lighttpd"), "check-local" => "disable",
        "socket" => "${folder}/run/responder.socket")))
    }`,
};

/**
 * Gives what `deploySaferoom` gives, with every pool warm. The host static.localhost sends the
 * files in `${folder}/www`, and responder.localhost answers /SIZE with that many bytes.
 */
export async function deployWithFloor(server, settings) {
  const tuning = async (places) => {
    await cp(`${build}/tests/bench/responder`, `${places.folder}/responder.fcgi`);
    return tunings[server](places);
  };
  const room = await deploySaferoom({ server, settings, tuning });
  if (server === "apache") {
    const headers = { Host: "responder.localhost" };
    const count = (name) => processesNamed(room.server_pid, name).length;
    await until(() => PROGRAMS.slice(0, 2).every((name) => count(name) >= 48));
    while (count("responder.fcgi") < 40) {
      await load(`${room.preview_origin}/1`, room.server_pid, { headers, connections: 128 });
    }
  }
  return room;
}
