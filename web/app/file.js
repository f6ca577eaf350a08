/** One file: its inert view, its versions, and what can be done with it. */
import { apiUrl, fileRoute, get, request, send, withQuery } from "./api.js";
import { ask } from "./dialog.js";
import { fill, h, icon } from "./dom.js";
import { ago, moment, size } from "./format.js";
import { List } from "./list.js";
import { pathCrumbs } from "./projects.js";
import { libraryUrl, navigate } from "./router.js";
import { Runner } from "./runner.js";
import { badge, button, heading, notice, section, segments, select, toast } from "./widgets.js";

/** @typedef {import("./types.js").Version} Version */

/** @type {Record<string, string>} the views that have a source behind them */
const FORMS = { markdown: "Rendered", json: "Indented", table: "Table", svg: "Image" };

/**
 * @param {string} route
 * @param {AbortSignal} signal
 */
async function describeView(route, signal) {
  const { headers } = await request(route, { method: "HEAD", signal });
  return { kind: headers.get("Saferoom-View") ?? "", parts: Number(headers.get("Saferoom-Parts")) };
}

/** @param {string} why */
const noView = (why) => notice("download", "No view of this file", `${why} Download it instead.`);

/**
 * @param {string} kind
 * @param {string} src
 * @param {string} name
 */
function mediaView(kind, src, name) {
  const onerror = () => fill(stage, noView(`This browser cannot read it as ${kind}.`));
  const media =
    kind === "image"
      ? h("img", { src, alt: name, onerror })
      : h(kind === "audio" ? "audio" : "video", {
          src,
          controls: true,
          "aria-label": name,
          onerror,
        });
  /** @type {HTMLElement} */
  const stage = h("div", { class: "media" }, media);
  return stage;
}

/**
 * @param {string} route
 * @param {Version} file
 * @param {AbortSignal} signal
 */
async function inertView(route, { path, version }, signal) {
  const { kind, parts } = await describeView(withQuery(route, { version }), signal);
  const src = (query = {}) => apiUrl(withQuery(route, { version, ...query }));
  if (kind === "download") return noView("It is not UTF-8 text, a picture, sound or video.");
  if (!parts) return mediaView(kind, src(), path);

  const [pager, stage] = [h("div"), h("div", { class: "stage" })];
  /** A new frame each time, so that the Back button leaves the file. */
  const showPart = (as = "", part = "") =>
    fill(stage, h("iframe", { sandbox: "", src: src({ as, part }), title: `Contents of ${path}` }));

  function showForm(as = "", total = parts) {
    /** @type {[string, string][]} */
    const options = Array.from({ length: total }, (_, i) => [
      `${i + 1}`,
      `Part ${i + 1} of ${total}`,
    ]);
    const chooser = select({ "aria-label": "Part" }, options, "1");
    chooser.onchange = () => showPart(as, chooser.value);
    fill(pager, total > 1 && chooser);
    showPart(as);
  }

  /** @param {string} label */
  async function choose(label) {
    if (label !== "Source") return showForm();
    const source = await describeView(withQuery(route, { version, as: "source" }), signal);
    showForm("source", source.parts);
  }

  showForm();
  const forms = kind in FORMS && segments("View", [FORMS[kind], "Source"], choose);
  return [(forms || parts > 1) && h("div", { class: "strip" }, forms, pager), stage];
}

/**
 * @param {string} project
 * @param {string} path
 */
function askToDelete(project, path) {
  const text = "It is erased with all its versions, and its links end. There is no undo.";
  ask({ title: `Delete ${path}?`, text, verb: "Delete file", destroys: true }, async () => {
    await send("DELETE", fileRoute(project, "files", path));
    toast(`Deleted ${path}.`);
    navigate(libraryUrl(project, path.replace(/[^/]+$/, "")));
  });
}

/**
 * Reads as far back as it must.
 * @param {(cursor: string | null) => Promise<any>} fetch
 * @param {any} page
 * @param {number} wanted
 * @returns {Promise<Version | undefined>}
 */
async function findVersion(fetch, page, wanted) {
  const found = page.versions.find((/** @type {Version} */ { version }) => version === wanted);
  if (found || !page.next_cursor) return found;
  return findVersion(fetch, await fetch(page.next_cursor), wanted);
}

/**
 * @param {import("./types.js").Visit} visit
 * @returns {Promise<import("./types.js").Page>}
 */
export async function filePage({ params: { project, path }, query, signal }) {
  /** @param {string | null} cursor */
  const fetch = (cursor) => get(fileRoute(project, "versions", path), { cursor }, signal);
  const first = await fetch(null);
  const latest = first.versions[0].version;
  const file = await findVersion(fetch, first, Number(query.get("version")) || latest);
  if (!file) {
    toast("That version is no longer kept. This is the latest.");
    return filePage({ params: { project, path }, query: new URLSearchParams(), signal });
  }
  const { version } = file;
  /** @type {List<Version>} */
  const versions = new List({
    member: "versions",
    fetch: async (cursor) => (cursor ? fetch(cursor) : first),
    columns: [
      [
        "Version",
        "main",
        (each) =>
          h(
            "a",
            { href: withQuery(libraryUrl(project, path), { version: each.version }) },
            `Version ${each.version}`,
            each.version === version && badge("Shown", "accent"),
          ),
      ],
      ["Size", "figure", (each) => size(each.size)],
      ["Written", "date wide", (each) => moment(each.written_at)],
    ],
    empty: () => "",
  });
  await versions.load();
  const view = await inertView(fileRoute(project, "view", path), file, signal);
  const download = apiUrl(withQuery(fileRoute(project, "files", path), { version }));
  const title = path.replace(/.*\//, "");
  return {
    title,
    content: [
      heading({
        above: pathCrumbs(project, path),
        title: [title, version !== latest && badge("Old version", "caution")],
        below: [`${size(file.size)} · Version ${version} · `, ago(file.written_at)],
        actions: [
          h("a", { class: "button", href: download, download: "" }, icon("download"), "Download"),
          button("Delete", () => askToDelete(project, path), { icon: "trash" }),
        ],
      }),
      h(
        "div",
        { class: "card viewer" },
        /\.html?$/i.test(path) ? new Runner(project, file, view, signal).parts : view,
      ),
      first.versions.length > 1 && section("Versions", versions.element),
    ],
  };
}
