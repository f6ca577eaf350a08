/** One diagnosis, followed as it runs. */
import { setText } from "../embed/dom.js";
import { sleep } from "../embed/time.js";
import { get, send } from "./api.js";
import { fill, h } from "./dom.js";
import { groupTitle } from "./errors.js";
import { ago, duration, number } from "./format.js";
import { reportMarkdown, reportView } from "./report.js";
import { navigate } from "./router.js";
import { runTitle, statusBadge, tokensOf } from "./runs.js";
import { Timeline } from "./timeline.js";
import { button, crumbs, facts, heading, messageOf, section, toast } from "./widgets.js";

/** @typedef {import("./types.js").Run} Run */

const FOLLOW_MS = 500;
const AFTER_FAILURE_MS = 2000;

/** @type {Record<string, string>} */
const PHASES = {
  collecting_evidence: "Collecting evidence",
  calling_model: "Waiting for the model",
  waiting_to_retry: "Waiting to try again",
};

/** @param {Run} run */
const isActive = ({ status }) => status === "queued" || status === "running";

/** @param {Run} run */
function presentWork(run) {
  if (!isActive(run)) return run.error?.message ?? "";
  const attempt = run.attempt > 1 ? ` (attempt ${run.attempt})` : "";
  return run.notice ?? `${PHASES[run.phase ?? ""] ?? "Starting"}${attempt}…`;
}

/** @param {Run} run */
function subjectLink({ subject: { kind, error_id, group_id } }) {
  const href = kind === "error" ? `/errors/${error_id}` : `/errors/groups/${group_id}`;
  return kind !== "window" && h("a", { href }, `See the ${kind}`);
}

/** @param {Run} run */
function vitals(run) {
  const active = isActive(run);
  const end = run.finished_at ? Date.parse(run.finished_at) : Date.now();
  const meter = { value: tokensOf(run), max: run.token_budget, "aria-label": "Tokens used" };
  return facts([
    ["Tokens", [`${number(meter.value)} of ${number(meter.max)}`, h("progress", meter)]],
    ["Started", ago(run.created_at)],
    [active ? "So far" : "Took", duration(Math.max(0, end - Date.parse(run.created_at)))],
    ["Heartbeat", active && (run.heartbeat_at ? ago(run.heartbeat_at, true) : "None yet")],
    ["Next attempt", run.retry_at && ago(run.retry_at, true)],
    ["Deadline", active && ago(run.deadline_at)],
  ]);
}

class RunView {
  state = h("span");
  actions = h("div", { class: "actions" });
  work = h("p", { class: "work", role: "status" });
  vitals = h("div");
  report = h("div");
  timeline = new Timeline();

  #route;
  #signal;
  #since = 0;
  #status = "";

  /**
   * @param {string} id
   * @param {AbortSignal} signal
   */
  constructor(id, signal) {
    this.#route = `/diagnoses/${id}`;
    this.#signal = signal;
  }

  /** The run is read before its events, so that a finished run has them all. */
  async update() {
    /** @type {Run} */
    const run = await get(this.#route, {}, this.#signal);
    const trail = await get(`${this.#route}/events`, { since: this.#since }, this.#signal);
    this.#since = trail.next;
    this.timeline.add(trail.events);
    setText(this.work, presentWork(run));
    fill(this.vitals, vitals(run));
    if (run.status !== this.#status) this.#showStatus(run);
    return run;
  }

  /** @param {Run} run */
  async follow(run) {
    for (let rest = FOLLOW_MS; isActive(run);) {
      await sleep(document.hidden ? AFTER_FAILURE_MS : rest, this.#signal);
      if (this.#signal.aborted) return;
      try {
        run = await this.update();
        rest = FOLLOW_MS;
      } catch (error) {
        setText(this.work, `This page has lost touch, and keeps trying. ${messageOf(error)}`);
        rest = AFTER_FAILURE_MS;
      }
    }
  }

  /** @param {Run} run */
  #showStatus(run) {
    const hadFocus = this.actions.contains(document.activeElement);
    this.#status = this.work.dataset.status = run.status;
    fill(this.state, statusBadge(run));
    fill(this.actions, this.#action(run));
    if (hadFocus) this.actions.querySelector("button")?.focus();
    if (run.diagnosis) fill(this.report, reportView(run.diagnosis, this.timeline));
  }

  /** @param {Run} run */
  #action(run) {
    const { diagnosis } = run;
    if (isActive(run)) return button("Cancel", () => send("POST", `${this.#route}/cancel`));
    if (!diagnosis) {
      const retry = () => send("POST", `${this.#route}/retry`);
      const go = async () => navigate(`/diagnoses/${(await retry()).id}`);
      return button("Retry", go, { kind: "primary" });
    }
    const copy = async () => {
      await navigator.clipboard.writeText(reportMarkdown(runTitle(run), diagnosis));
      toast("Copied the diagnosis.");
    };
    return button("Copy as Markdown", copy, { icon: "copy" });
  }
}

/** @param {import("./types.js").Visit} visit */
export async function runPage({ params: { id }, signal }) {
  const view = new RunView(id, signal);
  const run = await view.update();
  view.follow(run);
  return {
    title: `Diagnosis: ${runTitle(run)}`,
    content: [
      heading({
        above: crumbs([["Diagnoses", "/diagnoses"]]),
        title: h("span", { class: "clamp" }, groupTitle(runTitle(run))),
        below: [
          view.state,
          subjectLink(run),
          run.retry_of && h("a", { href: `/diagnoses/${run.retry_of}` }, "See the run before"),
        ],
        actions: view.actions,
      }),
      h(
        "div",
        { class: "card padded" },
        view.work,
        run.question && h("p", { class: "asked" }, run.question),
        view.vitals,
      ),
      view.report,
      section("Timeline", view.timeline.element),
    ],
  };
}
