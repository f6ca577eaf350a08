import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { it } from "node:test";
import { gunzipSync } from "node:zlib";

import { ask, LASTING, RELEASES } from "../support/releases.js";
import { makeFolder, program, servers, startSaferoom } from "../support/saferoom.js";

const schemaOf = (room) =>
  execFileSync("sqlite3", [
    ...["-readonly", `${room.data}/store/saferoom.db`],
    "SELECT sql FROM sqlite_schema ORDER BY name",
  ]).toString();

/** `now` without the members that a later release has added. */
function asFarAs(then, now) {
  if (!then || !now || typeof then !== "object") return now;
  if (Array.isArray(now)) return now.map((item, i) => asFarAs(then[i], item));
  return Object.fromEntries(Object.keys(then).map((key) => [key, asFarAs(then[key], now[key])]));
}

const releases = readdirSync(RELEASES).flatMap((name) => name.match(/.*(?=\.json$)/) ?? []);

it("this release has a recorded store", () => {
  assert.ok(releases.includes(execFileSync(program, ["--version"]).toString().match(/[\d.]+/)[0]));
});

for (const release of releases) {
  it(`a store of ${release} opens whole, and ends with today's schema`, async (t) => {
    const { key, replies } = JSON.parse(readFileSync(`${RELEASES}/${release}.json`, "utf8"));
    const options = { server: servers.at(-1), data: await makeFolder(), settings: LASTING };
    let room = await startSaferoom(options);
    t.after(async () => {
      await room.stop();
      await rm(options.data, { recursive: true });
    });
    const fresh = schemaOf(room);
    await room.stop();
    const store = `${options.data}/store/saferoom.db`;
    await writeFile(store, gunzipSync(readFileSync(`${RELEASES}/${release}.db.gz`)));
    for (const ending of ["-wal", "-shm"]) await rm(store + ending, { force: true });
    room = await startSaferoom(options);
    for (const [path, then] of Object.entries(replies)) {
      assert.deepEqual(asFarAs(then, await ask(room, key, path)), then, path);
    }
    // This fails if a released migration is edited.
    assert.equal(schemaOf(room), fresh);
  });
}
