import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { promisify } from "node:util";

import { createIngestKey, jsonLines, listErrors, newDsn } from "../support/errors.js";
import { send } from "../support/http.js";
import { servers, startSaferoom, top } from "../support/saferoom.js";

const runApp = (program, name, dsn) =>
  promisify(execFile)(program, [path.join(top, "tests/http/fixtures", name), dsn], {
    env: { PATH: process.env.PATH },
  });

for (const server of servers) {
  describe(`Sentry's protocol behind ${server}`, () => {
    let saferoom, dsn, key;
    before(async () => {
      saferoom = await startSaferoom({ server });
      dsn = await newDsn(saferoom);
      key = new URL(dsn).username;
    });
    after(() => saferoom.stop());

    const ofRelease = (release) => listErrors(saferoom.api, { release });
    const post = (body, query = `?sentry_key=${key}`, headers = {}) =>
      send("POST", `${saferoom.app_origin}/api/1/envelope/${query}`, { body, headers });
    const envelope = (event, header = {}) => jsonLines([header, { type: "event" }, event]);

    it("prints the key alone on standard output, and the DSN beside it", async () => {
      const { stdout, stderr } = await createIngestKey(saferoom);
      assert.ok(stderr.includes(`${saferoom.app_origin.replace("//", `//${stdout.trim()}@`)}/1`));
    });

    it("takes errors, messages and logs from the Node SDK", async () => {
      await runApp(process.execPath, "sentry-app.js", dsn);
      const errors = await ofRelease("node-1");
      assert.deepEqual(errors.map((error) => `${error.level} ${error.message}`).sort(), [
        "error TypeError: no order 1",
        "error TypeError: no order 2",
        "info deployed",
        "warning disk is filling",
      ]);
      const [first, second] = errors.filter((error) => error.level === "error");
      assert.equal(first.group_id, second.group_id);
      assert.match(first.stack, /^TypeError.*\n {4}at pay .*app\.js:7:.*Caused by: Error: pool/s);
      assert.equal(first.context.extra.password, "[redacted]");
    });

    it("takes exceptions and logged errors from the Python SDK", async () => {
      await runApp("/usr/bin/python3", "sentry_app.py", dsn);
      const [logged, second, first] = await ofRelease("python-1");
      assert.equal(logged.message, "Cart of ann is gone");
      assert.equal(first.message, "KeyError: 'no order 1 for 8'");
      assert.equal(first.group_id, second.group_id);
      assert.match(first.stack, /at pay \(.*sentry_app\.py:12\)/);
      assert.doesNotMatch(JSON.stringify(first), /hunter2x/);
    });

    it("finds the key in the header or envelope, and stores a resent event once", async () => {
      const event = { message: "again", release: "resent" };
      const auth = { "x-sentry-auth": `Sentry sentry_version=7, sentry_key=${key}, x=y` };
      const replies = [
        await post(envelope(event, { event_id: "e1", sent_at: "1" }), "", auth),
        await post(envelope(event, { event_id: "e1", sent_at: "2", dsn }), ""),
      ];
      assert.deepEqual(replies.map((reply) => reply.json.id), ["e1", "e1"]);
      assert.equal((await ofRelease("resent")).length, 1);
    });

    it("splits a group by a fingerprint that extends the default", async () => {
      const groups = [];
      const cases = [["up"], ["down"], ["up", "eu"], ["down", "eu"], ["up", "eu"]];
      for (const [message, ...more] of cases) {
        const { json } = await post(envelope({ message, fingerprint: ["{{ default }}", ...more] }));
        groups.push((await saferoom.api.ok("GET", `/errors/${json.ids[0]}`)).group_id);
      }
      assert.deepEqual(groups.map((id) => groups.indexOf(id)), [0, 1, 2, 3, 2]);
    });

    it("answers any origin, but takes no cookie and no key that can do more", async () => {
      const body = envelope({ message: "a" });
      const { status, headers } = await post(body, undefined, { origin: "https://other.example" });
      assert.deepEqual([status, headers["access-control-allow-origin"]], [200, "*"]);
      assert.equal(headers["access-control-allow-credentials"], undefined);
      assert.equal((await post(body, "", { cookie: `sentry_key=${key}` })).status, 401);
      assert.equal((await post(body, `?sentry_key=${saferoom.api_key}`)).status, 403);
    });

    it("refuses a broken envelope, and survives an event of any shape", async () => {
      for (const body of ["", "[]", "{}\nx", `{}\n{"type":"event","length":99}\n{}`]) {
        assert.equal((await post(body)).json.code, "invalid_envelope", body);
      }
      for (const odd of [7, "x", [], [7], [{}], { values: 7 }, { values: [{ stacktrace: [] }] }]) {
        const names = ["exception", "threads", "breadcrumbs", "logentry", "tags", "fingerprint"];
        const event = { ...Object.fromEntries(names.map((name) => [name, odd])), message: "odd" };
        assert.equal((await post(envelope(event))).json.accepted, 1, JSON.stringify(odd));
      }
    });
  });
}
