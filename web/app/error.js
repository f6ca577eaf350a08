/** A group of errors, with one of them in full. */
import { get, withQuery } from "./api.js";
import { askToDiagnose } from "./diagnose.js";
import { h } from "./dom.js";
import { groupTitle, levelBadge, nameOfLast, startOfLast } from "./errors.js";
import { ago, moment, number } from "./format.js";
import { List } from "./list.js";
import { largeTrend } from "./trend.js";
import { valueView } from "./value.js";
import { badge, button, crumbs, facts, heading, section } from "./widgets.js";

const PAGE = 20;
const LIBRARY_FRAME = /node_modules|site-packages|dist-packages|node:internal|\/vendor\//;

/** @typedef {import("./types.js").LoggedError} LoggedError */

/** @param {string} stack */
function stackView(stack) {
  const lines = stack
    .split(/\r?\n/)
    .map((line) => h("span", { class: LIBRARY_FRAME.test(line) && "quiet" }, `${line}\n`));
  return h("pre", { class: "stack" }, lines);
}

/** @param {LoggedError} error */
function errorCard(error) {
  const diagnose = button("Diagnose this error", () => askToDiagnose({ error_id: error.id }));
  return h(
    "div",
    { class: "card padded" },
    h("div", { class: "heading" }, h("p", { class: "message" }, error.message), diagnose),
    facts([
      ["Time", moment(error.timestamp)],
      ["Environment", error.environment],
      ["Release", error.release],
      ["Trace", error.trace_id],
      ["Id", error.id],
    ]),
    error.stack && [h("h3", {}, "Stack"), stackView(error.stack)],
    error.context != null && [h("h3", {}, "Context"), valueView(error.context, "Context")],
  );
}

/** @param {import("./types.js").Visit} visit */
export async function errorPage({ params, query, signal }) {
  const hours = query.get("hours");
  const chosen = params.error && (await get(`/errors/${params.error}`, {}, signal));
  const id = params.group || chosen.group_id;
  /** @param {string | null} cursor */
  const fetch = (cursor) => get("/errors", { group_id: id, limit: PAGE, cursor }, signal);
  /** @type {[import("./types.js").Group, {errors: LoggedError[]}]} */
  const [group, first] = await Promise.all([
    get(`/error-groups/${id}`, { from: startOfLast(hours) }, signal),
    fetch(null),
  ]);
  const shown = chosen || first.errors[0];
  /** @type {List<LoggedError>} */
  const list = new List({
    member: "errors",
    fetch: async (cursor) => (cursor ? fetch(cursor) : first),
    columns: [
      [
        "Message",
        "main",
        (error) =>
          h(
            "a",
            { href: withQuery(`/errors/${error.id}`, { hours }) },
            h("span", { class: "clamp" }, error.message.slice(0, 500)),
            error.id === shown.id && badge("Shown", "accent"),
          ),
      ],
      ["Release", "when wide", (error) => error.release],
      ["Time", "when", (error) => ago(error.timestamp)],
    ],
    empty: () => "",
  });
  await list.load();
  const diagnose = () => askToDiagnose({ group_id: id });
  return {
    title: group.title,
    content: [
      heading({
        above: crumbs([["Errors", withQuery("/errors", { hours })]]),
        title: h("span", { class: "clamp" }, groupTitle(group.title)),
        below: [levelBadge(group.level), group.source],
        actions: button("Diagnose", diagnose, { kind: "primary", icon: "pulse" }),
      }),
      h(
        "div",
        { class: "card padded overview" },
        facts([
          [nameOfLast(hours), number(group.count)],
          ["In all", number(group.total)],
          ["First seen", ago(group.first_seen)],
          ["Last seen", ago(group.last_seen)],
        ]),
        largeTrend(group.trend),
      ),
      shown && section(chosen ? "This event" : "Latest event", errorCard(shown)),
      shown && section("Events", list.element),
    ],
  };
}
