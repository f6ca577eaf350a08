import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after, before, describe } from "node:test";

import { newProject, servers, startSaferoom } from "./saferoom.js";

export const sha256 = (content) => createHash("sha256").update(content).digest("hex");

/**
 * Declares `tests(room)` once for each web server. While they run, `room` holds what `start` gives.
 * Its `server` is there from the outset.
 */
export function underEachServer(title, options, tests, start = startSaferoom) {
  for (const server of servers) {
    describe(`${title}, under ${server}`, () => {
      const room = { server };
      before(async () => void Object.assign(room, await start({ server, ...options })));
      after(() => room.stop?.());
      tests(room);
    });
  }
}

/** Asserts that a reply is a problem document with this status and code, and gives it. */
export function assertProblem(reply, status, code, detail = /\w/) {
  assert.equal(reply.status, status, reply.text);
  assert.equal(reply.headers["content-type"], "application/problem+json");
  assert.deepEqual([reply.json.status, reply.json.code], [status, code]);
  assert.match(reply.json.detail, detail);
  return reply.json;
}

/** Follows next_cursor to the end, and gives each page's items. `route` ends in a query. */
export async function readPages(api, route, member) {
  const pages = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await api.ok("GET", `${route}&cursor=${cursor}`);
    pages.push(page[member]);
    cursor = page.next_cursor;
  }
  return pages;
}

/** The calls on one project, with `call` and `ok` as a Client has them. */
export class Project {
  constructor(api, name = newProject()) {
    this.api = api;
    this.name = name;
    this.route = `/projects/${name}`;
  }

  call(method, route, ...rest) {
    return this.api.call(method, this.route + route, ...rest);
  }

  ok(method, route, ...rest) {
    return this.api.ok(method, this.route + route, ...rest);
  }

  put(path, content, headers) {
    return this.ok("PUT", `/files/${path}`, content, headers);
  }

  /** Writes a file, and mints a link to it. */
  async link(path, content, order = {}) {
    await this.api.write(this.name, { [path]: content });
    return this.ok("POST", "/links", { path, ...order });
  }

  async read(path) {
    const reply = await this.call("GET", `/files/${path}`);
    assert.equal(reply.status, 200, reply.text);
    return reply.text;
  }

  async paths() {
    return (await this.ok("GET", "/files")).files.map((file) => file.path);
  }

  async versions(path) {
    return (await this.ok("GET", `/versions/${path}`)).versions.map((file) => file.version);
  }
}
