// Whether mod_fcgid's one-second sleep reaches users: 50 bursts of 30 requests on each program,
// 10 s after a start and 10 s after a graceful reload.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

import { deploySaferoom } from "../support/deploy.js";
import { send } from "../support/http.js";
import { startSaferoom } from "../support/saferoom.js";
import { Project } from "../support/suite.js";
import { median, printTable, timed } from "./measure.js";

const SETTLE_MS = 10_000;
const setups = {
  "stock Apache": () => deploySaferoom({ server: "apache" }),
  "saferoom dev": () => startSaferoom({ server: "apache", settings: { "server.processes": 64 } }),
};

async function bursts(url) {
  const one = () => timed(async () => assert.equal((await send("GET", url)).status, 200));
  const times = [];
  for (let burst = 0; burst < 50; burst++) {
    times.push(...(await Promise.all(Array.from({ length: 30 }, one))));
  }
  return {
    "median ms": median(times),
    "slowest ms": Math.max(...times),
    "over 1 s (target 0)": times.filter((time) => time >= 1000).length,
  };
}

const rows = [];
for (const [setup, start] of Object.entries(setups)) {
  let settled = sleep(SETTLE_MS);
  const room = await start();
  try {
    const link = await new Project(room.api).link("a.txt", "a");
    const urls = { preview: link.content_url, api: `${room.app_origin}/healthz` };
    for (const after of ["start", "reload"]) {
      if (after === "reload") {
        process.kill(room.server_pid, "SIGUSR1");
        settled = sleep(SETTLE_MS);
      }
      await settled;
      for (const [program, url] of Object.entries(urls)) {
        rows.push({ setup, after, program, ...(await bursts(url)) });
      }
    }
  } finally {
    await room.stop();
  }
}
printTable(rows);
