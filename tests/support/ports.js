import { send } from "./http.js";
import { newProject } from "./saferoom.js";
import { until } from "./wait.js";

/** One project's API, with short forms for its port 5173. */
class Project {
  constructor(api, name) {
    this.api = api;
    this.name = name;
  }

  via(api) {
    return new Project(api, this.name);
  }

  call(method, route, body, headers) {
    return this.api.call(method, `/projects/${this.name}${route}`, body, headers);
  }

  ok(method, route, body, headers) {
    return this.api.ok(method, `/projects/${this.name}${route}`, body, headers);
  }

  write(files, options) {
    return this.api.write(this.name, files, options);
  }

  put(path, content) {
    return this.ok("PUT", `/files/${path}`, content);
  }

  serve(order = {}) {
    return this.ok("PUT", "/ports/5173", order);
  }

  link(order = {}) {
    return this.ok("POST", "/links", { port: 5173, ...order });
  }

  logs(query = "") {
    return this.ok("GET", `/ports/5173/logs?${query}`);
  }

  report(report) {
    return this.ok("POST", "/ports/5173/logs", report);
  }

  events(query = "") {
    return this.ok("GET", `/events?${query}`);
  }

  /** The same project as a new viewer sees it, with the token's reply as `token`. */
  async viewer(role, ttl) {
    const token = await this.ok("POST", "/viewer-tokens", { role, ttl });
    return Object.assign(this.via(this.api.as(token.token)), { token });
  }

  /** A host viewer that has said that it has the preview open. */
  async host() {
    const host = await this.viewer("host");
    await host.events("client=test&wait_ms=25000");
    return host;
  }

  async served() {
    return (await this.ok("GET", "/ports/5173/manifest")).files.map(({ path }) => path);
  }

  /** Asks the preview site for a path of the current rev, exactly as written. */
  async fetch(path) {
    const { content_url } = await this.link();
    return send("GET", content_url.replace(/(\/c\/[^/]+\/).*/, "$1") + path);
  }

  published(rev) {
    return until(async () => {
      const port = await this.ok("GET", "/ports/5173");
      return port.rev >= rev && port;
    });
  }
}

export async function openProject(api, files) {
  const project = new Project(api, newProject());
  if (files) await project.write(files);
  return project;
}
