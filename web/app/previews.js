/** A project's live previews, in the same element that any other app would embed. */
import { get, ifMissing, send } from "./api.js";
import { ask } from "./dialog.js";
import { fill, h, icon } from "./dom.js";
import { ago, count } from "./format.js";
import { List } from "./list.js";
import { exampleBadge, pathCrumbs, projectTabs } from "./projects.js";
import { libraryUrl, navigate, previewsUrl, refresh } from "./router.js";
import { button, field, heading, notice, section, segments, toast } from "./widgets.js";

// A link that is shared from the element ends with the token, so that must last as long.
const TOKEN_SECONDS = 86_400;
const TOKEN_RETRY_MS = 5000;
const FOLLOW_MS = 3000;

/**
 * @typedef {{port: number, dir: string, rev: number}} Port
 * @typedef {{id: string, url: string, path: string, port?: number, rev?: number, version?: number,
 *   created_at: string, expires_at: string}} Link
 */

/**
 * @param {string} project
 * @param {string} dir
 * @param {string} [entry]
 */
export async function askToServe(project, dir, entry = "") {
  const { ports } = await get(`/projects/${project}/ports`).catch(ifMissing({ ports: [] }));
  const taken = ports.map((/** @type {Port} */ { port }) => port);
  let free = 5173;
  while (taken.includes(free)) free++;
  ask(
    {
      title: "Serve a folder",
      text: "Its pages run in the sandbox, with its other files, and reload as those change.",
      fields: [
        field("Folder", { name: "dir", value: dir, placeholder: "The project's root" }),
        field("First page", { name: "entry", value: entry, placeholder: "index.html" }),
        field("Port", {
          name: "port",
          type: "number",
          value: free,
          min: 1,
          max: 65535,
          required: true,
        }),
      ],
      verb: "Serve and run",
    },
    async (values) => {
      const order = { dir: values.dir, entry: values.entry || null, wait_ms: 0 };
      await send("PUT", `/projects/${project}/ports/${values.port}`, order);
      navigate(previewsUrl(project));
    },
  );
}

/**
 * @param {string} project
 * @param {AbortSignal} signal
 */
async function livePreview(project, signal) {
  const preview = document.createElement("saferoom-preview");
  const route = `/projects/${project}/viewer-tokens`;

  async function giveToken() {
    const { token } = await send("POST", route, { role: "host", ttl: TOKEN_SECONDS });
    preview.setAttribute("token", token);
  }

  function renewToken() {
    if (!signal.aborted) giveToken().catch(() => setTimeout(renewToken, TOKEN_RETRY_MS));
  }

  preview.setAttribute("project", project);
  // The pages' policy lets nothing run in their own tab.
  preview.setAttribute("no-fallback", "");
  preview.addEventListener("saferoom-token-expiring", renewToken);
  await giveToken();
  return preview;
}

/**
 * @param {string} project
 * @param {Port} served
 * @param {AbortSignal} signal
 */
async function portFiles(project, { port, dir }, signal) {
  const route = `/projects/${project}/ports/${port}`;
  const { files } = await get(`${route}/manifest`, {}, signal);
  const stop = () => send("DELETE", route).then(refresh);
  const items = files.map((/** @type {{path: string}} */ { path }) => {
    const href = libraryUrl(project, dir ? `${dir}/${path}` : path);
    return h("li", {}, h("a", { href }, icon("file"), h("span", {}, path)));
  });
  return [
    h(
      "div",
      { class: "strip" },
      h(
        "p",
        {},
        h("strong", {}, `Port ${port}`),
        h("br"),
        `${dir}/ · ${count(files.length, "file")}`,
      ),
      button("Stop", stop, { name: `Stop port ${port}` }),
    ),
    h("ul", {}, items),
  ];
}

/**
 * @param {string} project
 * @param {AbortSignal} signal
 */
function linkList(project, signal) {
  const route = `/projects/${project}/links`;

  /** @param {Link} link */
  const target = ({ port, rev, path, version }) =>
    port ? `Port ${port}, rev ${rev}` : `${path}, version ${version}`;

  /** @param {Link} link */
  async function revoke(link) {
    await send("DELETE", `${route}/${link.id}`).catch(ifMissing(null));
    toast(`Revoked a link to ${target(link)}.`);
    await list.load();
  }

  /** @param {Link} link */
  async function copy(link) {
    await navigator.clipboard.writeText(link.url);
    toast("Copied. Anyone who has this link can run the page until it expires.");
  }

  /** @type {List<Link>} */
  const list = new List({
    member: "links",
    fetch: (cursor) => get(route, { cursor }, signal).catch(ifMissing({ links: [] })),
    columns: [
      ["Link to", "", target],
      ["Made", "when wide", (link) => ago(link.created_at)],
      ["Expires", "when wide", (link) => ago(link.expires_at)],
      [
        "Actions",
        "buttons",
        (link) => [
          button("Copy", () => copy(link), { name: `Copy the link to ${target(link)}` }),
          button("Revoke", () => revoke(link), { name: `Revoke the link to ${target(link)}` }),
        ],
      ],
    ],
    empty: () =>
      notice("shield", "No live links", "Each running preview has one, until it expires."),
  });
  list.follow(FOLLOW_MS, signal);
  return list;
}

/**
 * @param {string} project
 * @param {AbortSignal} signal
 * @param {() => void} onRev
 */
async function workbench(project, signal, onRev) {
  const preview = await livePreview(project, signal);
  const files = h("div", { class: "card files" });

  let shown = "";

  async function showFiles() {
    /** @type {{ports: Port[]}} */
    const { ports } = await get(`/projects/${project}/ports`, {}, signal);
    const revs = JSON.stringify(ports.map(({ port, dir, rev }) => [port, dir, rev]));
    // Each edit changes the element's state twice, besides its rev.
    if (revs === shown) return;
    shown = revs;
    const lists = await Promise.all(ports.map((port) => portFiles(project, port, signal))).catch(
      (error) => {
        shown = "";
        throw error;
      },
    );
    if (revs !== shown) return;
    fill(
      files,
      lists.length ? lists : notice("play", "Nothing is served", "Press Serve a folder."),
    );
  }

  await showFiles();
  new MutationObserver(() => {
    showFiles().catch(() => {});
    onRev();
  }).observe(preview, { attributeFilter: ["rev", "state"] });
  return h("div", { class: "workbench" }, files, h("div", { class: "device" }, preview));
}

/** @param {import("./types.js").Visit} visit */
export async function previewsPage({ params: { project }, signal }) {
  const links = linkList(project, signal);
  const [exists] = await Promise.all([
    get(`/projects/${project}`, {}, signal).catch(ifMissing(null)),
    links.load(),
  ]);
  const bench = exists
    ? await workbench(project, signal, () => links.load())
    : h("div", { class: "card" }, notice("play", "Nothing to run yet", "Upload some files first."));
  return {
    title: `Previews of ${project}`,
    content: [
      heading({
        above: pathCrumbs(project, ""),
        title: [project, exampleBadge(project)],
        below: "Served folders run here in the sandbox, and their console goes to the agent.",
        actions: [
          segments("Width", ["Desktop", "Phone"], (label) => (bench.dataset.width = label)),
          button("Serve a folder", () => askToServe(project, ""), { icon: "play" }),
        ],
      }),
      projectTabs(project, "Previews"),
      bench,
      section("Live links", links.element),
    ],
  };
}
