// What a device that holds a rev is told of the next one.
import assert from "node:assert/strict";
import { test } from "node:test";

import { openProject } from "../support/ports.js";
import { assertProblem, sha256, underEachServer } from "../support/suite.js";

const FILES = { "app/index.html": "<p>", "app/a.txt": "a", "app/b.txt": "b", "app/c.txt": "c" };
const paths = ({ files }) => files.map(({ path }) => path);

underEachServer("a rev's changes", {}, (room) => {
  /** A guest that holds the first rev, and `next`, which serves again and asks what changed. */
  async function hold() {
    const project = await openProject(room.api, FILES);
    await project.serve({ dir: "app" });
    const guest = await project.viewer("guest");
    const link = await guest.link();
    const first = await guest.ok("POST", "/ports/5173/changes", {});
    const next = async (order, since = first.next) => {
      await project.serve({ dir: "app", ...order });
      return guest.ok("POST", "/ports/5173/changes", { since });
    };
    return { project, guest, link, first, next };
  }

  test("they are what was added, changed and removed, with only the new text", async () => {
    const { project, first, next } = await hold();
    assert.deepEqual([first.reset, first.texts], [true, {}]);
    assert.deepEqual(paths(first), ["a.txt", "b.txt", "c.txt", "index.html"]);

    await project.write({ "app/a.txt": "passing", "app/brief.txt": "brief" });
    await project.write({
      "app/a.txt": "new",
      "app/big.txt": "x".repeat(65537),
      "app/image.png": Buffer.from([0xff, 0xfe]),
      "app/moved.txt": "b",
      "app/twin.txt": "new",
    });
    for (const name of ["b.txt", "brief.txt"]) await project.ok("DELETE", `/files/app/${name}`);
    const changes = await next();
    assert.deepEqual(paths(changes), ["a.txt", "big.txt", "image.png", "moved.txt", "twin.txt"]);
    assert.deepEqual([changes.reset, changes.removed], [false, ["b.txt"]]);
    assert.deepEqual(changes.texts, { [sha256("new")]: "new" });
  });

  test("they hold nothing that the rev does not serve", async () => {
    const { project, next } = await hold();
    const key = `-----BEGIN PRIVATE KEY-----\n${"A".repeat(64)}\n`;
    await project.write({ "app/.env": "K=1", "app/dist/x.js": "1", "app/a.txt": key, own: "2" });
    const { files, removed, texts } = await next();
    assert.deepEqual([files, removed, texts], [[], ["a.txt"], {}]);
  });

  test("a cursor of another folder, of a rev that is gone or of none gets the whole", async () => {
    const { project, link, first, next } = await hold();
    const isWhole = ({ reset, files }) => reset && files.length === 4;
    assert.ok(isWhole(await next({ dir: "", entry: "app/index.html" })));
    assert.ok(isWhole(await next({ include: ["dist"] })));
    for (const since of ["1", "1-1", "", "x"]) assert.ok(isWhole(await next({}, since)), since);
    assert.deepEqual((await next({}, first.next)).files, []);
    await project.ok("DELETE", `/links/${link.id}`);
    assert.ok(isWhole(await next()));
  });

  test("the events cursor may come as Last-Event-ID", async () => {
    const { guest, next } = await hold();
    const ask = (id) => guest.call("GET", "/events", undefined, { "last-event-id": id });
    const cursor = (await guest.events()).next;
    await next();
    assert.deepEqual((await ask(cursor)).json.events.map(({ rev }) => rev), [2]);
    for (const id of ["x", "-1"]) assertProblem(await ask(id), 400, "invalid_field");
  });
});
