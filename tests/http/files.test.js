import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { it } from "node:test";

import { filesHolding } from "../support/disk.js";
import { send } from "../support/http.js";
import { assertProblem, Project, readPages, sha256, underEachServer } from "../support/suite.js";

const encode = (path) => path.split("/").map(encodeURIComponent).join("/");

function fileTests(room) {
  it("a file comes back as it was written, as an inert attachment", async () => {
    const project = new Project(room.api);
    for (const [version, size] of [0, 1, 16384, 16385, 3 << 20].entries()) {
      const content = randomBytes(size);
      const written = await project.put("caf%C3%A9.html", content);
      assert.deepEqual(
        [written.path, written.version, written.sha256, written.size, written.previews],
        ["café.html", version + 1, sha256(content), size, []],
      );
      const { bytes, headers } = await project.call("GET", "/files/caf%C3%A9.html");
      assert.ok(bytes.equals(content));
      assert.equal(headers.etag, `"${written.sha256}"`);
      assert.equal(headers["content-type"], "application/octet-stream");
      assert.equal(headers["content-disposition"], "attachment; filename*=UTF-8''caf%C3%A9.html");
      assert.equal(headers["x-content-type-options"], "nosniff");
      assert.match(headers["content-security-policy"], /^sandbox; default-src 'none'/);
    }
  });

  it("odd names can be written, listed, read and linked", async () => {
    const project = new Project(room.api);
    const names = [
      ...["my notes/a b.txt", "été/日本語 😀.txt", "100%.txt", "%41.txt", "%2e%2e/a.txt", "a+b.txt"],
      ...["what?#.txt", "a;b=c&d.txt", `"'<>.txt`, ".htaccess", "a.inc", "a~", "a..b", "..."],
      ...[" a ", "x.php", "x.fcgi/y.txt", "Case.txt", "case.txt", `${"n".repeat(251)}.txt`],
    ];
    for (const name of names) await project.put(encode(name), name);
    assert.deepEqual((await project.paths()).sort(), [...names].sort());
    for (const name of names) {
      assert.equal(await project.read(encode(name)), name);
      const link = await project.ok("POST", "/links", { path: name });
      assert.equal((await send("GET", link.content_url)).text, name);
    }
  });

  it("a name is the same however its accents and slashes are encoded", async () => {
    const project = new Project(room.api);
    await project.put(encode("d/e\u0301.txt"), "one");
    assert.equal((await project.put("d%2f%c3%a9.txt", "two")).version, 2);
    assert.deepEqual(await project.paths(), ["d/é.txt"]);
  });

  it("traversal and control characters are refused, and write nothing anywhere", async () => {
    const project = new Project(room.api);
    const before = await room.api.ok("GET", "/projects?limit=1000");
    for (const path of [
      ...["../a", "a/../b", "%2e%2e/a", "..%2fa", "a/./b", "a/..", "../../other/files/a", "a//b"],
      ...["/etc/passwd", "a/", "", "..%5ca", "a%0Ab", "a%0D%0Ab", "a%1b", "a%7f", "a%C2%85"],
      ...["%ff", "%c0%ae%c0%ae/a", "n".repeat(256), "n/".repeat(512) + "n"],
    ]) {
      assertProblem(await project.call("PUT", `/files/${path}`, "x"), 400, "invalid_path");
    }
    // Each server stops some of these itself.
    for (const path of ["a%00b", "a%", "a%zz", "../".repeat(9) + "etc/passwd"]) {
      const { status, json } = await project.call("PUT", `/files/${path}`, "x");
      assert.ok([400, 404].includes(status) && json.status === status, `${path}: ${status}`);
      assert.match(json.detail, /broken escape|"\.\."/);
    }
    assert.deepEqual(await room.api.ok("GET", "/projects?limit=1000"), before);
  });

  it("a name cannot be both a file and a folder", async () => {
    const project = new Project(room.api);
    await project.put("a/b", "b");
    for (const path of ["a", "a/b/c"]) {
      assertProblem(await project.call("PUT", `/files/${path}`, "x"), 409, "path_conflict");
    }
    assert.deepEqual(await project.paths(), ["a/b"]);
  });

  it("a list is paged, and can be of one folder", async () => {
    const project = new Project(room.api);
    await room.api.write(project.name, { "d/1": "", "d/2": "", "d/é/3": "", d0: "", "d-": "" });
    const list = async (query) =>
      (await readPages(room.api, `${project.route}/files?${query}`, "files")).map((page) =>
        page.map((file) => file.path),
      );
    assert.deepEqual(await list("limit=2"), [["d-", "d/1"], ["d/2", "d/é/3"], ["d0"]]);
    assert.deepEqual(await list("limit=3&dir=d/"), [["d/1", "d/2", "d/é/3"]]);
    assertProblem(await project.call("GET", "/files?cursor=!"), 400, "invalid_cursor");
    assertProblem(await project.call("GET", "/files?limit=1001"), 400, "invalid_field");
    assertProblem(await project.call("GET", "/files?limit=x"), 400, "invalid_query");
  });

  it("each change is a version, and the same bytes again are not a change", async () => {
    const project = new Project(room.api);
    for (const content of ["one", "two", "two", "one"]) await project.put("a", content);
    assert.deepEqual(await project.versions("a"), [3, 2, 1]);
    assert.equal(await project.read("a?version=2"), "two");
    assertProblem(await project.call("GET", "/files/a?version=4"), 404, "version_not_found");
    const pages = await readPages(room.api, `${project.route}/versions/a?limit=2`, "versions");
    assert.deepEqual(pages.map((page) => page.length), [2, 1]);
  });

  it("deleting a file frees its history, and its numbers are not used again", async () => {
    const project = new Project(room.api);
    for (const content of ["one", "two"]) await project.put("a", content);
    await project.ok("DELETE", "/files/a");
    assertProblem(await project.call("GET", "/files/a?version=1"), 404, "file_not_found");
    assertProblem(await project.call("DELETE", "/files/a"), 404, "file_not_found");
    assert.equal((await project.ok("GET", "")).bytes, 0);
    await project.put("a", "three");
    assert.deepEqual(await project.versions("a"), [3]);
  });

  it("If-Match takes an ETag, a version or *, and If-None-Match: * only creates", async () => {
    const project = new Project(room.api);
    const refused = async (method, headers) => {
      const reply = await project.call(method, "/files/a", undefined, headers);
      assertProblem(reply, 412, "precondition_failed");
    };
    await refused("PUT", { "if-match": "*" });
    const first = await project.call("PUT", "/files/a", "one", { "if-none-match": "*" });
    await refused("PUT", { "if-none-match": "*" });
    await project.put("a", "two", { "if-match": `"other", ${first.headers.etag}` });
    await refused("PUT", { "if-match": first.headers.etag });
    await refused("DELETE", { "if-match": '"1"' });
    await project.put("a", "three", { "if-match": '"2"' });
    assert.equal(await project.read("a"), "three");
    await project.ok("DELETE", "/files/a", undefined, { "if-match": "*" });
  });

  it("of writers that race with one If-Match, one wins; without it, none is lost", async () => {
    const project = new Project(room.api);
    const race = (headers) =>
      Promise.all([..."abcdefgh"].map((text) => project.call("PUT", "/files/a", text, headers)));
    await project.put("a", "start");
    const statuses = (await race({ "if-match": '"1"' })).map((reply) => reply.status);
    assert.deepEqual(statuses.sort(), [200, ...Array(7).fill(412)]);
    await project.put("a", "start");
    const versions = (await race()).map((reply) => reply.json.version).sort((a, b) => a - b);
    assert.deepEqual(versions, [4, 5, 6, 7, 8, 9, 10, 11]);
  });
}

function batchTests(room) {
  const byHash = (path, content) => ({ path, sha256: sha256(content) });

  it("a batch asks for just the content that the project lacks", async () => {
    const project = new Project(room.api);
    await project.put("old", "known");
    const files = [byHash("a", "known"), byHash("b", "new"), byHash("c", "new")];
    const asked = await project.call("POST", "/batch", { files });
    assert.deepEqual(assertProblem(asked, 409, "content_missing").missing, [sha256("new")]);
    assert.deepEqual(await project.paths(), ["old"]);
    files[2].content = "new";
    assert.deepEqual((await project.ok("POST", "/batch", { files })).written, ["a", "b", "c"]);
    assert.deepEqual([await project.read("a"), await project.read("b")], ["known", "new"]);
    assert.deepEqual((await project.ok("POST", "/batch", { files })).written, []);
  });

  it("prune deletes the rest of the folder, and nothing beside it", async () => {
    const project = new Project(room.api);
    await room.api.write(project.name, { "d/keep": "1", "d/x/drop": "2", "d2/a": "3", top: "4" });
    const files = { keep: "1", x: "now a file" };
    const result = await room.api.write(project.name, files, { dir: "d", prune: true });
    assert.deepEqual([result.written, result.deleted], [["d/x"], ["d/x/drop"]]);
    assert.deepEqual(await project.paths(), ["d/keep", "d/x", "d2/a", "top"]);
  });

  it("a batch can rename a file while pruning its old name", async () => {
    const project = new Project(room.api);
    await project.put("old", "content");
    await project.ok("POST", "/batch", { files: [byHash("new", "content")], prune: true });
    assert.deepEqual([await project.paths(), await project.read("new")], [["new"], "content"]);
  });

  it("content keeps its NULs, BOM and line ends, and may be empty", async () => {
    const project = new Project(room.api);
    const content = "\uFEFFa\0b\r\n😀";
    const files = [{ path: "a", content }, { path: "b", content: "" }];
    await project.ok("POST", "/batch", { files: [...files, { path: "c", content_base64: "" }] });
    const read = await Promise.all(["a", "b", "c"].map((path) => project.read(path)));
    assert.deepEqual(read, [content, "", ""]);
  });

  it("one bad entry refuses the whole batch", async () => {
    const project = new Project(room.api);
    await project.put("kept", "before");
    for (const [entry, status, code] of [
      [{ path: "../a", content: "" }, 400, "invalid_path"],
      [{ path: "a\0b", content: "" }, 400, "invalid_field"],
      [{ path: "./good", content: "" }, 400, "duplicate_path"],
      [{ path: "good/inside", content: "" }, 409, "path_conflict"],
      [{ path: "a" }, 400, "missing_field"],
      [{ path: "a", sha256: "abc" }, 400, "invalid_hash"],
      [{ ...byHash("a", "x"), content: "y" }, 400, "hash_mismatch"],
      [{ path: "a", content_base64: "@@" }, 400, "invalid_field"],
      [{ path: "a", content: "", content_base64: "" }, 400, "invalid_field"],
      ["a", 400, "invalid_field"],
    ]) {
      const files = [{ path: "good", content: "good" }, entry];
      assertProblem(await project.call("POST", "/batch", { files, prune: true }), status, code);
    }
    assert.deepEqual(await project.paths(), ["kept"]);
    assert.equal((await project.ok("GET", "")).bytes, "before".length);
  });

  it("readers see all of a batch or none of it", async () => {
    const project = new Project(room.api);
    const write = (content) => room.api.write(project.name, { a: content, b: content, c: content });
    await write("0");
    for (let round = 1; round <= 20; round++) {
      const [, { files }] = await Promise.all([write(`${round}`), project.ok("GET", "/files")]);
      assert.equal(new Set(files.map((file) => file.sha256)).size, 1);
    }
  });

  it("staged content waits for a batch to name it", async () => {
    const project = new Project(room.api);
    const stage = (hash, content) => project.call("PUT", `/content/${hash}`, content);
    assertProblem(await stage(sha256("staged"), "other"), 400, "hash_mismatch");
    assertProblem(await stage("123", "staged"), 400, "invalid_hash");
    assert.equal((await stage(sha256("staged").toUpperCase(), "staged")).status, 204);
    assert.deepEqual(await project.paths(), []);
    await project.ok("POST", "/batch", { files: [byHash("a", "staged")] });
    assert.equal(await project.read("a"), "staged");
  });

  it("one project can neither take nor detect the content of another", async () => {
    const [owner, prier] = [new Project(room.api), new Project(room.api)];
    await owner.put("a", "held elsewhere");
    const ask = async (content) => {
      const reply = await prier.call("POST", "/batch", { files: [byHash("a", content)] });
      assertProblem(reply, 409, "content_missing");
      return reply.text.replace(sha256(content), "");
    };
    assert.equal(await ask("held elsewhere"), await ask("held nowhere"));
    await prier.put("a", "held elsewhere");
    assert.equal((await prier.ok("GET", "")).bytes, "held elsewhere".length);
    await owner.ok("DELETE", "");
    assert.equal(await prier.read("a"), "held elsewhere");
  });
}

function projectTests(room) {
  it("the first write creates a project, with the default limits", async () => {
    const project = new Project(room.api, "first.write_1");
    assertProblem(await project.call("GET", "/files"), 404, "project_not_found");
    await room.api.write(project.name, { a: "12345", same: "12345", b: "6" });
    const { files, bytes, limits } = await project.ok("GET", "");
    assert.deepEqual([files, bytes], [3, 6]);
    assert.deepEqual(limits, { files: 10_000, bytes: 2 ** 31, file_bytes: 50 << 20 });
    const pages = await readPages(room.api, "/projects?limit=5", "projects");
    const names = pages.flat().map(({ name }) => name);
    assert.ok(pages.length > 1 && names.includes(project.name));
    assert.deepEqual(names, [...new Set(names)].sort());
  });

  it("a bad project name is refused", async () => {
    for (const name of ["Upper", "-a", ".a", "a%20b", "a%2Fb", "a*", "n".repeat(65)]) {
      const reply = await new Project(room.api, name).call("PUT", "/files/a", "a");
      assertProblem(reply, 400, "invalid_project");
    }
  });

  it("deleting a project erases it from the disk and ends its links for good", async () => {
    const project = new Project(room.api);
    const secret = randomBytes(12).toString("hex");
    await project.put(`${secret}.txt`, `${secret} at first`);
    const link = await project.link(`${secret}.txt`, secret.repeat(9000));
    await project.ok("PUT", `/content/${sha256(secret)}`, secret);
    assert.equal((await send("GET", link.content_url)).status, 200);
    assert.ok(filesHolding(room.data, secret).length >= 2);
    assert.equal((await project.call("DELETE", "")).status, 204);
    assert.deepEqual(filesHolding(room.data, secret), []);
    assertProblem(await project.call("DELETE", ""), 404, "project_not_found");
    await project.put(`${secret}.txt`, "another tenant's");
    assert.equal((await send("GET", link.content_url)).status, 403);
  });
}

underEachServer("Files and projects", {}, (room) => {
  fileTests(room);
  batchTests(room);
  projectTests(room);
});
