import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { it } from "node:test";
import { brotliDecompressSync, gunzipSync } from "node:zlib";

import { filesUnder } from "../support/disk.js";
import { send } from "../support/http.js";
import { isRunning, processesNamed } from "../support/processes.js";
import { assertProblem, Project, readPages, underEachServer } from "../support/suite.js";
import { until } from "../support/wait.js";

/** One that passes through FastCGI, and one that the web server sends from the spool. */
const SIZES = [2000, 300_000];
const textOf = (size) => randomBytes(size / 2).toString("hex");
const lifeOf = (link, end) => (Date.parse(link[end]) - Date.parse(link.created_at)) / 1000;

/** A request to the preview site. Whatever the reply, it must carry the site's guards. */
async function visit(url, headers = {}, method = "GET") {
  const reply = await send(method, url, { headers });
  const about = `${reply.status} for ${method} ${url}: ${JSON.stringify(reply.headers)}`;
  const guards = {
    "content-security-policy": "[^,]*default-src 'none'[^,]*",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "private, no-cache, no-transform",
  };
  // Apache repeats them on some errors. On a page, a second policy would stop it from running.
  for (const [name, value] of Object.entries(guards)) {
    const pattern = new RegExp(`^(${value}(, |$))${reply.status < 400 ? "" : "+"}$`);
    assert.match(reply.headers[name] ?? "", pattern, about);
  }
  const leaks = /^(set-cookie|access-control-allow-credentials|saferoom-|x-sendfile)/;
  assert.deepEqual(Object.keys(reply.headers).filter((name) => leaks.test(name)), [], about);
  return reply;
}

async function assertExpired(url, headers) {
  const reply = await visit(url, headers);
  assert.equal(reply.status, 403, url);
  assert.match(reply.text, /link expired/);
  return reply;
}

function linkTests(room) {
  it("a link lives 300 s by default, and 24 h at most", async () => {
    const project = new Project(room.api);
    const link = await project.link("a.txt", "a");
    assert.deepEqual([lifeOf(link, "expires_at"), lifeOf(link, "renewable_until")], [300, 86400]);
    const mint = (order) => project.call("POST", "/links", { path: "a.txt", ...order });
    const longest = await mint({ ttl: 86400 });
    assert.deepEqual([longest.status, lifeOf(longest.json, "expires_at")], [201, 86400]);
    for (const ttl of [86401, 0, -1, 1.5, 1e30]) {
      assertProblem(await mint({ ttl }), 400, "invalid_field", /ttl/);
    }
    assertProblem(await mint({ path: "b.txt" }), 404, "file_not_found");
    assertProblem(await mint({ path: "../a.txt" }), 400, "invalid_path");
    assertProblem(await mint({ version: 2 }), 404, "version_not_found");
  });

  it("a link serves the version that it was made for, and dies with the file", async () => {
    const project = new Project(room.api);
    const first = await project.link("d/a.txt", "one");
    const second = await project.link("d/a.txt", "two");
    const older = await project.ok("POST", "/links", { path: "d/a.txt", version: 1 });
    const links = [first, second, older];
    const replies = await Promise.all(links.map((link) => visit(link.content_url)));
    assert.deepEqual(replies.map((reply) => reply.text), ["one", "two", "one"]);
    await project.ok("DELETE", "/files/d/a.txt");
    await project.put("d/a.txt", "one");
    for (const link of links) await assertExpired(link.content_url);
  });

  it("renewing keeps the address, never shortens, and stops at the cap", async () => {
    const project = new Project(room.api);
    const link = await project.link("a.txt", "a", { ttl: 60 });
    const renew = (ttl) => project.ok("POST", `/links/${link.id}/renew`, { ttl });
    const longer = await renew(600);
    assert.equal(longer.url, link.url);
    assert.ok(lifeOf(longer, "expires_at") >= 600);
    assert.equal((await renew(1)).expires_at, longer.expires_at);
    assert.equal((await renew(86400)).expires_at, link.renewable_until);
  });

  it("expired, revoked and altered links get one page, and never renew", async () => {
    const project = new Project(room.api);
    const expired = await project.link("a.txt", "a", { ttl: 1 });
    const [revoked, ...live] = await Promise.all([1, 2, 3].map(() => project.link("a.txt", "a")));
    const { etag } = (await visit(revoked.content_url)).headers;
    await project.ok("DELETE", `/links/${revoked.id}`);
    await until(async () => (await visit(expired.content_url)).status === 403);
    const { text } = await assertExpired(`${live[0].url}x`);
    for (const link of [expired, revoked]) {
      assertProblem(await project.call("POST", `/links/${link.id}/renew`), 404, "link_not_found");
      for (const url of [link.url, link.content_url]) {
        assert.equal((await assertExpired(url, { "if-none-match": etag })).text, text);
      }
    }
    const pages = await readPages(room.api, `${project.route}/links?limit=1`, "links");
    assert.deepEqual(pages.flat(), live.sort((a, b) => a.id.localeCompare(b.id)));
  });

  it("a link in heavy use stops everywhere at once, however it ends", async () => {
    const statuses = async ({ content_url }) => {
      const replies = await Promise.all(Array.from({ length: 12 }, () => visit(content_url)));
      return [...new Set(replies.map((reply) => reply.status))];
    };
    for (const ending of [(link) => `/links/${link.id}`, () => "/files/a.txt", () => ""]) {
      const project = new Project(room.api);
      const link = await project.link("a.txt", "a");
      assert.deepEqual(await statuses(link), [200]);
      await project.ok("DELETE", ending(link));
      assert.deepEqual(await statuses(link), [403]);
    }
    const brief = await new Project(room.api).link("a.txt", "a", { ttl: 1 });
    await statuses(brief);
    await until(() => Date.now() > Date.parse(brief.expires_at));
    assert.deepEqual(await statuses(brief), [403]);
  });

  it("changing any character of a link's token breaks it", async () => {
    const link = await new Project(room.api).link("a.txt", "a");
    const token = link.content_url.split("/").at(-2);
    const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const altered = [...token].map(
      (letter, at) =>
        token.slice(0, at) + alphabet[alphabet.indexOf(letter) ^ 1] + token.slice(at + 1),
    );
    for (const other of [...altered, token.slice(1), `${token}A`, `${token}==`, "x"]) {
      await assertExpired(link.content_url.replace(token, other));
    }
    assert.equal((await visit(link.content_url)).text, "a");
  });

  it("a link to one file reaches no other", async () => {
    const project = new Project(room.api);
    await room.api.write(project.name, { "d/b.txt": "secret", "a.txt": "secret" });
    const root = (await project.link("d/a.txt", "a")).content_url.replace(/\/a\.txt$/, "");
    for (const rest of ["", "/", "/b.txt", "/d/b.txt", "/../a.txt", "/..%2fa.txt", "/a.txt/"]) {
      await assertExpired(root + rest);
    }
  });
}

function deliveryTests(room) {
  const linkTo = async (name, content) =>
    (await new Project(room.api).link(name, content)).content_url;
  const spool = () => room.spool;

  it("a page is served under the strict policy, and a tab is sent to the relay", async () => {
    const link = await new Project(room.api).link("a.html", "<p>Hello</p>");
    const { text, headers } = await visit(link.content_url, { "sec-fetch-dest": "iframe" });
    const policy = headers["content-security-policy"].split("; ");
    assert.match(text, /<p>Hello<\/p>/);
    assert.match(headers.vary, /Sec-Fetch-Dest/);
    for (const rule of ["sandbox allow-scripts", "connect-src 'none'", "form-action 'none'"]) {
      assert.ok(policy.includes(rule), rule);
    }
    const tab = await visit(link.content_url, { "sec-fetch-dest": "document" });
    assert.deepEqual([tab.status, tab.headers.location], [302, link.url]);
    assert.equal((await visit(link.url)).status, 200);
  });

  it("a file's name stays text in the relay", async () => {
    const link = await new Project(room.api).link('"><img src=x>.html', "");
    const relay = await visit(`${link.url}?"><img>`);
    assert.equal(relay.status, 200);
    assert.doesNotMatch(relay.text, /<img/);
  });

  it("the type follows the extension, and only UTF-8 is declared as such", async () => {
    for (const [name, content, type] of [
      ["a.HTML", "é", "text/html; charset=utf-8"],
      ["a.txt", Buffer.from("é", "latin1"), "text/plain"],
      ["a.svg", "<svg/>", "image/svg+xml; charset=utf-8"],
      ["a.png", "png", "image/png"],
      ["html", "<p>", "application/octet-stream"],
    ]) {
      assert.equal((await visit(await linkTo(name, content))).headers["content-type"], type);
    }
  });

  for (const size of SIZES) {
    it(`GET, HEAD and If-None-Match agree on ${size} bytes`, async () => {
      const content = textOf(size);
      const url = await linkTo("a.txt", content);
      const [got, head] = [await visit(url), await visit(url, {}, "HEAD")];
      const { etag } = got.headers;
      assert.deepEqual([got.text, head.text], [content, ""]);
      for (const { headers } of [got, head]) {
        assert.equal(headers["content-length"], `${size}`);
        assert.equal(headers["content-type"], "text/plain; charset=utf-8");
        assert.deepEqual([headers.etag, headers["last-modified"]], [etag, undefined]);
        assert.match(headers["content-security-policy"], /^sandbox allow-scripts;/);
      }
      for (const held of [etag, `"other", W/${etag}`]) {
        const same = await visit(url, { "if-none-match": held });
        assert.deepEqual([same.status, same.headers.etag], [304, etag]);
        // A cache takes the headers of a 304 for those of its copy.
        const policy = "content-security-policy";
        assert.equal(same.headers[policy], got.headers[policy]);
      }
      assert.equal((await visit(url, { "if-none-match": '"other"' })).text, content);
    });

    it(`ranges are cut from ${size} bytes`, async () => {
      const content = textOf(size);
      const url = await linkTo("a.txt", content);
      const { etag } = (await visit(url)).headers;
      for (const [range, from, to] of [
        ["0-9", 0, 9],
        ["100-", 100, size - 1],
        ["-5", size - 5, size - 1],
        ["1990-99999999", 1990, size - 1],
      ]) {
        for (const more of [{ "accept-encoding": "br" }, { "if-range": etag }]) {
          const { status, headers, text } = await visit(url, { range: `bytes=${range}`, ...more });
          assert.deepEqual(
            [status, headers["content-range"], headers.etag, text],
            [206, `bytes ${from}-${to}/${size}`, etag, content.slice(from, to + 1)],
          );
          assert.match(headers["content-security-policy"], /^sandbox allow-scripts;/);
        }
      }
      const stale = await visit(url, { range: "bytes=0-9", "if-range": '"other"' });
      assert.deepEqual([stale.status, stale.text], [200, content]);
      const past = await visit(url, { range: `bytes=${size}-` });
      assert.deepEqual([past.status, past.headers["content-range"]], [416, `bytes */${size}`]);
    });

    it(`${size} bytes of text are compressed as the client asks`, async () => {
      const content = textOf(size);
      const url = await linkTo("a.txt", content);
      const tags = new Set();
      for (const [accepted, encoding, decode] of [
        ["gzip, deflate, br", "br", brotliDecompressSync],
        ["GZIP, br;q=0", "gzip", gunzipSync],
        ["deflate", undefined, (bytes) => bytes],
      ]) {
        const { headers, bytes } = await visit(url, { "accept-encoding": accepted });
        assert.equal(headers["content-encoding"], encoding);
        assert.match(headers.vary, /Accept-Encoding/);
        assert.equal(decode(bytes).toString(), content);
        tags.add(headers.etag);
      }
      assert.equal(tags.size, 3);
    });
  }

  it("odd conditions and ranges get a guarded reply, and never a wrong body", async () => {
    const future = "Fri, 01 Jan 2100 00:00:00 GMT";
    for (const content of ["", ...SIZES.map(textOf)]) {
      const url = await linkTo("a.txt", content);
      for (const headers of [
        ...["bytes=5-2", "bytes=-0", "bytes=x", "bytes=", "lines=1-2"].map((range) => ({ range })),
        ...["bytes=0-", "bytes=x,0-", "bytes=+0-", "bytes=0-x"].map((range) => ({ range })),
        { range: "bytes=0-9", "if-range": future },
        { "if-modified-since": future },
        { "if-unmodified-since": "Mon, 01 Jan 2001 00:00:00 GMT" },
        { "if-match": (await visit(url)).headers.etag },
      ]) {
        const { status, text } = await visit(url, headers);
        const about = `${status} for ${JSON.stringify(headers)} of ${content.length}`;
        assert.ok(status === 416 || (status < 300 && text === content), about);
      }
    }
  });

  it("the web server sends a large body from the spool, which is rebuilt if lost", async () => {
    const content = textOf(SIZES[1]);
    const url = await linkTo("a.txt", content);
    await visit(url);
    await rm(spool(), { recursive: true });
    const replies = await Promise.all([1, 2, 3, 4, 5, 6].map(() => visit(url)));
    assert.ok(replies.every((reply) => reply.text === content));
    const [copy, ...others] = filesUnder(spool());
    assert.deepEqual(others, []);
    await writeFile(copy, content.toUpperCase());
    await until(async () => (await visit(url)).text === content.toUpperCase());
  });

  it("the spool cannot be reached by its own address", async () => {
    await visit(await linkTo("a.txt", textOf(SIZES[1])));
    const name = path.relative(spool(), filesUnder(spool())[0]);
    for (const origin of [room.preview_origin, room.app_origin]) {
      for (const route of [`/.saferoom/spool/${name}`, `/x/..//.saferoom/spool/${name}`]) {
        const { status } = await send("GET", origin + route, { headers: { "redirect-status": 1 } });
        assert.ok([403, 404].includes(status), `${status} for ${route}`);
      }
    }
  });

  it("errors carry the guards, whether the program or the web server answers", async () => {
    const url = await linkTo("a.txt", "a");
    for (const route of ["/", "/nothing", "/%00", "/%zz", "/../../x", "/.saferoom/spool/"]) {
      const { status } = await visit(room.preview_origin + route);
      assert.ok(status >= 400 && status < 500, `${status} for ${route}`);
    }
    for (const method of ["POST", "PUT", "DELETE"]) {
      assert.equal((await visit(url, {}, method)).status, 405);
    }
    assert.ok((await visit(url, { "content-length": 1e9 }, "POST")).status >= 400);
  });

  it("an outage gets 503, not the page for an expired link, and passes", async () => {
    const url = await linkTo("a.txt", "a");
    const store = path.join(room.data, "store/saferoom.db");
    const programs = processesNamed(room.pid, "saferoom-preview.fcgi");
    await rename(store, `${store}.away`);
    programs.forEach((pid) => process.kill(pid));
    await until(() => !programs.some(isRunning));
    // The web server answers for itself until it has started the program again.
    const outage = await until(async () => {
      const reply = await visit(url);
      return reply.status === 503 && /Preview unavailable/.test(reply.text) && reply;
    });
    assert.equal((await visit(url)).status, 503);
    assert.ok(outage.headers["retry-after"] > 0 && !outage.text.includes(room.data));
    await rename(`${store}.away`, store);
    await until(async () => (await visit(url)).text === "a");
  });
}

underEachServer("Links and the preview site", {}, (room) => {
  linkTests(room);
  deliveryTests(room);
});
