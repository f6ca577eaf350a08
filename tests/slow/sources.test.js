// A fresh clone, and the tarball made from it, each build and install a Saferoom that works once
// its sources are gone.
import assert from "node:assert/strict";
import { mkdir, rm } from "node:fs/promises";
import { after, before, it } from "node:test";

import { send } from "../support/http.js";
import { run } from "../support/programs.js";
import { makeFolder, servers, startSaferoom, top } from "../support/saferoom.js";
import { Project } from "../support/suite.js";
import { until } from "../support/wait.js";

let folder;
before(async () => void (folder = await makeFolder()));
after(() => rm(folder, { recursive: true }));

async function sh(script, ...args) {
  const { status, stdout, stderr } = await run("sh", ["-ec", script, "sh", ...args], {
    cwd: folder,
  });
  assert.equal(status, 0, stdout + stderr);
}

const INSTALL = './configure --prefix="$1" CFLAGS=-O0 && make -j"$(nproc)" install';

async function assertWorks(prefix) {
  await mkdir(`${prefix}/elsewhere`);
  process.chdir(`${prefix}/elsewhere`);
  for (const server of servers) {
    const saferoom = await startSaferoom({ server, command: `${prefix}/bin/saferoom` });
    try {
      const { api } = saferoom;
      const link = await new Project(api).link("index.html", "<h1>Installed</h1>");
      assert.equal((await send("GET", link.url)).status, 200);
      assert.match((await send("GET", link.content_url)).text, /<h1>Installed<\/h1>/);
      const { ids } = await api.ok("POST", "/errors", { message: "disk full", source: "shop" });
      const { id } = await api.ok("POST", "/diagnoses", { error_id: ids[0] });
      await until(async () => (await api.ok("GET", `/diagnoses/${id}`)).status === "succeeded");
    } finally {
      await saferoom.stop();
    }
  }
}

it("a fresh clone builds, installs and runs", async () => {
  await sh(
    `git clone --quiet "$2" clone && cd clone && ./autogen.sh && npm ci --prefix web
    ${INSTALL}
    make dist && mv saferoom-*.tar.gz .. && cd .. && rm -rf clone`,
    ...[`${folder}/from-clone`, top],
  );
  await assertWorks(`${folder}/from-clone`);
});

it("so does its tarball, with no npm", async () => {
  await sh(
    `mkdir source && tar -C source --strip-components=1 -xzf saferoom-*.tar.gz && cd source
    ${INSTALL}
    cd .. && rm -rf source`,
    `${folder}/from-tarball`,
  );
  await assertWorks(`${folder}/from-tarball`);
});
