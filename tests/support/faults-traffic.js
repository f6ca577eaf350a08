// Mixed load that remembers what it was told, so that it can hold the server to it after a fault.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { assertStoreIsSound } from "./faults-site.js";
import { send } from "./http.js";
import { Project, sha256 } from "./suite.js";
import { until } from "./wait.js";

const PAUSE_AFTER_FAILURE_MS = 20;
const noise = (size) => randomBytes(size / 2).toString("hex");

/** Ends a deed whose request the server failed, refused or never answered. */
class Setback extends Error {
  constructor(request, reply, cause) {
    super(`${request}: ${reply ? `${reply.status} ${reply.text.slice(0, 300)}` : cause}`);
    this.reply = reply;
  }
}

/** The reply. An outage is a Setback, and any other status but `statuses` fails the test. */
async function answerTo(request, sending, statuses = [200, 201, 202, 204]) {
  const reply = await sending.catch((cause) => Promise.reject(new Setback(request, null, cause)));
  if (reply.status >= 500) throw new Setback(request, reply);
  assert.ok(statuses.includes(reply.status), `${request}: ${reply.status} ${reply.text}`);
  return reply;
}

const call = (client, method, route, body, statuses) =>
  answerTo(`${method} ${route}`, client.call(method, route, body), statuses);

/** If a copy is deleted just as it is handed over, the web server itself refuses the request. */
async function view(url, statuses = [200]) {
  const reply = await answerTo("a preview", send("GET", url), [200, 403, 404]);
  if (reply.status !== 200 && /The web server/.test(reply.text))
    throw new Setback("a preview", reply);
  assert.ok(statuses.includes(reply.status), `a preview: ${reply.status} ${reply.text}`);
  return reply;
}

async function assertShows(url, content) {
  assert.equal(sha256((await view(url)).bytes), sha256(content), "a preview has other bytes");
}

/**
 * Makes one write, and leaves a check of it: that `isMade()` is true if the write was acknowledged,
 * and false if it was refused for lack of space. After any other setback it may be either.
 */
async function write(checks, what, writing, isMade) {
  let expected;
  checks.push(async () => {
    const made = await isMade();
    if (expected !== undefined)
      assert.equal(made, expected, `${what} is ${made ? "made" : "lost"}`);
  });
  try {
    const reply = await writing;
    expected = true;
    return reply;
  } catch (error) {
    if (error.reply?.status === 507) expected = false;
    throw error;
  }
}

/** Whether the project has all of `files`, and not none. Some of them, or other bytes, fail. */
async function holds(project, files) {
  const found = new Set();
  for (const [path, content] of Object.entries(files)) {
    const { status, bytes } = await call(project, "GET", `/files/${path}`, undefined, [200, 404]);
    if (status === 200) assert.equal(sha256(bytes), sha256(content), `${path} has other bytes`);
    found.add(status === 200);
  }
  assert.equal(found.size, 1, "a batch is half made");
  return found.has(true);
}

async function putFile({ project, checks }, path, content) {
  const putting = call(project, "PUT", `/files/${path}`, content);
  await write(checks, `the file ${path}`, putting, () => holds(project, { [path]: content }));
}

async function mintLink({ project }, order) {
  return (await call(project, "POST", "/links", { ...order, ttl: 86400 })).json;
}

/** Each is given {api, project, checks}, with a project of its own. */
const deeds = {
  async share(deed) {
    const content = randomBytes(40_000);
    await putFile(deed, "a.png", content);
    const { content_url } = await mintLink(deed, { path: "a.png" });
    deed.checks.push(() => assertShows(content_url, content));
    await assertShows(content_url, content);
  },

  upload: (deed) => putFile(deed, "large.bin", randomBytes(200_000)),

  async serveAndRevoke(deed) {
    const { project, checks } = deed;
    const files = { "index.html": "<h1>Hi</h1>", "a.png": noise(2000), "b.png": noise(30_000) };
    const batch = Object.entries(files).map(([path, content]) => ({ path, content }));
    await write(checks, "a batch", call(project, "POST", "/batch", { files: batch }), () =>
      holds(project, files),
    );
    await call(project, "PUT", "/ports/5173", { wait_ms: 0 });
    const [kept, doomed] = [
      await mintLink(deed, { port: 5173 }),
      await mintLink(deed, { port: 5173 }),
    ];
    const asset = (link, name) => new URL(name, link.content_url).href;
    checks.push(() => assertShows(asset(kept, "b.png"), files["b.png"]));
    for (const link of [kept, doomed]) {
      assert.match((await view(link.content_url)).text, /<h1>Hi<\/h1>/);
      for (const name of ["a.png", "b.png"]) await assertShows(asset(link, name), files[name]);
    }
    const isRevoked = async () => (await view(asset(doomed, "b.png"), [200, 403])).status === 403;
    await write(checks, "a revocation", call(project, "DELETE", `/links/${doomed.id}`), isRevoked);
    assert.ok(await isRevoked(), "a revoked link still works");
  },

  async revokeKey({ api, checks }) {
    const key = (await call(api, "POST", "/keys", { role: "operator" })).json;
    const probe = (statuses) => call(api.as(key.key), "GET", "/budget", undefined, statuses);
    await probe();
    const isRevoked = async () => (await probe([200, 401])).status === 401;
    await write(checks, "a key's revocation", call(api, "DELETE", `/keys/${key.id}`), isRevoked);
  },

  async diagnose({ api, project, checks }) {
    const errors = [1, 2, 3].map((n) => ({ message: `order ${n} failed`, source: project.name }));
    const { ids } = (await call(api, "POST", "/errors", errors)).json;
    checks.push(async () => {
      for (const id of ids) await call(api, "GET", `/errors/${id}`);
    });
    const { id } = (await call(api, "POST", "/diagnoses", { error_id: ids[0] })).json;
    checks.push(async (excuses) => {
      const read = async () => (await call(api, "GET", `/diagnoses/${id}`)).json;
      await read();
      await until(async () => (await read()).finished_at, { what: "a worker to finish the run" });
      const { error } = await read();
      assert.ok(!error || excuses.includes(error.code), error?.message);
    });
  },

  async watch(deed) {
    const { project } = deed;
    await putFile(deed, "index.html", "<h1>Hi</h1>");
    const { rev } = (await call(project, "PUT", "/ports/5173", { wait_ms: 0 })).json;
    const { next } = (await call(project, "GET", "/events")).json;
    await call(project, "GET", `/events?since=${next}&wait_ms=30&client=a`);
    const entries = [{ level: "log", text: "started" }];
    await call(project, "POST", "/ports/5173/logs", { client: "a", rev, entries });
  },
};

const DEEDS = Object.keys(deeds);

/** Tries again after a setback, for as long as it is fair to wait for a service to return. */
async function persist(work) {
  let failure;
  const settles = () =>
    work().then(
      () => true,
      (error) => (error instanceof Setback ? Promise.reject(error) : (failure = error)),
    );
  await until(settles, { what: "service to return" });
  if (failure) throw failure;
}

export class Traffic {
  /** The requests that failed, as Setbacks. Each has the `reply`, if one came. */
  setbacks = [];
  #checks = [];
  #finishedAt = new Map();
  #begun = 0;
  #clients = [];
  #running = false;
  #failure;

  /** `site` has `api` and `store`. */
  constructor(site) {
    this.site = site;
  }

  async #do(name) {
    const { api } = this.site;
    const number = ++this.#begun;
    await deeds[name]({ api, project: new Project(api), checks: this.#checks });
    this.#finishedAt.set(name, number);
  }

  async #client(turn) {
    while (this.#running) {
      await this.#do(DEEDS[turn++ % DEEDS.length]).catch((error) => {
        if (error instanceof Setback) this.setbacks.push(error);
        else this.#failure ??= error;
        return sleep(PAUSE_AFTER_FAILURE_MS);
      });
    }
  }

  /** Starts the clients, and waits until they are under way. They stop, at the latest, with `t`. */
  async start(t, clients = 4) {
    this.#running = true;
    this.#clients = Array.from({ length: clients }, (_, index) => this.#client(index));
    t.after(() => void (this.#running = false));
    await this.flows();
    return this;
  }

  /** Waits until every kind of work, begun from now on, has gone through. */
  async flows() {
    const mark = this.#begun;
    const stuck = () => DEEDS.filter((name) => !(this.#finishedAt.get(name) > mark));
    await until(() => this.#failure || !stuck().length, { every: 5 }).catch(() =>
      assert.fail(`No ${stuck()} gets through. The last setback: ${this.setbacks.at(-1)?.message}`),
    );
    if (this.#failure) throw this.#failure;
  }

  async pause() {
    this.#running = false;
    await Promise.all(this.#clients);
    if (this.#failure) throw this.#failure;
  }

  /**
   * Stops, and asserts that every acknowledged write is there, that every diagnosis has succeeded
   * or has one of the codes in `excuses`, and that the store is sound.
   */
  async assertNothingIsLost(excuses = []) {
    await this.pause();
    const checker = async () => {
      for (let check; (check = this.#checks.shift());) await persist(() => check(excuses));
    };
    await Promise.all([checker(), checker(), checker()]);
    await assertStoreIsSound(this.site.store);
  }
}
