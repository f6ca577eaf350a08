/** The list of diagnoses, and how a run is named. */
import { get, withQuery } from "./api.js";
import { askToDiagnoseWindow } from "./diagnose.js";
import { h } from "./dom.js";
import { groupTitle } from "./errors.js";
import { ago, number, period } from "./format.js";
import { List } from "./list.js";
import { badge, button, heading, notice, tabs } from "./widgets.js";

/** @typedef {import("./types.js").Run} Run */

const FOLLOW_MS = 2000;
const HOUR_MS = 3_600_000;

const STATUSES = {
  queued: ["Queued", "accent"],
  running: ["Running", "accent"],
  succeeded: ["Completed", "good"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", ""],
};

const FILTERS = [
  ["All", ""],
  ["Active", "queued,running"],
  ["Completed", "succeeded"],
  ["Failed", "failed"],
  ["Cancelled", "cancelled"],
];

/** @param {Run} run */
export const statusBadge = ({ status }) => badge(STATUSES[status][0], STATUSES[status][1]);

/** @param {{tokens: import("./types.js").Tokens}} spender */
export const tokensOf = ({ tokens }) => tokens.input + tokens.output;

/** @param {Run} run */
export function runTitle({ subject }) {
  if (subject.kind === "window") return `All errors, ${period(subject.from, subject.to)}`;
  return subject.title ?? "An error that is no longer kept";
}

/** @param {Run} run */
function describe(run) {
  const gist = run.diagnosis?.summary ?? run.error?.message ?? run.notice ?? run.question;
  return [
    h(
      "a",
      { href: `/diagnoses/${run.id}` },
      h("span", { class: "clamp" }, groupTitle(runTitle(run))),
    ),
    gist && h("p", { class: "about clamp" }, gist),
  ];
}

/** @param {import("./types.js").Visit} visit */
export async function runsPage({ query, signal }) {
  const status = query.get("status") ?? "";
  /** @type {List<Run>} */
  const list = new List({
    member: "diagnoses",
    fetch: (cursor) => get("/diagnoses", { status, limit: 50, cursor }, signal),
    columns: [
      ["Subject", "main", describe],
      ["Status", "status", statusBadge],
      ["Tokens", "figure wide", (run) => number(tokensOf(run))],
      ["Started", "when wide", (run) => ago(run.created_at)],
    ],
    empty: () =>
      notice(
        "pulse",
        status ? "No runs of this kind" : "No diagnoses yet",
        "Open a group of errors, and press Diagnose.",
        h("a", { class: "button", href: "/errors" }, "See the errors"),
      ),
  });
  const [budget] = await Promise.all([get("/budget", {}, signal), list.load()]);
  list.follow(FOLLOW_MS, signal);
  return {
    title: "Diagnoses",
    content: [
      heading({
        title: "Diagnoses",
        below: [
          `${number(budget.left)} of today's ${number(budget.limit)} tokens are left. They reset `,
          ago(budget.resets_at),
        ],
        actions: button("Diagnose a window", () => askToDiagnoseWindow(HOUR_MS), {
          kind: "primary",
          icon: "pulse",
        }),
      }),
      tabs(
        "Status",
        FILTERS.map(([label, each]) => [
          label,
          withQuery("/diagnoses", { status: each }),
          each === status,
        ]),
      ),
      list.element,
    ],
  };
}
