import assert from "node:assert/strict";
import { it } from "node:test";

import { filesHolding } from "../support/disk.js";
import { send } from "../support/http.js";
import { assertProblem, Project, readPages, sha256, underEachServer } from "../support/suite.js";
import { until } from "../support/wait.js";

const settings = { trusted_origins: "https://shop.example.com,https://*.example.org" };

underEachServer("Who may call the API", { settings }, (room) => {
  const makeKey = (order) => room.api.ok("POST", "/keys", order);
  const clientFor = async (order) => room.api.as((await makeKey(order)).key);
  const from = (origin) => room.api.call("GET", "/projects", undefined, { origin });

  it("healthz needs no key, under any name that reaches the app", async () => {
    for (const route of ["/healthz", "/api/v1/healthz"]) {
      assert.deepEqual((await send("GET", room.app_origin + route)).json, { status: "ok" });
    }
  });

  it("a missing or unknown key gets 401", async () => {
    const missing = await room.api.as(null).call("GET", "/projects");
    assertProblem(missing, 401, "missing_key");
    assert.equal(missing.headers["www-authenticate"], "Bearer");
    for (const key of [`${room.api_key}0`, room.api_key.slice(0, -1), sha256(room.api_key)]) {
      assertProblem(await room.api.as(key).call("GET", "/projects"), 401, "invalid_key");
    }
    const headers = { authorization: `bearer  ${room.api_key}` };
    await room.api.ok("GET", "/projects", undefined, headers);
  });

  it("a key is shown once, and only its hash is stored", async () => {
    const { key, ...made } = await makeKey({ role: "agent", projects: ["a"], name: "Zoë's bot" });
    const listed = (await readPages(room.api, "/keys?limit=1", "keys")).flat();
    assert.deepEqual(listed.at(-1), made);
    assert.deepEqual(filesHolding(room.data, key), []);
    assert.notDeepEqual(filesHolding(room.data, sha256(key)), []);
  });

  it("a bad order for a key names its fault", async () => {
    for (const [order, code, detail] of [
      [{}, "missing_field", /role/],
      [{ role: "root" }, "invalid_field", /admin, agent/],
      [{ role: "host", projects: ["a"] }, "invalid_field", /admin, agent/],
      [{ role: "agent" }, "invalid_field", /projects/],
      [{ role: "admin", projects: ["a"] }, "invalid_field", /Only agent keys/],
      [{ role: "agent", projects: ["a b"] }, "invalid_project", /a b/],
      [{ role: "agent", projects: ["a*b"] }, "invalid_project", /a\*b/],
      [{ role: "admin", ttl: 0 }, "invalid_field", /ttl/],
      [{ role: "admin", ttl: "60" }, "invalid_field", /whole number/],
      [{ role: "admin", tll: 60 }, "unknown_field", /tll/],
    ]) {
      assertProblem(await room.api.call("POST", "/keys", order), 400, code, detail);
    }
  });

  it("a revoked key stops at once, and takes its links with it", async () => {
    const { id, key } = await makeKey({ role: "agent", projects: ["*"] });
    const project = new Project(room.api.as(key));
    const link = await project.link("a.txt", "a");
    assert.equal((await send("GET", link.content_url)).status, 200);
    await room.api.ok("DELETE", `/keys/${id}`);
    assertProblem(await project.call("GET", ""), 401, "invalid_key");
    assert.equal((await send("GET", link.content_url)).status, 403);
    assertProblem(await room.api.call("DELETE", `/keys/${id}`), 404, "key_not_found");
  });

  it("a key expires, and no link outlives it", async () => {
    const brief = await clientFor({ role: "admin", ttl: 1 });
    const { key, expires_at } = await makeKey({ role: "admin", ttl: 100 });
    const project = new Project(room.api.as(key));
    const link = await project.link("a.txt", "a", { ttl: 3600 });
    const renewed = await project.ok("POST", `/links/${link.id}/renew`, { ttl: 3600 });
    assert.deepEqual([link.expires_at, renewed.expires_at], [expires_at, expires_at]);
    await until(async () => (await brief.call("GET", "/keys")).json.code === "key_expired");
  });

  it("an agent key reaches only its own projects, whether or not another exists", async () => {
    const agent = await clientFor({ role: "agent", projects: ["solo", "team-*"] });
    const theirs = new Project(room.api, "solo2");
    const { id } = await theirs.link("a.txt", "secret");
    for (const name of ["solo", "team-1"]) await new Project(agent, name).put("a.txt", "mine");
    for (const [method, route, body] of [
      ["GET", ""],
      ["DELETE", ""],
      ["GET", "/files"],
      ["GET", "/files/a.txt"],
      ["PUT", "/files/a.txt", "overwritten"],
      ["DELETE", "/files/a.txt"],
      ["GET", "/versions/a.txt"],
      ["POST", "/batch", { files: [], prune: true }],
      ["PUT", `/content/${sha256("x")}`, "x"],
      ["GET", "/links"],
      ["POST", "/links", { path: "a.txt" }],
      ["POST", `/links/${id}/renew`],
      ["DELETE", `/links/${id}`],
    ]) {
      for (const name of ["solo2", "team"]) {
        const reply = await new Project(agent, name).call(method, route, body);
        assertProblem(reply, 403, "project_not_allowed");
      }
    }
    const { projects } = await agent.ok("GET", "/projects");
    assert.deepEqual(projects.map((project) => project.name), ["solo", "team-1"]);
    assertProblem(await agent.call("DELETE", `/projects/solo/links/${id}`), 404, "link_not_found");
    assert.equal(await theirs.read("a.txt"), "secret");
  });

  it("only an admin manages keys, and ingest and operator keys reach no project", async () => {
    for (const role of ["agent", "ingest", "operator"]) {
      const client = await clientFor({ role, projects: role === "agent" ? ["*"] : [] });
      const calls = [["GET", "/keys"], ["POST", "/keys", { role: "admin" }], ["DELETE", "/keys/1"]];
      if (role !== "agent") calls.push(["GET", "/projects"], ["PUT", "/projects/a/files/a", "a"]);
      for (const call of calls) assertProblem(await client.call(...call), 403, "role_not_allowed");
    }
  });

  it("CORS answers the app and the trusted origins", async () => {
    for (const origin of [room.app_origin, "https://shop.example.com", "https://a.b.example.org"]) {
      const { status, headers } = await from(origin);
      assert.deepEqual([status, headers["access-control-allow-origin"]], [200, origin]);
      assert.match(headers.vary, /Origin/);
      assert.equal(headers["access-control-allow-credentials"], undefined);
    }
  });

  it("CORS refuses null, the preview site and look-alikes, and does not act", async () => {
    const project = new Project(room.api);
    for (const origin of [
      "null",
      room.preview_origin,
      room.preview_origin.replace("127.0.0.1", "preview.localhost"),
      "http://shop.example.com",
      "https://shop.example.com:8443",
      "https://shop.example.com.example.net",
      "https://example.org",
      "https://notexample.org",
      "https://*.example.org",
    ]) {
      for (const method of ["PUT", "OPTIONS"]) {
        const reply = await project.call(method, "/files/a.txt", undefined, { origin });
        assertProblem(reply, 403, "origin_not_trusted");
        assert.equal(reply.headers["access-control-allow-origin"], undefined);
      }
    }
    assertProblem(await project.call("GET", ""), 404, "project_not_found");
  });

  it("a trusted page can preflight without a key, and can read errors", async () => {
    const headers = { origin: "https://shop.example.com", "access-control-request-method": "PUT" };
    const ask = (method) => room.api.as(null).call(method, "/projects/a/files/a", "", headers);
    const [preflight, refused] = [await ask("OPTIONS"), await ask("PUT")];
    assert.equal(preflight.status, 204);
    assert.match(preflight.headers["access-control-allow-methods"], /PUT/);
    assert.match(preflight.headers["access-control-allow-headers"], /Authorization/);
    assertProblem(refused, 401, "missing_key");
    assert.equal(refused.headers["access-control-allow-origin"], headers.origin);
  });

  it("an unknown address gets 404, and a wrong method 405 with the right ones", async () => {
    assertProblem(await room.api.call("GET", "/nothing"), 404, "not_found");
    const reply = await room.api.call("PATCH", "/keys");
    assertProblem(reply, 405, "method_not_allowed");
    assert.equal(reply.headers.allow, "POST, GET, HEAD");
  });

  it("the preview site has no API, and the app serves no preview", async () => {
    const link = await new Project(room.api).link("a.txt", "the content");
    const headers = { authorization: `Bearer ${room.api_key}` };
    for (const route of ["/api/v1/projects", "/healthz"]) {
      assert.equal((await send("GET", room.preview_origin + route, { headers })).status, 404);
    }
    for (const url of [link.url, link.content_url]) {
      const moved = url.replace(room.preview_origin, room.app_origin);
      assertProblem(await send("GET", moved), 404, "not_found");
    }
  });

  it("another host name reaches neither", async () => {
    const link = await new Project(room.api).link("a.txt", "the content");
    const headers = { host: "other.example", authorization: `Bearer ${room.api_key}` };
    for (const url of [link.content_url, `${room.app_origin}/api/v1/projects`]) {
      assert.ok([404, 421].includes((await send("GET", url, { headers })).status));
    }
  });
});
