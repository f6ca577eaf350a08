/** The web pages: who is signed in, and which page the address stands for. */
import { get, Problem, send, session } from "./api.js";
import baseStyle from "./base.css";
import { fill, h, icon, reveal } from "./dom.js";
import { errorPage } from "./error.js";
import { errorsPage } from "./errors.js";
import { filePage } from "./file.js";
import { folderPage } from "./folder.js";
import { refreshTimes } from "./format.js";
import pagesStyle from "./pages.css";
import { previewsPage } from "./previews.js";
import { projectsPage } from "./projects.js";
import { address, refresh, remember, watchAddress } from "./router.js";
import { runPage } from "./run.js";
import { runsPage } from "./runs.js";
import { signInPage } from "./sign-in.js";
import { tray } from "./upload.js";
import { button, failure, heading, notice, toasts } from "./widgets.js";

/**
 * @typedef {import("./types.js").Key} Key
 * @typedef {import("./types.js").Page} Page
 * @typedef {(visit: import("./types.js").Visit) => Promise<Page>} PageMaker
 * @typedef {{name: string, url: string, roles: string[], pages: [RegExp, PageMaker][]}} Area
 */

/** @type {Area[]} */
const AREAS = [
  {
    name: "Library",
    url: "/",
    roles: ["admin", "agent"],
    pages: [
      [/^\/(library\/)?$/, projectsPage],
      [/^\/library\/(?<project>[\w.-]+)\/previews$/, previewsPage],
      [/^\/library\/(?<project>[\w.-]+)(\/|\/files\/(?<dir>.*\/)?)?$/, folderPage],
      [/^\/library\/(?<project>[\w.-]+)\/files\/(?<path>.+)$/, filePage],
    ],
  },
  {
    name: "Errors",
    url: "/errors",
    roles: ["admin", "operator"],
    pages: [
      [/^\/errors\/?$/, errorsPage],
      [/^\/errors\/(groups\/(?<group>\w+)|(?<error>\w+))$/, errorPage],
    ],
  },
  {
    name: "Diagnoses",
    url: "/diagnoses",
    roles: ["admin", "operator"],
    pages: [
      [/^\/diagnoses$/, runsPage],
      [/^\/diagnoses\/(?<id>\w+)$/, runPage],
    ],
  },
];

const bar = h("header", { class: "bar" });
const main = h("main");
let leaving = new AbortController();
/** @type {Key | null | undefined} null when signed out, and undefined until the server has said */
let key;

/** @param {Key | null} next */
function setKey(next) {
  key = next;
  refresh();
}

/** @param {Area} area */
const isOpen = (area) => area.roles.includes(key?.role ?? "");

/** @param {Area} area */
const pageIn = (area) => area.pages.find(([pattern]) => pattern.test(location.pathname));

function showBar() {
  const links = AREAS.filter(isOpen).map((area) =>
    h("a", { href: area.url, "aria-current": !!pageIn(area) && "page" }, area.name),
  );
  const signOut = () => send("DELETE", "/session").then(() => location.assign("/"));
  fill(
    bar,
    h("a", { class: "brand", href: "/", "aria-label": "Saferoom" }, icon("logo"), "Saferoom"),
    key && [
      h("nav", { "aria-label": "Main" }, links),
      h("span", { class: "who", title: key.name }, key.role),
      button("Sign out", signOut, { kind: "plain" }),
    ],
  );
}

/**
 * @param {string} title
 * @param {import("./dom.js").Child} explanation
 * @returns {Page}
 */
const deadEnd = (title, explanation) => ({
  title,
  content: [heading({ title }), h("div", { class: "card" }, explanation)],
});

/** @param {string} text */
const wayBack = (text) =>
  notice(
    "alert",
    "Nothing to show",
    text,
    h("a", { class: "button", href: "/" }, "Go to the start"),
  );

/** @param {unknown} error */
function signedOut(error) {
  if (error instanceof Problem && error.status === 401) return null;
  throw error;
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<Page>}
 */
async function makePage(signal) {
  if (key === undefined) key = await get("/session").catch(signedOut);
  if (location.pathname === "/login" && (location.hash || !key)) return signInPage(setKey, !!key);
  if (!key) return signInPage(setKey, false);
  if (["/", "/login"].includes(location.pathname)) remember(AREAS.filter(isOpen)[0].url);

  const area = AREAS.find(pageIn);
  const found = area && pageIn(area);
  if (!found) return deadEnd("Not found", wayBack("There is no page at this address."));
  if (!isOpen(area)) {
    return deadEnd("Not allowed", wayBack(`${area.name} is not open to the ${key.role} role.`));
  }
  const groups = Object.entries(found[0].exec(location.pathname)?.groups ?? {});
  const params = Object.fromEntries(groups.map(([k, v]) => [k, decodeURIComponent(v ?? "")]));
  return found[1]({ params, query: new URLSearchParams(location.search), signal });
}

/** @param {unknown} error */
function failedPage(error) {
  if (!(error instanceof Problem) || ![403, 404].includes(error.status)) {
    return deadEnd("Something went wrong", failure(error, refresh));
  }
  return deadEnd(error.status === 404 ? "Not found" : "Not allowed", wayBack(error.message));
}

/** The page before stays on show until this one is whole. */
async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const isFirst = !main.firstChild;
  main.ariaBusy = "true";
  const page = await makePage(signal).catch(failedPage);
  if (signal.aborted) return;
  document.querySelector("dialog")?.close();
  document.title = `${reveal(page.title)} · Saferoom`;
  showBar();
  fill(main, page.content);
  main.ariaBusy = null;
  scrollTo(0, 0);
  if (!isFirst) main.querySelector("h1")?.focus();
}

const sheet = new CSSStyleSheet();
sheet.replaceSync(baseStyle + pagesStyle);
document.adoptedStyleSheets = [sheet];
document.body.append(bar, main, tray, toasts);
address.addEventListener("change", show);
session.addEventListener("signed-out", () => key && setKey(null));
addEventListener("pagehide", () => leaving.abort());
// A file that is dropped beside its target would otherwise replace the page.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => event.dataTransfer?.files.length && event.preventDefault());
setInterval(refreshTimes, 1000);
watchAddress();
show();
