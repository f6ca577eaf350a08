import { send } from "./http.js";
import { Project } from "./suite.js";
import { until } from "./wait.js";

/** One project's API, with short forms for its port 5173. */
class ServedProject extends Project {
  via(api) {
    return new ServedProject(api, this.name);
  }

  write(files, options) {
    return this.api.write(this.name, files, options);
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
  const project = new ServedProject(api);
  if (files) await project.write(files);
  return project;
}
