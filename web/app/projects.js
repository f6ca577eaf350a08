/** The library's front page, and what the pages of one project share. */
import { get } from "./api.js";
import { ask } from "./dialog.js";
import { h, icon } from "./dom.js";
import { ago, number, size } from "./format.js";
import { List } from "./list.js";
import { libraryUrl, navigate, previewsUrl } from "./router.js";
import { badge, button, crumbs, field, heading, notice, tabs } from "./widgets.js";

/** @typedef {{name: string, files: number, bytes: number, created_at: string}} Project */

/**
 * Whether `saferoom dev` made it.
 * @param {string} project
 */
const isExample = (project) => project === "example" && location.hostname === "localhost";

/** @param {string} project */
export const exampleBadge = (project) => isExample(project) && badge("Example", "accent");

/**
 * The way down to a file or a folder, without its own name.
 * @param {string} project
 * @param {string} path
 */
export function pathCrumbs(project, path) {
  const folders = path.replace(/\/$/, "").split("/").slice(0, -1);
  /** @type {[string, string][]} */
  const steps = folders.map((name, depth) => [
    name,
    libraryUrl(project, `${folders.slice(0, depth + 1).join("/")}/`),
  ]);
  if (path) steps.unshift([project, libraryUrl(project)]);
  return crumbs([["Library", "/"], ...steps]);
}

/**
 * @param {string} project
 * @param {"Files" | "Previews"} current
 */
export function projectTabs(project, current) {
  return tabs("Project", [
    ["Files", libraryUrl(project), current === "Files"],
    ["Previews", previewsUrl(project), current === "Previews"],
  ]);
}

function askForProject() {
  const name = { name: "name", required: true, pattern: "[a-z0-9][a-z0-9._\\-]{0,63}" };
  ask(
    {
      title: "New project",
      text: "Use lower-case letters, digits, dots and dashes. It is made with its first file.",
      fields: field("Name", { ...name, autocapitalize: "none" }),
      verb: "Continue",
    },
    (values) => navigate(libraryUrl(values.name)),
  );
}

function tour() {
  /** @type {[import("./dom.js").IconName, string, string, string][]} */
  const stops = [
    [
      "play",
      "Watch an app run",
      "A game in its sandbox, with its console.",
      previewsUrl("example"),
    ],
    [
      "shield",
      "Look before you run",
      "A page as source, until you press Run.",
      libraryUrl("example", "index.html"),
    ],
    ["pulse", "Diagnose an incident", "Sample errors from a made-up shop.", "/errors"],
  ];
  const cards = stops.map(([picture, title, text, href]) =>
    h("a", { class: "card", href }, icon(picture), h("strong", {}, title), h("span", {}, text)),
  );
  return h("nav", { class: "tour", "aria-label": "Examples" }, cards);
}

/** @param {import("./types.js").Visit} visit */
export async function projectsPage({ signal }) {
  let examples = 0;
  /** @type {List<Project>} */
  const list = new List({
    member: "projects",
    fetch: (cursor) => get("/projects", { cursor }, signal),
    columns: [
      [
        "Project",
        "main",
        ({ name }) => {
          examples += Number(isExample(name));
          return h("a", { href: libraryUrl(name) }, icon("folder"), name, exampleBadge(name));
        },
      ],
      ["Files", "figure wide", ({ files }) => number(files)],
      ["Size", "figure", ({ bytes }) => size(bytes)],
      ["Created", "when wide", ({ created_at }) => ago(created_at)],
    ],
    empty: () =>
      notice(
        "folder",
        "No projects yet",
        "Start one with New project, or let an agent write a file.",
      ),
  });
  await list.load();
  return {
    title: "Library",
    content: [
      heading({
        title: "Library",
        below: "What your agents wrote. Nothing here runs until you ask.",
        actions: button("New project", askForProject, { kind: "primary", icon: "plus" }),
      }),
      examples > 0 && tour(),
      list.element,
    ],
  };
}
