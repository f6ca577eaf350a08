/** A folder of a project: what is in it, and adding to it. */
import { get, ifMissing, send, withQuery } from "./api.js";
import { ask } from "./dialog.js";
import { fill, h, icon } from "./dom.js";
import { ago, count, size } from "./format.js";
import { List } from "./list.js";
import { askToServe } from "./previews.js";
import { exampleBadge, pathCrumbs, projectTabs } from "./projects.js";
import { libraryUrl, navigate, remember } from "./router.js";
import { acceptDrops, chooseFiles, uploads } from "./upload.js";
import { button, field, heading, notice, toast } from "./widgets.js";

/** @typedef {import("./types.js").Entry} Entry */

/**
 * @param {string} project
 * @param {Entry} entry
 */
export function entryLink(project, { type, name, path }) {
  const href = libraryUrl(project, type === "folder" ? `${path}/` : path);
  return h("a", { href }, icon(type), h("span", {}, name));
}

/** @param {string} project */
function askToDeleteProject(project) {
  ask(
    {
      title: `Delete ${project}?`,
      text: "Its files and all their versions are erased, and its links end. There is no undo.",
      fields: field("Type the project's name", {
        name: "name",
        required: true,
        autocomplete: "off",
      }),
      verb: "Delete project",
      destroys: true,
    },
    async ({ name }) => {
      if (name.trim() !== project) throw new Error(`That is not "${project}".`);
      await send("DELETE", `/projects/${project}`);
      toast(`Deleted ${project}.`);
      navigate("/");
    },
  );
}

/**
 * @param {string} project
 * @param {string} dir
 */
function askToDeleteFolder(project, dir) {
  const text = "All the files in it are erased, with their versions. There is no undo.";
  ask({ title: `Delete ${dir}?`, text, verb: "Delete folder", destroys: true }, async () => {
    const { deleted } = await send("POST", `/projects/${project}/batch`, {
      dir,
      files: [],
      prune: true,
    });
    toast(`Deleted ${count(deleted.length, "file")}.`);
    navigate(libraryUrl(project, dir.replace(/[^/]+\/$/, "")));
  });
}

/**
 * @param {string} project
 * @param {string} dir
 * @param {HTMLInputElement} search
 * @param {AbortSignal} signal
 * @returns {List<Entry>}
 */
function entryList(project, dir, search, signal) {
  return new List({
    member: "entries",
    fetch: (cursor) =>
      get(`/projects/${project}/folder`, { dir, q: search.value.trim(), cursor }, signal).catch(
        ifMissing({ entries: [] }),
      ),
    columns: [
      ["Name", "main", (entry) => entryLink(project, entry)],
      ["Size", "figure", (entry) => (entry.files ? count(entry.files, "file") : size(entry.size))],
      ["Changed", "when wide", (entry) => ago(entry.written_at)],
    ],
    empty: () =>
      search.value.trim()
        ? notice(
            "file",
            "No file has that in its name",
            "Try fewer letters, or a folder higher up.",
          )
        : notice(
            "upload",
            "Nothing here yet",
            "Drop files or a folder here, or press Upload files.",
          ),
  });
}

/** @param {import("./types.js").Visit} visit */
export async function folderPage({ params: { project, dir }, query, signal }) {
  const title = dir.split("/").at(-2) ?? project;
  const usage = h("span");
  const search = h("input", {
    type: "search",
    value: query.get("q"),
    placeholder: "Find a file",
    "aria-label": "Find a file",
    oninput() {
      remember(withQuery(location.pathname, { q: search.value }));
      list.loadSoon();
    },
  });
  const list = entryList(project, dir, search, signal);
  const remove = () => (dir ? askToDeleteFolder(project, dir) : askToDeleteProject(project));
  const toolbar = h(
    "div",
    { class: "toolbar" },
    search,
    button("Serve", () => askToServe(project, dir), { icon: "play" }),
    button(dir ? "Delete folder" : "Delete project", remove, { icon: "trash" }),
  );

  async function showUsage() {
    const found = await get(`/projects/${project}`, {}, signal).catch(ifMissing(null));
    toolbar.hidden = !found;
    fill(usage, found ? `${count(found.files, "file")} · ${size(found.bytes)}` : "No files yet");
  }

  const load = () => Promise.all([list.load(), showUsage()]);
  await load();
  uploads.addEventListener("done", () => load().catch(() => {}), { signal });
  acceptDrops(project, dir, list.element, signal);
  return {
    title,
    content: [
      heading({
        above: pathCrumbs(project, dir),
        title: [title, !dir && exampleBadge(project)],
        below: !dir && usage,
        actions: [
          button("Upload folder", () => chooseFiles(project, dir, true)),
          button("Upload files", () => chooseFiles(project, dir, false), {
            kind: "primary",
            icon: "upload",
          }),
        ],
      }),
      projectTabs(project, "Files"),
      toolbar,
      list.element,
    ],
  };
}
