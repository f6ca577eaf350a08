import assert from "node:assert/strict";
import { rm } from "node:fs/promises";
import { test } from "node:test";

import { makeFolder, startSaferoom } from "../support/saferoom.js";
import { assertProblem, Project, readPages, underEachServer } from "../support/suite.js";

const bodyOf = ({ text }) => /<main class="\w+">(.*)<\/main>/s.exec(text)[1];
const noteOf = ({ text }) => /<header>(.*)<\/header>/s.exec(text)[1];
const kindOf = ({ headers }) => headers["saferoom-view"];
const linesOf = (reply) =>
  [...bodyOf(reply).matchAll(/data-line="(\d+)">(.*)\n/g)].map(([, n, text]) => `${n} ${text}`);
/** Without the column of row numbers. */
const rowsOf = (reply) =>
  bodyOf(reply)
    .replace(/<tbody>|<\/table>/g, "")
    .split("<tr>")
    .slice(1)
    .map((row) => row.split(/<t[dh]>/).slice(2));

underEachServer("the viewer", {}, (room) => {
  async function view(name, content, query = "", others = {}) {
    const project = new Project(room.api);
    await room.api.write(project.name, { [name]: content, ...others });
    const route = `/view/${name.split("/").map(encodeURIComponent).join("/")}`;
    const reply = await project.call("GET", route + query);
    assert.match(reply.headers["content-security-policy"], /^sandbox; default-src 'none';[^,]*$/);
    assert.equal(reply.headers["x-content-type-options"], "nosniff");
    return Object.assign(reply, {
      again: (more, headers) => project.call("GET", route + more, undefined, headers),
    });
  }

  test("markup is source, whatever the file is called", async () => {
    const names = ["a.html", "A.HTM", "a.xhtml", "a.xml", "a.js", "a.log", "Makefile", "<b>.png.x"];
    for (const name of names) {
      const reply = await view(name, "<script>a && b</script>");
      assert.deepEqual(linesOf(reply), ["1 &lt;script&gt;a &amp;&amp; b&lt;/script&gt;"], name);
      assert.doesNotMatch(reply.text, /<script|<b>/);
    }
  });

  test("lines are numbered alike under any line ending, and hidden characters show", async () => {
    for (const end of ["\n", "\r\n", "\r"]) {
      const reply = await view("a.log", `\ufeff${["é", "", "\x1b[0m\0\u202ex", ""].join(end)}`);
      assert.deepEqual(linesOf(reply), ["1 é", "2 ", "3 &#9243;[0m\ufffd<mark>U+202E</mark>x"]);
    }
    assert.match(noteOf(await view("a.txt", Buffer.from("café", "latin1"))), /not UTF-8/);
    assert.equal(noteOf(await view("a.txt", "")), "This file is empty.");
  });

  test("long text comes in parts that lose nothing", async () => {
    const lines = Array.from({ length: 4001 }, (_, i) => `line ${i + 1}`);
    const first = await view("a.log", lines.join("\n"));
    const parts = [first, await first.again("?part=2"), await first.again("?part=3")];
    assert.equal(first.headers["saferoom-parts"], "3");
    assert.deepEqual(
      parts.flatMap(linesOf),
      lines.map((line, i) => `${i + 1} ${line}`),
    );
    assertProblem(await first.again("?part=4"), 404, "part_not_found");

    const long = await view("a.js", "€".repeat(100_000));
    const halves = [...linesOf(long), ...linesOf(await long.again("?part=2"))];
    assert.equal(halves.map((half) => half.replace("1 ", "")).join(""), "€".repeat(100_000));
  });

  test("JSON keeps its values as written, or is shown as source with the cause", async () => {
    const value = { a: [1, { b: 'x",]\\' }, [], {}], c: null, d: [[true]] };
    const text = (reply) =>
      linesOf(reply)
        .map((line) => line.replace(/^\d+ /, ""))
        .join("\n");
    assert.equal(
      text(await view("a.JSON", `\ufeff ${JSON.stringify(value)}\r\n`)),
      JSON.stringify(value, null, 2),
    );
    assert.equal(
      text(await view("a.json", "[12345678901234567890,1.10]")),
      "[\n  12345678901234567890,\n  1.10\n]",
    );
    assert.equal(noteOf(await view("a.json", "")), "This file is empty.");
    const broken = await view("a.json", '{"a": }');
    assert.deepEqual(linesOf(broken), ['1 {"a": }']);
    assert.match(noteOf(broken), /^Shown as source\. .*JSON/);
  });

  test("a table is the same however it was saved", async () => {
    const expected = [
      ["name", "note"],
      ["Zoë", 'a "b",\nc;'],
      ["=1+1", "&lt;b&gt;"],
    ];
    const rows = [
      ["name", "note"],
      ["Zoë", '"a ""b"",\nc;"'],
      ["=1+1", "<b>"],
    ];
    const save = (separator, end = "\n") => rows.map((row) => row.join(separator) + end).join("");
    const files = [
      save(","),
      save(", "),
      save("\t"),
      save("|"),
      `\ufeff${save(";", "\r\n")}`,
      save(",", "\r"),
      `sep=;\r\n${save(";")}`,
      `\n${save(",", "\n,\n\n")}`,
      `Report,\n\n${save(",")}`.trim(),
    ];
    for (const file of files) assert.deepEqual(rowsOf(await view("a.CSV", file)), expected, file);
    assert.deepEqual(rowsOf(await view("a.csv", "1,5;2,5\n3,5;4\n")), [
      ["1,5", "2,5"],
      ["3,5", "4"],
    ]);
    assert.deepEqual(rowsOf(await view("a.csv", "a\nb\n")), [["a"], ["b"]]);
    assert.match(
      noteOf(await view("a.csv", 'a,b\n1,2\n3,"4\n')),
      /Line 3 has a quote that is never closed/,
    );
    assert.match(noteOf(await view("a.csv", "a,".repeat(2000))), /1,000 columns/);
  });

  test("each part of a long table has its head", async () => {
    const first = await view(
      "a.csv",
      `n,m\n${Array.from({ length: 1001 }, (_, i) => `${i},x\n`).join("")}`,
    );
    assert.deepEqual(rowsOf(await first.again("?part=2")), [
      ["n", "m"],
      ["1000", "x"],
    ]);
  });

  test("Markdown has no raw HTML, no link and only the project's pictures", async () => {
    const text =
      "# Title\n\n<div onclick=x>\n\n*a* <i>b</i> [c](javascript:d) <http://e.example>\n\n" +
      "| f |\n|---|\n| [g](h) ![far](//i.example/j.png) |\n\n![near](../k%20l.png)\n";
    const reply = await view("docs/a.md", text, "", { "k l.png": "picture" });
    const body = bodyOf(reply);
    assert.match(body, /^<h1>Title<\/h1>\n<pre><code>&lt;div onclick=x&gt;/);
    assert.match(body, /<em>a<\/em> &lt;i&gt;b&lt;\/i&gt; /);
    assert.match(body, /<td>.*>g<.*\(h\).*>far<.*\(\/\/i\.example\/j\.png\).*<\/td>/);
    assert.deepEqual(body.match(/<a\b|href=|src="[^"]*"/g), [
      `src="data:image/png;base64,${btoa("picture")}"`,
    ]);
    assert.equal(linesOf(await reply.again("?as=source"))[0], "1 # Title");
  });

  test("Markdown that would cost too much is shown as source", async () => {
    const wide = `${"|a".repeat(20_000)}\n${"|-".repeat(20_000)}\n${"b\n".repeat(20_000)}`;
    const repeated = `[a]: /${"x".repeat(100_000)}\n\n${"[a] ".repeat(30_000)}`;
    const deep = `${"- ".repeat(60_000)}x${"\n".repeat(120_000)}`;
    assert.match(noteOf(await view("a.md", "a".repeat(300_000))), /rendered up to 256 KiB/);
    // Later releases of cmark-gfm cut these short themselves.
    for (const text of [wide, repeated, deep]) {
      const reply = await view("a.md", text);
      assert.ok(reply.status === 200 && reply.bytes.length < 16 << 20);
    }
    assert.equal(bodyOf(await view("a.md", "*fine*")), "<p><em>fine</em></p>\n");
  });

  // Under Apache, each request has a process, and so a renderer, of its own.
  if (room.server === "lighttpd") {
    test("readers of costly Markdown do not queue to render it in turn", async () => {
      const first = await view("a.md", `${"- ".repeat(60_000)}x${"\n".repeat(120_000)}`);
      const replies = await Promise.all(Array.from({ length: 6 }, () => first.again("")));
      assert.ok(replies.some((reply) => !/too much work/.test(noteOf(reply))));
    });
  }

  test("an SVG is only ever an image, media keep their type, and others download", async () => {
    const drawing = "<svg><script>alert(1)</script></svg>";
    assert.equal(
      bodyOf(await view("a.svg", drawing)),
      `<img alt="a.svg" src="data:image/svg+xml;base64,${btoa(drawing)}">`,
    );
    for (const [name, content, kind, type] of [
      ["a.PNG", "<script>", "image", "image/png"],
      ["a.mp3", "<script>", "audio", "audio/mpeg"],
      ["a.pdf", "%PDF-", "download", "application/octet-stream"],
      ["a.bin", "a\0b", "download", "application/octet-stream"],
      ["a.txt", Buffer.from("\ufeffhi", "utf16le"), "download", "application/octet-stream"],
    ]) {
      const reply = await view(name, content);
      assert.deepEqual([kindOf(reply), reply.headers["content-type"]], [kind, type]);
      assert.match(
        reply.headers["content-disposition"],
        kind === "download" ? /^attachment/ : /^inline/,
      );
      assert.deepEqual(reply.bytes, Buffer.from(content));
    }
    const part = await (await view("a.webm", "0123456789")).again("", { range: "bytes=2-4" });
    assert.deepEqual(
      [part.status, part.text, part.headers["content-type"]],
      [206, "234", "video/webm"],
    );
  });

  test("a view needs a key for the project, and can be of an old version", async () => {
    const project = new Project(room.api);
    await project.put("a.txt", "old");
    await project.put("a.txt", "new");
    assert.deepEqual(linesOf(await project.call("GET", "/view/a.txt?version=1")), ["1 old"]);
    assertProblem(await project.call("GET", "/view/b.txt"), 404, "file_not_found");
    assertProblem(await project.call("GET", "/view/a.txt?as=html"), 400, "invalid_query");
    const { token } = await project.ok("POST", "/viewer-tokens", { role: "host" });
    const as = (key) => room.api.as(key).call("GET", `${project.route}/view/a.txt`);
    assertProblem(await as(token), 403, "role_not_allowed");
    assertProblem(await as(undefined), 401, "missing_key");
  });

  test("a folder lists its subfolders and then its files, or what a search finds", async () => {
    const { name, route } = new Project(room.api);
    const paths = ["é/a.txt", "é/z/1.txt", "é/z/deep/A2.txt", "é/z.txt", "é/b/%.txt", "éa.txt"];
    await room.api.write(name, Object.fromEntries(paths.map((path) => [path, "12"])));
    const list = async (query) =>
      (await readPages(room.api, `${route}/folder?limit=1&${query}`, "entries"))
        .flat()
        .map(({ type, name, files = "-", size }) => `${type} ${name} ${files} ${size}`);
    assert.deepEqual(await list("dir=%C3%A9"), [
      "folder b 1 2",
      "folder z 2 4",
      "file a.txt - 2",
      "file z.txt - 2",
    ]);
    assert.deepEqual(await list("dir=%C3%A9&q=a"), ["file a.txt - 2", "file z/deep/A2.txt - 2"]);
    assert.deepEqual(await list("q=%25"), ["file é/b/%.txt - 2"]);
  });
});

test("the examples are added to a new dev store, and only then", async () => {
  const data = await makeFolder();
  const start = () => startSaferoom({ data, settings: { "dev.examples": true } });
  let room = await start();
  try {
    const errors = async () => (await room.api.ok("GET", "/errors?limit=1000")).errors;
    const sample = await errors();
    assert.ok(sample.length > 100 && sample.every(({ source }) => source.startsWith("sample-")));
    assert.equal((await room.api.ok("GET", "/projects/example/ports/5173")).dir, "game");
    await room.api.ok("DELETE", "/projects/example");
    await room.stop();
    room = await start();
    assert.deepEqual((await room.api.ok("GET", "/projects")).projects, []);
    assert.equal((await errors()).length, sample.length);
    assert.equal(room.example_url, null);
  } finally {
    await room.stop();
    await rm(data, { recursive: true, force: true });
  }
});
