import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { afterEach, it } from "node:test";
import { gzipSync } from "node:zlib";

import { send, sendRaw } from "../support/http.js";
import { assertProblem, Project, sha256, underEachServer } from "../support/suite.js";

const MIB = 1 << 20;
const settings = {
  "limits.file_size": "1 MiB",
  "limits.batch_size": "3 MiB",
  "errors.body_size": "1 MiB",
  "limits.project_files": 5,
  "limits.project_versions": 6,
  "limits.project_size": "3 MiB",
  "limits.store_size": "5 MiB",
};
const CHUNKED = { "transfer-encoding": "chunked" };

function limitTests(room) {
  const tryFull = (project, path) => project.call("PUT", `/files/${path}`, randomBytes(MIB));
  const fill = async (project, ...paths) => {
    for (const path of paths) await project.put(path, randomBytes(MIB));
  };

  it("a file may reach its limit and not pass it, however it is sent", async () => {
    const project = new Project(room.api);
    const over = randomBytes(MIB + 1);
    await project.put("a", over.subarray(1));
    for (const call of [
      ["PUT", "/files/a", over],
      ["PUT", "/files/a", over, CHUNKED],
      ["PUT", `/content/${sha256(over)}`, over],
      ["POST", "/batch", { files: [{ path: "a", content_base64: over.toString("base64") }] }],
    ]) {
      assertProblem(await project.call(...call), 413, "file_too_large", /limits\.file_size/);
    }
    assert.deepEqual(await project.versions("a"), [1]);
  });

  it("a full project refuses a new file, and still takes changes", async () => {
    const project = new Project(room.api);
    await room.api.write(project.name, { a: "", b: "", c: "", d: "", e: "" });
    assertProblem(await project.call("PUT", "/files/f", ""), 413, "too_many_files");
    await project.put("a", "changed");
    await room.api.write(project.name, { v: "", w: "", x: "", y: "", z: "" }, { prune: true });
    assert.deepEqual(await project.paths(), [..."vwxyz"]);
  });

  it("the oldest versions give way before a write is refused", async () => {
    const project = new Project(room.api);
    await fill(project, "a", "a", "a", "a");
    assert.deepEqual(await project.versions("a"), [4, 3, 2]);
    await fill(project, "b", "c", "c");
    assert.deepEqual([await project.versions("a"), await project.versions("c")], [[4], [2]]);
    assertProblem(await project.call("PUT", "/files/d", "d"), 413, "project_too_large");
    const staged = await project.call("PUT", `/content/${sha256("d")}`, "d");
    assertProblem(staged, 413, "project_too_large");
  });

  it("a refused write costs no history", async () => {
    const project = new Project(room.api);
    await project.put("small", "one");
    await project.put("small", "two");
    await fill(project, "a", "b");
    assertProblem(await tryFull(project, "c"), 413, "project_too_large");
    assert.deepEqual(await project.versions("small"), [2, 1]);
  });

  it("a version that a link serves does not give way until the link ends", async () => {
    const project = new Project(room.api);
    const content = randomBytes(MIB);
    const link = await project.link("a", content);
    await fill(project, "a", "a", "a", "b");
    assert.deepEqual(await project.versions("a"), [4, 1]);
    assertProblem(await tryFull(project, "c"), 413, "project_too_large", /revoke links/);
    assert.ok((await send("GET", link.content_url)).bytes.equals(content));
    await project.ok("DELETE", `/links/${link.id}`);
    await fill(project, "c");
  });

  it("the number of old versions is bounded too", async () => {
    const project = new Project(room.api);
    for (let n = 1; n <= 9; n++) await project.put("a", `${n}`);
    assert.deepEqual(await project.versions("a"), [9, 8, 7, 6, 5, 4, 3]);
  });

  it("a full store takes the writer's history, then others', and then refuses", async () => {
    const [writer, other] = [new Project(room.api), new Project(room.api)];
    await fill(other, "a", "a", "b");
    await fill(writer, "a", "a", "b");
    assert.deepEqual([await writer.versions("a"), await other.versions("a")], [[2], [2, 1]]);
    await fill(writer, "c");
    assert.deepEqual(await other.versions("a"), [2]);
    assertProblem(await tryFull(other, "c"), 413, "store_full", /limits\.store_size/);
    await writer.ok("DELETE", "/files/c");
    await fill(other, "c");
  });
}

function uploadTests(room) {
  /** Sends a raw body over a file, and checks that the file is as it was. */
  async function overwrite(header, body, options) {
    const project = new Project(room.api);
    await project.put("a", "before");
    const head = [
      `PUT /api/v1${project.route}/files/a HTTP/1.1`,
      `Host: ${new URL(room.app_origin).host}`,
      `Authorization: Bearer ${room.api_key}`,
      "Connection: close",
      header,
    ];
    const reply = await sendRaw(room.app_origin, `${head.join("\r\n")}\r\n\r\n${body}`, options);
    assert.deepEqual([await project.versions("a"), await project.read("a")], [[1], "before"]);
    return reply;
  }

  it("a chunked upload is stored whole, or empty", async () => {
    const project = new Project(room.api);
    for (const content of [randomBytes(MIB), randomBytes(1), Buffer.alloc(0)]) {
      assert.equal((await project.put("a", content, CHUNKED)).sha256, sha256(content));
    }
  });

  it("a body past the web server's own limit gets 413, and is not taken for empty", async () => {
    const chunk = `${(5 * MIB).toString(16)}\r\n${"a".repeat(5 * MIB)}\r\n0\r\n\r\n`;
    for (const [header, body] of [
      ["Content-Length: 999999999999", ""],
      ["Content-Length: 999999999999\r\nSaferoom-Length: 0", ""],
      ["Transfer-Encoding: chunked", chunk],
    ]) {
      const code = room.server === "apache" ? "file_too_large" : "body_too_large";
      assertProblem(await overwrite(header, body), 413, code, /1 MiB/);
    }
  });

  it("a cut-off upload writes nothing", async () => {
    for (const [header, body] of [
      ["Content-Length: 10", ""],
      ["Content-Length: 10", "abc"],
      [`Content-Length: ${MIB}`, "a".repeat(MIB - 1)],
      ["Transfer-Encoding: chunked", "3\r\nabc\r\n"],
      ["Transfer-Encoding: chunked", "3\r\nabc\r\n5\r\nde"],
    ]) {
      const reply = await overwrite(header, body, { hangUp: true });
      // lighttpd takes a client that has stopped sending to be gone, and closes with no reply.
      if (room.server === "apache") assertProblem(reply, 400, "body_cut_off");
      else assert.deepEqual(reply.headers, {});
    }
  });

  it("a malformed chunk refuses the upload, however much came before it", async () => {
    const code = room.server === "apache" ? "body_cut_off" : "malformed_request";
    for (const body of [
      "zz\r\nabc\r\n0\r\n\r\n",
      "3\r\nabc\r\nzz\r\nde\r\n0\r\n\r\n",
      "3\r\nabcdef\r\n0\r\n\r\n",
      `20000\r\n${"a".repeat(0x20000)}\r\n-1\r\n\r\n`,
    ]) {
      assertProblem(await overwrite("Transfer-Encoding: chunked", body), 400, code);
    }
  });

  it("a compressed body is refused, not stored as it came", async () => {
    const headers = { "content-encoding": "gzip" };
    const reply = await new Project(room.api).call("PUT", "/files/a", gzipSync("a"), headers);
    assertProblem(reply, 415, "unsupported_encoding");
  });

  it("hostile JSON gets its cause, and creates nothing", async () => {
    const project = new Project(room.api);
    for (const [body, status, code] of [
      ["[".repeat(1e6) + "]".repeat(1e6), 400, "json_too_deep"],
      ['{"":'.repeat(7e5), 400, "json_too_deep"],
      [`[${"0,".repeat(1e6)}0]`, 413, "json_too_large"],
      [" ".repeat(3 * MIB + 1), 413, "body_too_large"],
      ['{"files": [], "files": []}', 400, "invalid_json"],
      ['{"files": []} {}', 400, "invalid_json"],
      ['{"files": [', 400, "invalid_json"],
      [Buffer.from('{"dir": "\xC0\xAF", "files": []}', "latin1"), 400, "invalid_json"],
      ["[]", 400, "invalid_field"],
    ]) {
      assertProblem(await project.call("POST", "/batch", body), status, code);
    }
    assertProblem(await project.call("POST", "/links", "[".repeat(1e6)), 400, "json_too_deep");
    assertProblem(await project.call("GET", ""), 404, "project_not_found");
  });
}

underEachServer("Limits and bad uploads", { settings }, (room) => {
  afterEach(async () => {
    const { projects } = await room.api.ok("GET", "/projects");
    for (const { name } of projects) await room.api.ok("DELETE", `/projects/${name}`);
  });
  uploadTests(room);
  limitTests(room);
});
