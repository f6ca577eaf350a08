import assert from "node:assert/strict";
import { it } from "node:test";

import { send } from "../support/http.js";
import { openProject } from "../support/ports.js";
import { underEachServer } from "../support/suite.js";

const PAGE = '<!doctype html>\n<img src="/a.png">\n';
const settings = { "preview.cdns": "https://cdn.example", "preview.font_hosts": "" };

underEachServer("a port's files", { settings }, (room) => {
  async function serve(files, order) {
    const project = await openProject(room.api, files);
    const served = await project.serve(order);
    const root = (await project.link()).content_url.replace(/(\/c\/[^/]+\/).*/, "$1");
    const get = (path, destination, headers) =>
      send("GET", root + path, {
        headers: { ...(destination && { "sec-fetch-dest": destination }), ...headers },
      });
    return { served, root, get };
  }

  it("are prepared only for the use that a browser names, and for their depth", async () => {
    const css = "p { background: url(/a.png) }";
    const { get } = await serve({ "index.html": PAGE, "a/b/index.html": PAGE, "a/s.css": css });
    assert.match((await get("", "iframe")).text, /^<!doctype html><script .*\n.*"\.\/a.png">\n$/);
    assert.match((await get("a/b/", "iframe")).text, /"\.\.\/\.\.\/a.png"/);
    assert.equal((await get("a/s.css", "style")).text, "p { background: url(../a.png) }");
    for (const destination of [undefined, "empty"]) {
      assert.equal((await get("index.html", destination)).text, PAGE);
      assert.equal((await get("a/s.css", destination)).text, css);
    }
  });

  it("are never taken from a cache in their other form", async () => {
    const { get } = await serve({ "index.html": PAGE });
    const { etag, vary } = (await get("", "iframe")).headers;
    assert.match(vary, /Sec-Fetch-Dest/);
    assert.equal((await get("", "iframe", { "if-none-match": etag })).status, 304);
    assert.equal((await get("", "empty", { "if-none-match": etag })).text, PAGE);
  });

  it("may load from their own link and the listed CDNs, and no other host", async () => {
    const { get, root } = await serve({ "index.html": PAGE });
    const { headers } = await get("", "iframe");
    const [sources] = headers["content-security-policy"].split("frame-ancestors");
    assert.match(sources, /^sandbox allow-scripts; default-src 'none'/);
    assert.deepEqual(new Set(sources.match(/http[^ ;]+/g)), new Set([root, "https://cdn.example"]));
    assert.doesNotMatch(/connect-src[^;]*/.exec(sources)[0], /cdn/);
  });

  it("can be read by an opaque origin, but only through a good link", async () => {
    const { get, root } = await serve({ "index.html": PAGE, "large.bin": Buffer.alloc(100_000) });
    const replies = [await get("large.bin"), await get("gone.js"), await send("OPTIONS", root)];
    assert.deepEqual(
      replies.map(({ status, headers }) => [status, headers["access-control-allow-origin"]]),
      [200, 404, 204].map((status) => [status, "*"]),
    );
    const forged = root.replace("/c/", "/c/x");
    for (const [method, path] of [
      ["OPTIONS", ""],
      ["GET", ".saferoom/shell.html"],
      ["GET", ".saferoom/indexeddb.js"],
    ]) {
      assert.equal((await send(method, forged + path)).status, 403);
    }
  });

  it("stay text in the page about a missing one", async () => {
    const { get } = await serve({ "index.html": PAGE });
    const reply = await get(encodeURIComponent('"><b>.html'), "iframe");
    assert.equal(reply.status, 404);
    assert.ok(!reply.text.includes("<b>"));
  });

  it("that are referenced and missing are found through markup, CSS and imports", async () => {
    const { served } = await serve(
      {
        "app/index.html": `<base href="v1/"><link rel=stylesheet href="s.css?v=2">
          <img src="/é%20.png"><script type="importmap">
          {"imports": {"lib/": "/lib/", "far": "https://cdn.example/f"}}
          </script><script type="module">import "./main.js"; import "far";</script>
          <!-- <img src="comment.png"> --><img src="{{name}}"><img src="data:,"><a href="link">`,
        "app/v1/s.css": '@import "../deep.css"; /* url(comment.png) */ p { fill: url(#id) }',
        "app/deep.css": '@import "v1/s.css"; p { background: url(../../../css.png) }',
        "app/v1/main.js": 'import "lib/a.js"; const text = "import \'./string.js\'";',
        "lib/a.js": 'import "/app/v1/main.js"; export * from "./gone.js"; import("./late.js");',
      },
      { entry: "app/index.html" },
    );
    assert.deepEqual(served.missing.sort(), ["css.png", "lib/gone.js", "é .png"]);
    assert.doesNotMatch(served.text, /Build the project/);
  });
});
