import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";

import { jsonLines, listErrors } from "../support/errors.js";
import { makeFolder, servers, startSaferoom } from "../support/saferoom.js";
import { until } from "../support/wait.js";

const settings = { "errors.body_size": "4 MiB", "errors.per_minute": 5 };
const moment = "2026-03-01T14:05:00.123Z";
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const pick = (object, names) => Object.fromEntries(names.map((name) => [name, object[name]]));
const messages = (errors) => errors.map((error) => error.message);

for (const server of servers) {
  describe(`errors behind ${server}`, () => {
    let saferoom, api;
    before(async () => ({ api } = saferoom = await startSaferoom({ server, settings })));
    after(() => saferoom.stop());

    const keyFor = async (role) => api.as((await api.ok("POST", "/keys", { role })).key);
    const post = (body, headers) => api.ok("POST", "/errors", body, headers);
    const get = (id) => api.ok("GET", `/errors/${id}`);
    const stored = async (body, headers) => Promise.all((await post(body, headers)).ids.map(get));
    const refused = async (call) => {
      const { status, json } = await call;
      return `${status} ${json.code}`;
    };

    it("gives back every field of an error", async () => {
      const sent = {
        ...{ message: "née <b>", level: "fatal", source: "shop", environment: "staging" },
        ...{ release: "1.2", trace_id: "t-1", stack: "at x", context: { a: [1] } },
        timestamp: moment,
      };
      const [full, bare] = await stored([sent, { message: "bare" }]);
      assert.deepEqual(pick(full, Object.keys(sent)), sent);
      assert.equal(bare.level, "error");
      assert.equal(bare.timestamp, bare.received_at);
    });

    it("reads what pino, zap, logrus and Python write", async () => {
      const lines = [
        `{"level":40,"time":1772373900123,"name":"web","msg":"slow","id":1,"id":2}`,
        `{"level":"warn","ts":1772373900.123456,"logger":"web","msg":"slow","id":2}`,
        `{"level":"warning","time":"2026-03-01T15:05:00.123+01:00","app":"web",` +
          `"msg":"slow","id":2}`,
        `{"asctime":"2026-03-01 14:05:00,123","levelname":"WARNING","name":"web",` +
          `"message":"slow","id":2}`,
        `{"created":1772373900.123,"levelno":30,"name":"web","msg":"slow","id":2,"exc_info":null}`,
        `{"Timestamp":"${moment}","Level":"Warning ","Source":" web ","Message":"slow","id":2}`,
      ];
      const expected = { message: "slow", level: "warning", source: "web", timestamp: moment };
      const errors = await stored(lines.join("\n"));
      assert.equal(errors.length, lines.length);
      for (const error of errors) {
        assert.deepEqual(pick(error, Object.keys(expected)), expected);
        assert.deepEqual(error.context, { id: 2 });
      }
    });

    it("drops colour codes, which would hide a word from search and a secret's name", async () => {
      const message = "\x1b[31mcrimson\x1b[0m \x1b[36mpassword\x1b[0m=hunter22";
      const { ids, rejected } = await post([{ message }, { message: "\x1b[31m\x1b[0m" }]);
      const found = await listErrors(api, { q: "crimson" });
      assert.deepEqual(messages(found), ["crimson password=[redacted]"]);
      assert.deepEqual([ids.length, rejected[0].index], [1, 1]);
    });

    it("finds the exception that a logger put beside the message", async () => {
      const stack = "TypeError: no cart\n    at pay (/app/a.js:1:1)";
      const [pino, ...zap] = await stored([
        { level: 50, err: { type: "TypeError", message: "no cart", stack } },
        { msg: "request failed", error: "connection refused" },
        { msg: "request failed", error: "permission denied" },
      ]);
      assert.deepEqual([pino.message, pino.stack], ["no cart", stack]);
      assert.notEqual(zap[0].group_id, zap[1].group_id);
      const [twice] = await stored({ msg: "a", Err: { b: 1 }, err: 2 });
      assert.deepEqual(twice.context, { Err: { b: 1 }, err: 2 });
    });

    it("reports a bad line by index and keeps the rest, however the file was saved", async () => {
      const lines = [`{"msg":"a"}`, `{"msg":`, "", `{"level":"info"}`, "7"];
      lines.push(`{"msg":"b","timestamp":"01/02/2026"}`, ` {"msg":"c"} `, "");
      for (const body of [lines.join("\n"), `\uFEFF${lines.join("\r\n")}`]) {
        const { accepted, ids, rejected } = await post(body);
        assert.equal(accepted, 2);
        assert.deepEqual(messages(await Promise.all(ids.map(get))), ["a", "c"]);
        assert.equal(rejected.map(({ index }) => index).join(), "1,2,3,4");
        assert.match(rejected[3].detail, /timestamp.*01\/02\/2026/);
      }
      const [python] = await stored(`{"msg": "is \\"NaN\\"", "a": NaN, "b": [-Infinity]}`);
      assert.equal(python.message, 'is "NaN"');
      assert.deepEqual(python.context, { a: "NaN", b: ["-Infinity"] });
      const latin1 = Buffer.from(`{"msg":"caf\xe9 \\u0000"}`, "latin1");
      assert.deepEqual(messages(await stored(latin1)), ["caf\uFFFD \uFFFD"]);
    });

    it("refuses a body from which nothing can be kept", async () => {
      for (const [body, expected] of [
        ["", "400 invalid_json"],
        [`[\n{"msg":"a"},\n{"msg":"b"}\n`, "400 invalid_json"],
        [{ level: "info" }, "400 all_rejected"],
        [gzipSync(`{"msg":"a"}`), "400 invalid_encoding"],
        ["{}\n".repeat(100_001), "413 too_many_errors"],
      ]) {
        assert.equal(await refused(api.call("POST", "/errors", body)), expected);
      }
    });

    it("expands a compressed body, but not past the limit", async () => {
      const body = jsonLines([{ msg: "a" }, { msg: "b" }]);
      const coders = { gzip: gzipSync, deflate: deflateSync, br: brotliCompressSync };
      for (const [name, compress] of Object.entries(coders)) {
        const headers = { "content-encoding": name };
        const send = (bytes) => refused(api.call("POST", "/errors", bytes, headers));
        assert.deepEqual(messages(await stored(compress(body), headers)), ["a", "b"]);
        assert.equal(await send(compress(Buffer.alloc(5 << 20, " "))), "413 body_too_large");
        assert.equal(await send(compress(body).subarray(0, -3)), "400 invalid_encoding");
      }
      const zstd = api.call("POST", "/errors", body, { "content-encoding": "zstd" });
      assert.equal(await refused(zstd), "415 unsupported_encoding");
    });

    it("cuts huge fields, and dates an error from the future by its arrival", async () => {
      const [error] = await stored({
        message: "é".repeat(20_000),
        context: { dump: "x ".repeat(50_000), user: 7 },
        timestamp: "2200-01-01T00:00:00Z",
      });
      assert.equal(error.message, `${"é".repeat(8191)}…`);
      assert.deepEqual([error.context.user, error.context.truncated], [7, true]);
      assert.equal(error.timestamp, error.received_at);
    });

    it("writes no secret to disk, whichever field it came in", async () => {
      const text = "at postgres://app:hunter2x@db/shop";
      const fields = ["message", "source", "environment", "release", "trace_id", "stack", "error"];
      const [error] = await stored({
        ...Object.fromEntries([...fields, "fingerprint"].map((name) => [name, `${name} ${text}`])),
        context: { [text]: 1, body: JSON.stringify({ client_secret: "hunter2x" }) },
        headers: { Cookie: "hunter2x" },
      });
      assert.equal(error.message, "message at postgres://app:[redacted]@db/shop");
      const store = path.join(saferoom.data, "store/saferoom.db");
      const disk = Buffer.concat([readFileSync(store), readFileSync(`${store}-wal`)]);
      assert.ok(disk.includes("postgres://app:"));
      assert.ok(!disk.includes("hunter2x"));
    });

    it("stores a batch once, however often and concurrently its key is sent", async () => {
      const body = jsonLines(many(2500, (i) => ({ msg: `row ${i}`, source: "once" })));
      const headers = { "idempotency-key": "batch-1" };
      const replies = await Promise.all(many(3, () => post(body, headers)));
      replies.push(await post(body, headers));
      for (const reply of replies) assert.deepEqual(reply, replies[0]);
      const ids = (await listErrors(api, { source: "once" })).map((error) => error.id);
      assert.deepEqual(ids.sort(), [...replies[0].ids].sort());
      const other = api.call("POST", "/errors", { msg: "other" }, headers);
      assert.equal(await refused(other), "409 idempotency_key_reused");
    });

    it("pages through errors that share a millisecond", async () => {
      const same = (i) => ({ msg: `tie ${i}`, source: "tie", timestamp: "2026-02-02T02:02:02Z" });
      const { ids } = await post(many(25, same));
      for (const filters of [{ source: "tie" }, { from: "2026-02-02", to: same(0).timestamp }]) {
        const listed = await listErrors(api, { ...filters, limit: 4 });
        assert.deepEqual(listed.map((error) => error.id).reverse(), ids);
      }
    });

    it("filters and searches", async () => {
      const base = { source: "find", timestamp: "2026-01-05T10:00:00Z" };
      await post([
        { ...base, message: "Café order lost", level: "info", environment: "eu", trace_id: "t9" },
        { ...base, message: "lost order", release: "v2", context: { request: "req-77" } },
        { ...base, message: "other", level: "warn", timestamp: "2026-01-05T11:00:00Z" },
      ]);
      for (const [filters, expected] of [
        [{ q: "ORDER lost" }, "lost order|Café order lost"],
        [{ q: '"order lost"' }, "Café order lost"],
        [{ q: "cafe" }, "Café order lost"],
        [{ q: "req-77" }, "lost order"],
        [{ q: "order - (lost*" }, "lost order|Café order lost"],
        [{ q: 'NEAR(a b) OR "', level: "error" }, ""],
        [{ level: "warning,info" }, "other|Café order lost"],
        [{ environment: "eu", trace_id: "t9" }, "Café order lost"],
        [{ release: "v2" }, "lost order"],
        [{ from: "2026-01-05T10:00:00.001Z" }, "other"],
      ]) {
        const found = await listErrors(api, { source: "find", ...filters });
        assert.equal(messages(found).join("|"), expected, JSON.stringify(filters));
      }
      for (const [route, expected] of [
        ["/errors?level=loud", "400 invalid_level"],
        ["/errors?from=noon", "400 invalid_time"],
        ["/error-groups?cursor=eA", "400 invalid_cursor"],
        ["/errors/0000000000000001", "404 error_not_found"],
        ["/error-groups/x", "404 group_not_found"],
      ]) {
        assert.equal(await refused(api.call("GET", route)), expected);
      }
    });

    it("lists groups with their counts and trends", async () => {
      const at = (hour, msg, fingerprint) =>
        ({ msg, fingerprint, source: "trend", time: `2026-01-09 ${hour}:30` });
      await post([
        ...[at("00", "lost 1 job"), at("02", "lost 20 jobs"), at("02", "lost 3 jobs")],
        ...[at("01", "one thing", "f"), at("03", "else", ["f"])],
      ]);
      const list = (query) => api.ok("GET", `/error-groups?source=trend&${query}`);
      const first = await list("from=2026-01-09&to=2026-01-09T23:59:59Z&limit=1");
      const [lost] = first.groups;
      assert.deepEqual([lost.title, lost.count], ["lost <*> job", 3]);
      assert.equal(lost.trend.step_seconds, 3600);
      assert.deepEqual(lost.trend.counts, [1, 0, 2, ...many(21, () => 0)]);
      const second = await list(`limit=1&cursor=${first.next_cursor}`);
      assert.deepEqual([second.groups[0].count, second.next_cursor], [2, null]);
      assert.equal((await list("sort=last_seen")).groups[0].grouped_by, "fingerprint");
      assert.deepEqual((await list("q=else")).groups[0].id, second.groups[0].id);
      assert.equal((await list("q=else")).groups.length, 1);
      const later = await api.ok("GET", `/error-groups/${lost.id}?from=2026-01-09T01:00Z`);
      assert.deepEqual([later.count, later.total], [2, 3]);
    });

    it("mines one template from senders that race", async () => {
      const names = "ann bob cy dora eve finn gus hal ida jo kim lou".split(" ");
      await Promise.all(names.map((name) => post({ msg: `No user ${name} here`, source: "race" })));
      const { groups } = await api.ok("GET", "/error-groups?source=race");
      const found = groups.map(({ title, count }) => [title, count]);
      assert.deepEqual(found, [["No user <*> here", 12]]);
    });

    it("lets an ingest key only write, and an operator key only read", async () => {
      const [ingest, operator] = [await keyFor("ingest"), await keyFor("operator")];
      const { ids } = await ingest.ok("POST", "/errors", { msg: "a" });
      await operator.ok("GET", `/errors/${ids[0]}`);
      assert.equal(await refused(ingest.call("GET", "/errors")), "403 role_not_allowed");
      assert.equal(await refused(operator.call("POST", "/errors", "{}")), "403 role_not_allowed");
      const foreign = ingest.call("POST", "/errors", "{}", { origin: "https://other.example" });
      assert.equal(await refused(foreign), "403 origin_not_trusted");
    });

    it("holds each ingest key to one rate, whichever process answers", async () => {
      const [busy, quiet] = [await keyFor("ingest"), await keyFor("ingest")];
      const batch = (count) => many(count, () => ({ msg: "a", source: "rate" }));
      const replies = await Promise.all(many(8, () => busy.call("POST", "/errors", batch(5))));
      const limited = replies.filter((reply) => reply.status === 429);
      assert.equal(limited.length, 7);
      assert.ok(limited.every((reply) => reply.headers["retry-after"] >= 1));
      assert.equal((await listErrors(api, { source: "rate" })).length, 5);
      assert.equal(await refused(quiet.call("POST", "/errors", batch(6))), "413 too_many_errors");
      const send = () => quiet.ok("POST", "/errors", batch(5), { "idempotency-key": "k" });
      assert.deepEqual(await send(), await send());
    });
  });
}

it("the worker trims a flood and spares the rest", async (t) => {
  const data = await makeFolder();
  const start = () =>
    startSaferoom({ server: servers.at(-1), data, settings: { "errors.max_rows": 50 } });
  let saferoom = await start();
  t.after(async () => {
    await saferoom.stop();
    rmSync(data, { recursive: true });
  });
  const flood = many(900, () => ({ msg: "flood" }));
  await saferoom.api.ok("POST", "/errors", [{ msg: "rare" }, ...flood]);
  await saferoom.stop();
  saferoom = await start();
  await until(async () => (await listErrors(saferoom.api)).length === 50);
  assert.equal((await listErrors(saferoom.api, { q: "rare" })).length, 1);
});
