// What a signed request costs, beside a static file and a FastCGI program that does nothing.
// BENCH_ROUNDS and BENCH_SECONDS trade time for steadier figures.
import assert from "node:assert/strict";
import { cp, writeFile } from "node:fs/promises";

import { deploySaferoom } from "../support/deploy.js";
import { send } from "../support/http.js";
import { processesNamed } from "../support/processes.js";
import { build, servers } from "../support/saferoom.js";
import { Project } from "../support/suite.js";
import { until } from "../support/wait.js";
import { interleave, load, memoryMiB, printTable, sum } from "./measure.js";

const rounds = Number(process.env.BENCH_ROUNDS ?? 5);
const seconds = Number(process.env.BENCH_SECONDS ?? 1);
const PROGRAMS = ["saferoom-api.fcgi", "saferoom-preview.fcgi", "responder.fcgi"];
const SIZES = [
  { size: "2 KB", bytes: 2000, target: ["responder", 1.35] },
  { size: "50 KB", bytes: 50_000 },
  { size: "2 MB", bytes: 2_000_000, target: ["static", 1.7] },
];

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

async function deploy(server) {
  const tuning = async (places) => {
    await cp(`${build}/tests/bench/responder`, `${places.folder}/responder.fcgi`);
    return tunings[server](places);
  };
  const room = await deploySaferoom({ server, tuning });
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

/** Checks one reply, and gives a function that measures many. Memory leaves out other programs. */
async function prepare(room, bytes, url, host, program) {
  const headers = host ? { Host: host } : {};
  const reply = await send("GET", url, { headers });
  assert.deepEqual([reply.status, reply.bytes.length], [200, bytes]);
  return async () => {
    const figures = await load(url, room.server_pid, { seconds, headers });
    const others = PROGRAMS.filter((name) => name !== program);
    const idle = others.flatMap((name) => processesNamed(room.server_pid, name));
    return { ...figures, memory: figures.memory - sum(idle.map(memoryMiB)) };
  };
}

async function compare(room, { size, bytes, target }) {
  const content = "x".repeat(bytes);
  const link = await new Project(room.api).link("a.txt", content, { ttl: 3600 });
  const url = `${room.preview_origin}/${bytes}`;
  await writeFile(`${room.folder}/www/${bytes}`, content);
  const cases = {
    static: await prepare(room, bytes, url, "static.localhost"),
    responder: await prepare(room, bytes, url, "responder.localhost", "responder.fcgi"),
    saferoom: await prepare(room, bytes, link.content_url, null, "saferoom-preview.fcgi"),
  };
  const results = await interleave(cases, rounds);
  const verdict = ([floor, most]) =>
    `${(results.saferoom.cpu / results[floor].cpu).toFixed(2)} x ${floor} (target ${most})`;
  return Object.entries(results).map(([name, { cpu, rate, p99, memory }]) => ({
    size,
    "served by": name,
    "CPU µs": cpu,
    "requests/s": rate,
    "p99 ms": p99,
    MiB: memory,
    CPU: name === "saferoom" && target ? verdict(target) : "",
  }));
}

for (const server of servers) {
  const room = await deploy(server);
  try {
    const rows = [];
    for (const size of SIZES) rows.push(...(await compare(room, size)));
    console.log(`\n${server}: wrk, 32 connections, medians of ${rounds} rounds of ${seconds} s`);
    printTable(rows);
  } finally {
    await room.stop();
  }
}
