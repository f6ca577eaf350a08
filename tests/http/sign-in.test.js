import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { deploySaferoom } from "../support/deploy.js";
import { send } from "../support/http.js";
import { run } from "../support/programs.js";
import { program } from "../support/saferoom.js";
import { assertProblem, Project, underEachServer } from "../support/suite.js";
import { until } from "../support/wait.js";

const TRUSTED = "http://localhost:1";
const codeOf = (url) => new URLSearchParams(new URL(url).hash.slice(1)).get("code");

underEachServer("signing in", { settings: { trusted_origins: TRUSTED } }, (room) => {
  const call = (...args) => room.api.as(undefined).call(...args);
  const post = (body, headers) =>
    call("POST", "/session", body, { origin: room.app_origin, ...headers });
  const whoIs = (cookie) => call("GET", "/session", undefined, { cookie });
  const makeKey = (order) => room.api.ok("POST", "/keys", order);
  const loginLink = (...args) => run(program, ["login-link", "--config", room.config, ...args]);

  async function signIn(body = { key: room.api_key }, headers) {
    const reply = await post(body, headers);
    assert.equal(reply.status, 201, reply.text);
    return reply.headers["set-cookie"][0].split(";")[0];
  }

  test("a key gives a cookie of its own, named for the port and never stored", async () => {
    const reply = await post({ key: room.api_key });
    const { protocol, port } = new URL(room.app_origin);
    const [prefix, suffix] = protocol === "https:" ? ["__Host-", "; Secure"] : ["", ""];
    const name = `${prefix}saferoom-${port || 443}`;
    const [secret] = /[0-9a-f]{48}/.exec(reply.headers["set-cookie"]);
    assert.deepEqual(reply.headers["set-cookie"], [
      `${name}=${secret}; Path=/; Max-Age=604800; HttpOnly; SameSite=Strict${suffix}`,
    ]);
    assert.equal((await whoIs(`a=b; ${name}=${secret}; c`)).json.role, "admin");
    assert.ok(!reply.text.includes(room.api_key) && !reply.text.includes(secret));
    assertProblem(await room.api.as(secret).call("GET", "/session"), 401, "invalid_key");
    assertProblem(await whoIs(`${name}=${room.api_key}`), 401, "signed_out");

    const folder = path.join(room.data, "store");
    const files = readdirSync(folder).filter((name) => name.startsWith("saferoom.db"));
    const stored = Buffer.concat(files.map((name) => readFileSync(path.join(folder, name))));
    assert.ok(stored.includes("saferoom dev"));
    assert.ok(!stored.includes(secret) && !stored.includes(codeOf(room.login_url)));
  });

  test("a link outlasts a GET, is no cookie, and then works exactly once", async () => {
    const code = codeOf(room.login_url);
    const page = await send("GET", room.login_url.replace(/#.*/, ""));
    assert.deepEqual([page.status, page.headers["set-cookie"]], [200, undefined]);
    assertProblem(await whoIs((await signIn()).replace(/=.*/, `=${code}`)), 401, "signed_out");

    const replies = await Promise.all([1, 2, 3, 4].map(() => post({ code })));
    assert.deepEqual(replies.map(({ status }) => status).sort(), [201, 401, 401, 401]);
    assertProblem(await post({ code }), 401, "invalid_login_link", /saferoom login-link/);
  });

  test("login-link gives the rights asked for, until its key is revoked", async () => {
    const { url, key_id } = JSON.parse((await loginLink("--project", "mine-*", "--json")).stdout);
    const cookie = await signIn({ code: codeOf(url) });
    const get = (route) => call("GET", route, undefined, { cookie });
    await new Project(room.api, "mine-1").put("a.txt", "a");
    assert.deepEqual(
      (await get("/projects")).json.projects.map(({ name }) => name),
      ["mine-1"],
    );
    assertProblem(await get("/projects/example/view/index.html"), 403, "project_not_allowed");
    assertProblem(await get("/errors"), 403, "role_not_allowed");
    await room.api.ok("DELETE", `/keys/${key_id}`);
    assertProblem(await get("/projects"), 401, "signed_out");
  });

  test("keys that the pages have nothing for cannot sign in", async () => {
    const viewer = await room.api.ok("POST", "/projects/example/viewer-tokens", { role: "host" });
    for (const key of [(await makeKey({ role: "ingest" })).key, viewer.token]) {
      assertProblem(await post({ key }), 403, "role_not_allowed");
    }
    assertProblem(await post({ key: "srk_wrong" }), 401, "invalid_key");
    assertProblem(await post({}), 400, "missing_field");

    const before = await room.api.ok("GET", "/keys");
    const refused = await loginLink("--role", "ingest");
    assert.deepEqual([refused.status, refused.stdout], [1, ""]);
    assert.deepEqual(await room.api.ok("GET", "/keys"), before);
  });

  test("a session expires with its key", async () => {
    const cookie = await until(async () =>
      signIn({ key: (await makeKey({ role: "operator", ttl: 1 })).key }),
    );
    await until(async () => (await whoIs(cookie)).json.code === "signed_out", { every: 100 });
  });

  test("signing out, or in again, ends the session on the server", async () => {
    const first = await signIn();
    const cookie = await signIn({ key: room.api_key }, { cookie: first });
    assertProblem(await whoIs(first), 401, "signed_out");
    const reply = await call("DELETE", "/session", undefined, { cookie, origin: room.app_origin });
    assert.match(reply.headers["set-cookie"][0], /saferoom-\d+=; Path=\/; Max-Age=0;/);
    assertProblem(await whoIs(cookie), 401, "signed_out");
  });

  test("a page's viewer tokens, and their links, end with its sign-in and no other", async () => {
    const project = new Project(room.api);
    await project.put("index.html", "<p>");
    await project.ok("PUT", "/ports/5173", { wait_ms: 0 });
    async function openPage() {
      const headers = { cookie: await signIn(), origin: room.app_origin };
      const reply = await call("POST", `${project.route}/viewer-tokens`, { role: "host" }, headers);
      const host = new Project(room.api.as(reply.json.token), project.name);
      return { headers, host, link: await host.ok("POST", "/links", { port: 5173 }) };
    }
    const statuses = async ({ host, link }) => [
      (await host.call("GET", "/ports")).status,
      (await send("GET", link.content_url)).status,
    ];
    const [leaving, staying] = [await openPage(), await openPage()];
    await call("DELETE", "/session", undefined, leaving.headers);
    assert.deepEqual(await statuses(leaving), [401, 403]);
    assert.deepEqual(await statuses(staying), [200, 200]);
  });

  test("only the app's own pages may use the cookie, or sign in or out", async () => {
    const cookie = await signIn();
    const project = new Project(room.api);
    const write = (headers) =>
      call("PUT", `${project.route}/files/a.txt`, "a", { cookie, ...headers });
    const strangers = [
      {},
      { origin: TRUSTED },
      { origin: room.preview_origin },
      { origin: "null" },
      { origin: room.app_origin, "sec-fetch-site": "same-site" },
    ];
    for (const headers of strangers) {
      assert.equal((await write(headers)).status, 403, JSON.stringify(headers));
      assert.equal((await call("POST", "/session", { key: room.api_key }, headers)).status, 403);
      assert.equal(
        (await call("DELETE", "/session", undefined, { cookie, ...headers })).status,
        403,
      );
    }
    assertProblem(await project.call("GET", ""), 404, "project_not_found");
    assert.equal((await write({ origin: room.app_origin })).status, 200);

    for (const headers of [{ origin: TRUSTED }, { "sec-fetch-site": "same-site" }]) {
      const reply = await call("GET", `${project.route}/files/a.txt`, undefined, {
        cookie,
        ...headers,
      });
      assertProblem(reply, 403, "cross_origin_cookie");
      assert.equal(reply.headers["access-control-allow-credentials"], undefined);
    }
  });

  test("a planted cookie, or a bad key beside a good cookie, signs nobody in", async () => {
    const cookie = await signIn();
    assertProblem(await whoIs(`${await signIn()}; ${cookie}`), 401, "ambiguous_cookie");
    const headers = { cookie, authorization: "Bearer wrong" };
    assertProblem(await call("GET", "/session", undefined, headers), 401, "invalid_key");
  });

  test("the route that is open to any origin does not take the cookie", async () => {
    const { key } = await makeKey({ role: "ingest" });
    const envelope = `{}\n{"type":"event"}\n{"message":"from a cookie"}\n`;
    const post = (headers) =>
      send("POST", `${room.app_origin}/api/1/envelope/`, { body: envelope, headers });
    assert.equal((await post({ cookie: await signIn(), origin: room.app_origin })).status, 401);
    assert.equal((await post({ "x-sentry-auth": `Sentry sentry_key=${key}` })).status, 200);
  });

  test("each page has one strict policy, and is not on the preview site", async () => {
    for (const page of ["/", "/library/a/files/b%20c.html", "/errors/groups/1", "/diagnoses/1"]) {
      const { status, headers } = await send("GET", room.app_origin + page);
      const policy = headers["content-security-policy"];
      assert.equal(status, 200);
      assert.ok(policy.startsWith(`default-src 'none'; script-src ${room.app_origin}/static/;`));
      assert.match(policy, /frame-ancestors 'none'.*trusted-types 'none'$/);
      assert.doesNotMatch(policy, /unsafe|,/);
      assert.equal((await send("GET", room.preview_origin + page)).status, 404);
    }
  });
});

test("production starts empty, and over https no other host can set the cookie", async (t) => {
  const { api, app_origin, stop } = await deploySaferoom({ server: "lighttpd", secure: true });
  t.after(stop);
  const reply = await api.as().call("POST", "/session", { key: api.key }, { origin: app_origin });
  const [line] = reply.headers["set-cookie"];
  assert.match(
    line,
    /^__Host-saferoom-\d+=\w+; Path=\/; Max-Age=\d+; HttpOnly; SameSite=\w+; Secure$/,
  );

  const cookie = line.split(";")[0];
  const get = (route, sent = cookie) => api.as().call("GET", route, undefined, { cookie: sent });
  assert.deepEqual((await get("/projects")).json.projects, []);
  assert.deepEqual((await get("/errors")).json.errors, []);
  assertProblem(await get("/projects", cookie.replace("__Host-", "")), 401, "missing_key");
});
