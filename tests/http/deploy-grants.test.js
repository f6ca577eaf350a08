import assert from "node:assert/strict";
import { chmod, readFile, rename, writeFile } from "node:fs/promises";
import { it } from "node:test";

import { deploySaferoom } from "../support/deploy.js";
import { send } from "../support/http.js";
import { Project } from "../support/suite.js";
import { until } from "../support/wait.js";

it("lighttpd goes on with the new grants script when an upgrade replaces it", async (t) => {
  const room = await deploySaferoom({ server: "lighttpd", settings: { grants: true } });
  t.after(room.stop);
  const link = await new Project(room.api).link("a.txt", "a");
  const get = () => send("GET", link.content_url);
  await until(async () => !(await get()).headers["x-request-id"]);
  const script = `${room.folder}/programs/saferoom-grants.lua`;
  const text = await readFile(script, "utf8");
  await writeFile(`${script}.new`, text.replace("return 200", "return 203"));
  await chmod(`${script}.new`, 0o644);
  await rename(`${script}.new`, script);
  await until(async () => (await get()).status === 203);
  for (const reply of await Promise.all(Array.from({ length: 20 }, get))) {
    assert.equal(reply.text, "a");
  }
});
