/**
 * The messages between the three layers of a preview:
 *
 *     embed element (app page)  <->  relay (preview site)  <->  runtime (opaque origin)
 *
 * Each inner layer opens a MessageChannel and hands one end to its parent in a `Hello`. The parent
 * takes it only from its own frame's window, and all else travels over that channel, so an app
 * cannot speak as the relay. The app can speak as the runtime, so the relay checks the shape, size
 * and rate of all that it hears, and the embed element shows it only as text.
 */

/** @typedef {{saferoom: "hello"}} Hello */

/**
 * One line of the console. `source` is a path from the rev's root, and a stack in `text` names
 * files in the same way, as `path:line:column`.
 * @typedef {object} Entry
 * @property {"log" | "info" | "debug" | "warn" | "error"} level
 * @property {string} text
 * @property {string} [source]
 * @property {number} [line]
 * @property {number} [column]
 * @property {number} [count] how many times in a row; 1 if absent
 */

/**
 * Where the person is in the app. The embed element keeps the latest, and gives it to the next
 * rev's relay, which falls back to the entry page if `page` is gone.
 * @typedef {object} Place
 * @property {string} page the HTML file, from the rev's root
 * @property {string} route the path, query and hash that the app sees
 * @property {number} x
 * @property {number} y
 * @property {Pane} [pane] the element that was scrolled last
 */

/**
 * @typedef {object} Pane
 * @property {number[]} path the index of each element among its parent's, from the body down
 * @property {number} x
 * @property {number} y
 */

/**
 * A whole rev, already checked against its hashes.
 * @typedef {object} Rev
 * @property {string} entry
 * @property {Map<string, Uint8Array<ArrayBuffer>>} files by path from the rev's root
 */

/**
 * A relay opened with `#embed` after its URL loads nothing until `start`. Any other starts itself.
 * With `code`, it runs that as a module once the page has loaded. `ping` is answered by the runtime
 * while a page runs, and by the relay while one is still on its way or has no runtime. With `rev`,
 * pages are built from those files; a relay in the tab has no others.
 * @typedef {{type: "start", place?: Place, code?: string, rev?: Rev}
 *   | {type: "ping", id: number}} ToRelay
 */

/**
 * `loaded` follows the entries of the page's start-up, and comes again for each later page. `ran`
 * follows the entries of `code`, and `running` precedes them. `stopped` means that the page kept
 * navigating away. A `pong` is `waiting` if the relay gave it and not the runtime, and also
 * `overdue` if the page has been sent and says nothing, as in a process that another has hung.
 * @typedef {{type: "entries", entries: Entry[]}
 *   | {type: "loaded", ms: number}
 *   | {type: "place", place: Place}
 *   | {type: "pong", id: number, waiting?: true, overdue?: true}
 *   | {type: "running"}
 *   | {type: "ran", status: "ok" | "error"}
 *   | {type: "stopped"}} FromRelay
 */

/**
 * What a shell is sent, on a second port of its hello, and the port that it keeps for the runtime.
 * @typedef {object} BuildOrder
 * @property {string} builder code, with the runtime in it
 * @property {string} indexedDb code
 * @property {Rev["files"]} files
 * @property {string} root
 * @property {string} url the real URL that the page would have been loaded from
 * @property {MessagePort} port
 */

/**
 * @typedef {{type: "scroll", place: Place}
 *   | {type: "run", code: string}
 *   | {type: "ping", id: number}} ToRuntime
 */

/**
 * `size` is the room that the page needs, with the size of the frame when it was measured.
 * `leaving` means that the document is going, and `opening` that it goes to a file of the rev.
 * In the tab, a page cannot go anywhere itself, and asks with `visit`.
 * @typedef {{type: "entry", entry: Entry}
 *   | {type: "loaded"}
 *   | {type: "place", place: Place}
 *   | {type: "size", needed: Size, frame: Size}
 *   | {type: "opening", page: string}
 *   | {type: "visit", route: string}
 *   | {type: "leaving"}
 *   | {type: "pong", id: number}
 *   | {type: "ran", status: "ok" | "error"}} FromRuntime
 */

/** @typedef {{width: number, height: number}} Size */

/** After a page's URL, and before an encoded route that is not the page's own path. */
export const ROUTE_FRAGMENT = "#saferoom-route=";

export const MAX_TEXT_LENGTH = 1000;
export const MAX_ENTRIES_AT_ONCE = 200;

/** From a link's root. An encoded route may follow as its query. */
export const SHELL_PATH = ".saferoom/shell.html";

/** Stands for a link's root where there is no preview site. Nothing is ever fetched from it. */
export const IN_TAB_ROOT = "https://preview.invalid/c/in-tab/";
