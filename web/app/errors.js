/** The groups of errors, with their filters. */
import { get, withQuery } from "./api.js";
import { askToDiagnoseWindow } from "./diagnose.js";
import { h } from "./dom.js";
import { ago, number } from "./format.js";
import { List } from "./list.js";
import { remember } from "./router.js";
import { smallTrend } from "./trend.js";
import { badge, button, heading, notice, select } from "./widgets.js";

const HOUR_MS = 3_600_000;
const PAGE = 50;

/** @type {Record<string, [value: string, label: string][]>} the first of each is the default */
const CHOICES = {
  hours: [
    ["24", "Last 24 hours"],
    ["1", "Last hour"],
    ["6", "Last 6 hours"],
    ["168", "Last 7 days"],
    ["720", "Last 30 days"],
    ["all", "All time"],
  ],
  level: [
    ["fatal,error,warning", "Warnings and up"],
    ["fatal,error", "Errors and up"],
    ["fatal", "Fatal only"],
    ["fatal,error,warning,info,debug", "All levels"],
  ],
  sort: [
    ["count", "Most frequent"],
    ["last_seen", "Most recent"],
  ],
};

/** @type {Record<string, string>} */
const TONES = { fatal: "bad", error: "bad", warning: "caution" };

/** @param {string} level */
export const levelBadge = (level) => badge(level, TONES[level]);

/**
 * A title has <*> where its errors differ.
 * @param {string} title
 */
export const groupTitle = (title) =>
  title.split("<*>").map((part, i) => [i > 0 && h("span", { class: "varies" }, "…"), part]);

/**
 * The API's `from` for a choice of hours.
 * @param {string | null} hours
 */
export function startOfLast(hours) {
  const length = Number(hours ?? CHOICES.hours[0][0]) * HOUR_MS;
  return length > 0 ? new Date(Math.max(1, Date.now() - length)).toISOString() : null;
}

/** @param {string | null} hours */
export const nameOfLast = (hours) =>
  CHOICES.hours.find(([value]) => value === (hours ?? CHOICES.hours[0][0]))?.[1] ??
  "In this period";

/** @param {URLSearchParams} query */
function filterForm(query) {
  /** @type {(name: string, label: string, type?: string) => HTMLElement} */
  const text = (name, label, type) =>
    h("input", { name, type, value: query.get(name), placeholder: label, "aria-label": label });
  /** @type {(name: string, label: string) => HTMLElement} */
  const choice = (name, label) =>
    select({ name, "aria-label": label }, CHOICES[name], query.get(name) ?? "");
  return h(
    "form",
    { class: "toolbar filters", role: "search", onsubmit: (event) => event.preventDefault() },
    text("q", "Search for words", "search"),
    text("source", "Source"),
    text("environment", "Environment"),
    choice("level", "Level"),
    choice("hours", "Period"),
    choice("sort", "Order"),
  );
}

/**
 * The filters that are not at their defaults.
 * @param {HTMLFormElement} form
 */
function changedFilters(form) {
  const all = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(all.filter(([name, value]) => value !== (CHOICES[name]?.[0][0] ?? "")));
}

function noErrorsYet() {
  const line =
    'curl -H "Authorization: Bearer $INGEST_KEY" \\\n' +
    `  -d '{"message": "It works"}' ${location.origin}/api/v1/errors`;
  return notice(
    "pulse",
    "No errors yet",
    h(
      "p",
      {},
      h("code", {}, "saferoom key create --role ingest"),
      " gives a key, and a Sentry DSN.",
    ),
    h("pre", {}, line),
  );
}

function noMatch() {
  const all = withQuery("/errors", { hours: "all", level: CHOICES.level.at(-1)?.[0] });
  const advice = "Search takes whole words, and a source or an environment its whole name.";
  return notice(
    "pulse",
    "Nothing matches",
    advice,
    h("a", { class: "button", href: all }, "Show all"),
  );
}

/** @param {import("./types.js").Visit} visit */
export async function errorsPage({ query, signal }) {
  const form = filterForm(query);
  let hasErrors = true;
  /** @type {import("./api.js").Query} what the first page was asked with */
  let asked = {};

  /** @param {string | null} cursor */
  async function fetch(cursor) {
    const { hours = null, ...filters } = changedFilters(form);
    if (!cursor) asked = { level: CHOICES.level[0][0], ...filters, from: startOfLast(hours) };
    const page = await get("/error-groups", { ...asked, limit: PAGE, cursor }, signal);
    hasErrors = page.groups.length > 0 || (await get("/errors", { limit: 1 })).errors.length > 0;
    return page;
  }

  /** @param {import("./types.js").Group} group */
  function describe({ id, title, level, source }) {
    const href = withQuery(`/errors/groups/${id}`, { hours: changedFilters(form).hours });
    return [
      h("a", { href }, h("span", { class: "clamp" }, groupTitle(title))),
      h("p", { class: "about" }, levelBadge(level), source),
    ];
  }

  /** @type {List<import("./types.js").Group>} */
  const list = new List({
    member: "groups",
    fetch,
    columns: [
      ["Group", "main", describe],
      ["Trend", "spark wide", (group) => smallTrend(group.trend)],
      ["Events", "figure strong", (group) => number(group.count)],
      ["Last seen", "when wide", (group) => ago(group.last_seen)],
    ],
    empty: () => (hasErrors ? noMatch() : noErrorsYet()),
  });
  form.oninput = () => {
    remember(withQuery("/errors", changedFilters(form)));
    list.loadSoon();
  };
  await list.load();
  const diagnose = () => askToDiagnoseWindow((Number(changedFilters(form).hours) || 1) * HOUR_MS);
  return {
    title: "Errors",
    content: [
      heading({
        title: "Errors",
        below: "Grouped by what went wrong. Secrets are removed as they arrive.",
        actions: button("Diagnose a window", diagnose, { kind: "primary", icon: "pulse" }),
      }),
      form,
      list.element,
    ],
  };
}
