/** Running an HTML file, which happens only when the person asks, and always on a fresh link. */
import { ifMissing, send } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { askToServe } from "./previews.js";
import { badge, button } from "./widgets.js";

const MEANING =
  "Run starts this file's scripts in a sandbox on another site. It cannot read your files or " +
  "your sign-in, but it can show anything, so type no secrets into it.";

export class Runner {
  #project;
  #file;
  #source;
  #signal;
  #strip = h("div", { class: "strip" });
  #body = h("div");
  /** @type {string | undefined} */
  #linkId;

  parts = [this.#strip, this.#body];

  /**
   * @param {string} project
   * @param {import("./types.js").Version} file
   * @param {import("./dom.js").Child} source what is shown while it does not run
   * @param {AbortSignal} signal
   */
  constructor(project, file, source, signal) {
    this.#project = project;
    this.#file = file;
    this.#source = source;
    this.#signal = signal;
    // A link that could not be revoked expires by itself.
    signal.addEventListener("abort", () => this.#revoke().catch(() => {}));
    this.#showSource();
  }

  #mint() {
    const { path, version } = this.#file;
    return send("POST", `/projects/${this.#project}/links`, { path, version });
  }

  async #revoke(id = this.#linkId) {
    if (id === this.#linkId) this.#linkId = undefined;
    if (id) await send("DELETE", `/projects/${this.#project}/links/${id}`).catch(ifMissing(null));
  }

  #showSource() {
    const run = button("Run", () => this.#run(), { kind: "primary", icon: "play" });
    fill(this.#strip, icon("shield"), h("p", {}, MEANING), run);
    fill(this.#body, this.#source);
    return run;
  }

  #showControls() {
    const [, dir, name] = /^(.*\/)?(.*)$/s.exec(this.#file.path) ?? [];
    const serve = () => askToServe(this.#project, dir ?? "", name);
    const stop = button("Stop", () => this.#stop(), { icon: "stop" });
    fill(
      this.#strip,
      badge("Running", "good"),
      h(
        "p",
        {},
        "It runs alone. If it needs other files, ",
        button("serve its folder", serve, {
          kind: "inline",
        }),
        ".",
      ),
      stop,
      button("Restart", () => this.#run()),
      button("Open in a tab", async () => open((await this.#mint()).url, "_blank", "noopener")),
    );
    stop.focus();
  }

  async #run() {
    const { id, url } = await this.#mint();
    const earlier = this.#linkId;
    if (this.#signal.aborted) return this.#revoke(id);
    this.#linkId = id;
    // The frame holds the relay, which is on the preview site and gives the file an opaque origin.
    const frame = h("iframe", {
      sandbox: "allow-scripts allow-same-origin",
      referrerpolicy: "no-referrer",
      src: url,
      title: `${this.#file.path}, running`,
    });
    fill(this.#body, h("div", { class: "stage" }, frame));
    if (earlier) await this.#revoke(earlier);
    else this.#showControls();
  }

  #stop() {
    this.#showSource().focus();
    return this.#revoke();
  }
}
