import assert from "node:assert/strict";
import fs from "node:fs";
import { after, before, describe, it } from "node:test";
import { gzipSync } from "node:zlib";

import { assertExit, assertOnlyText, CONTROLS, ERASE_LINE, Person } from "../support/commands.js";
import { startRig } from "../support/diagnoses.js";
import { listen } from "../support/http.js";
import { answer, held, overTls } from "../support/model.js";
import { freePort } from "../support/programs.js";
import { makeFolder, servers } from "../support/saferoom.js";
import { until } from "../support/wait.js";

let room, folder;
before(async () => {
  folder = await makeFolder();
  room = await startRig("openai", { server: servers.at(-1) });
});
after(async () => {
  await room.stop();
  fs.rmSync(folder, { recursive: true });
});

const someone = (files) => new Person(folder, room, "", files);

describe("Reaching the server", () => {
  it("says what to set, and never shows the key", async () => {
    const person = someone({ two: "my secret" });
    for (const [args, env, status, pattern] of [
      [[], { SAFEROOM_URL: "" }, 2, /set SAFEROOM_URL or give --url/],
      [[], { SAFEROOM_KEY: "" }, 2, /Set SAFEROOM_KEY.*--key-file/],
      [[], { SAFEROOM_KEY: "secret" }, 1, /Check SAFEROOM_KEY/],
      [["--key-file", "two"], {}, 2, /one key and nothing else/],
      [["--key", "secret"], {}, 2, /--key-file in full/],
      [["--token=secret"], {}, 2, /--token is not an option/],
      [["--url", "https://me:secret@localhost"], {}, 2, /no user or path/],
      [["--url", "http://saferoom.invalid"], {}, 2, /plain http.*Use https/],
      [["--url", `http://127.0.0.1:${await freePort()}`], {}, 1, /No answer from/],
      [["--port", "0"], {}, 2, /--port takes a whole number/],
    ]) {
      const result = await person.run(["logs", ...args], { env });
      assertExit(result, status, pattern);
      assert.doesNotMatch(result.stderr, new RegExp(`secret|${room.api_key}`));
    }
  });

  it("takes a key file from Windows, and follows no proxy or redirect", async (t) => {
    const person = someone({ key: `\uFEFF${room.api_key}\r\n` });
    const asked = [];
    const other = await listen((request, response) => {
      asked.push(request.url);
      response.writeHead(307, { location: "/elsewhere" }).end();
    });
    t.after(other.close);
    const url = `http://127.0.0.1:${other.port}`;
    const args = ["errors", "send", "--key-file", "key", "--url", `${room.app_origin}/api/v1/`];
    const env = { SAFEROOM_KEY: "", http_proxy: url };
    assert.equal((await person.json(args, { env, input: '{"message":"a"}' })).accepted, 1);
    assertExit(await person.run(["diagnose", "a", "--url", url]), 1, /307, and not as Saferoom/);
    assert.deepEqual(asked, ["/api/v1/diagnoses"]);
  });

  it("over https, sends the key only to a server that it trusts", async (t) => {
    const person = someone();
    const seen = [];
    const server = await overTls(person.home)((request, response) => {
      seen.push(request.headers.authorization);
      response.end("{}");
    });
    t.after(server.close);
    const args = ["logs", "--url", `https://127.0.0.1:${server.port}`];
    assertExit(await person.run(args), 1, /certificate/);
    assert.equal((await person.run(args, { env: { SSL_CERT_FILE: "tls.pem" } })).status, 0);
    assert.deepEqual(seen, [`Bearer ${room.api_key}`]);
  });

  it("waits when the server is busy, and then sends the same request", async (t) => {
    const keys = [];
    const busy = await listen((request, response) => {
      if (keys.push(request.headers["idempotency-key"]) > 1) return response.end('{"accepted":1}');
      response.writeHead(429, { "retry-after": 1 }).end('{"code":"busy","detail":"Too many."}');
    });
    t.after(busy.close);
    const args = ["errors", "send", "--url", `http://127.0.0.1:${busy.port}`];
    assertExit(await someone().run(args, { input: "{}" }), 0, /Too many. Trying again in 1 s/);
    assert.deepEqual(keys, [keys[0] ?? "a key", keys[0]]);
  });
});

describe("saferoom errors send", () => {
  const from = async (source) => (await room.api.ok("GET", `/errors?source=${source}`)).errors;

  it("takes lines, an array or one object, however they were saved", async () => {
    const person = someone();
    const forms = [
      (errors) => errors.map((error) => JSON.stringify(error)).join("\n"),
      (errors) => `\uFEFF\r\n${errors.map((error) => JSON.stringify(error)).join("\r\n \r\n")}\r\n`,
      (errors) => JSON.stringify(errors),
      (errors) => `\uFEFF${JSON.stringify(errors, null, 2).replaceAll("\n", "\r\n")}`,
    ];
    for (const [index, form] of forms.entries()) {
      const source = `form${index}`;
      person.save({ errors: form(["é", "b"].map((message) => ({ message, source }))) });
      assert.match((await person.run(["errors", "send", "errors"])).stdout, /^Stored 2 errors/);
      assert.deepEqual((await from(source)).map(({ message }) => message).sort(), ["b", "é"]);
    }
    const input = JSON.stringify({ message: "alone" }, null, 2);
    const { last_id } = await person.json(["errors", "send", "-"], { input });
    assert.equal((await room.api.ok("GET", `/errors/${last_id}`)).message, "alone");
    assertExit(await person.run(["errors", "send"], { input: gzipSync(input) }), 1, /zcat/);
    assertExit(
      await person.run(["errors", "send"], { input: '[{"message":\n' }),
      1,
      /standard input/,
    );
  });

  it("stores the rest of a long input, and names each rejected line", async () => {
    const lines = Array.from({ length: 5200 }, () => '{"message":"many"}');
    Object.assign(lines, { 1: "", 2: "not JSON", 5100: '{"level":"error"}' });
    const sent = await someone().json(["errors", "send"], { input: lines.join("\n") });
    assert.deepEqual([sent.exit, sent.accepted], [3, 5197]);
    assert.deepEqual(
      sent.rejected.map(({ line }) => line),
      [3, 5101],
    );
    const plain = await someone().run(["errors", "send"], { input: "[12:00] It broke\n" });
    assertExit(plain, 3, /Rejected line 1: .*add --text/s);
  });

  it("sends from a pipe as it arrives; --text keeps a stack with its message", async () => {
    const sending = someone().start(["errors", "send", "--text", "--source", "piped"]);
    sending.stdin.write("TypeError: a\r\n    at f (a.js:1:2)\r\n");
    const { id } = await until(async () => (await from("piped"))[0]);
    const { message, stack } = await room.api.ok("GET", `/errors/${id}`);
    assert.deepEqual([message, stack.trim()], ["TypeError: a", "at f (a.js:1:2)"]);
    sending.stdin.end("[b]\nc");
    assert.match((await sending.ended).stdout, /^Stored 3 errors/);
  });

  it("keeps the parts of a Python or Java stack that stand at the margin", async () => {
    const traceback =
      'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 1';
    const java = "\tat a.B.c(B.java:1)\nCaused by: d.E: f\n\tat a.B.g(B.java:2)";
    const input = `first\n${traceback}\nsecond\n${java}\nthird\n`;
    await someone().run(["errors", "send", "--text", "--source", "margin"], { input });
    assert.deepEqual(
      (await from("margin")).map(({ message, stack }) => [message, stack]).sort(),
      Object.entries({ first: traceback, second: java, third: null }),
    );
  });

  it("shows a bar for slow work on a terminal, and only there", async (t) => {
    const slow = await listen((request, response) => {
      request.resume().on("end", () => setTimeout(() => response.end('{"accepted":1}'), 250));
    });
    t.after(slow.close);
    const person = someone({ errors: `{"message":"${"a".repeat(700_000)}"}\n`.repeat(3) });
    const args = ["errors", "send", "errors", "--url", `http://127.0.0.1:${slow.port}`];
    const [shown, piped] = await Promise.all([
      person.run(args, { terminal: true }),
      person.run(args),
    ]);
    const [, ...frames] = shown.stdout.split(ERASE_LINE);
    assert.equal(frames.pop(), "Stored 3 errors.\r\n");
    assert.match(frames[0], /^Sending \[#+ +\] +\d\d% of 2[.\d]* MiB$/);
    assert.match(frames.at(-1), /\[#{20}\] 100%/);
    assert.deepEqual([piped.stdout, piped.stderr], ["Stored 3 errors.\n", ""]);
  });
});

describe("saferoom diagnose", () => {
  const diagnose = (replies) => [
    "diagnose",
    room.errorId,
    "--question",
    room.model.script(replies).question,
  ];

  it("--wait shows the run as it goes, and then the diagnosis as text", async () => {
    const { reply, release } = held();
    const waiting = someone().start([...diagnose([reply]), "--wait"], { terminal: true });
    await waiting.printed(/Looked up \w+.*\d+ s, \d+ tokens: \w/s);
    release(answer({ summary: `Checkout fails.${CONTROLS}` }));
    const { status, stdout } = await waiting.ended;
    assert.equal(status, 0, stdout);
    assert.match(
      stdout,
      /The model replied.*Checkout fails.*Likely cause\s+The database.*- Start it/s,
    );
    assertOnlyText(stdout);
  });

  it("without --wait it prints an id to follow, and a failed run exits with 3", async () => {
    const person = someone();
    const { reply, release } = held();
    const id = (await person.run(diagnose([reply]))).stdout.trim();
    release({ status: 401, body: "{}" });
    const run = await person.json(["diagnose", "--run", id, "--wait"]);
    assert.deepEqual([run.exit, run.id, run.status], [3, id, "failed"]);
    assertExit(await person.run(["diagnose"]), 2, /--group ID/);
    assertExit(await person.run(["diagnose", "0000000000000001"]), 1, /error/);
  });
});
