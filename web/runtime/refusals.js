/** Says what to do instead of the things that a sandbox refuses, most of them without a word. */
import { afterDispatch } from "./after-dispatch.js";
import { explain } from "./explain.js";
import { clip, inspect } from "./inspect.js";
import { wrapMethod } from "./patch.js";
import { callerPosition } from "./stack.js";

const globals = /** @type {any} */ (window);

const THIS_FRAME = /^_(self|parent|top)$/i;

const CLIPBOARD =
  "Show the text in a field that the person can copy from and paste into. In a click handler, " +
  'field.select() and document.execCommand("copy") copy it.';
const IN_PAGE = "Show it in the page instead.";
const SAMPLE = "Catch the error and use sample data.";
const KEEP_WORKING = "Make the app work without it.";

/**
 * Methods whose promises fail in a sandbox: their owner, their names, what they are, the remedy.
 * @type {[string, string, string, string][]}
 */
const REJECTING = [
  ["Clipboard", "read readText write writeText", "The clipboard", CLIPBOARD],
  ["MediaDevices", "getUserMedia", "Capture by camera or microphone", SAMPLE],
  ["MediaDevices", "getDisplayMedia", "Screen capture", SAMPLE],
  ["Element", "requestFullscreen", "Full screen", "Fill the page with CSS instead."],
  ["Element", "requestPointerLock", "Pointer lock", "Steer by dragging or with keys instead."],
  ["Navigator", "share", "Sharing", IN_PAGE],
  ["Window", "showOpenFilePicker showDirectoryPicker", "The file picker", "Use <input type=file>."],
  ["Window", "showSaveFilePicker", "Saving a file", IN_PAGE],
  ["LockManager", "request", "A Web Lock", KEEP_WORKING],
  ["StorageManager", "getDirectory", "The private file system", "Use IndexedDB instead."],
];

/** @type {(what: string, remedy: string, position?: import("./stack.js").Position) => void} */
const refuse = (what, remedy, position) =>
  explain(`${what} is not available in a preview. ${remedy}`, { position });

/**
 * Logs a refusal, and gives the error to throw for it.
 * @param {string} what
 */
function refusal(what) {
  refuse(what, KEEP_WORKING);
  return new DOMException(`${what} is not available in a preview.`, "SecurityError");
}

function watchRejections() {
  for (const [type, names, what, remedy] of REJECTING) {
    for (const name of names.split(" ")) {
      wrapMethod(type === "Window" ? window : globals[type]?.prototype, name, (native, values) => {
        const position = callerPosition();
        return native(...values)?.catch((/** @type {Error} */ error) => {
          refuse(what, remedy, position);
          throw error;
        });
      });
    }
  }
}

/** @type {(owner: unknown, names: string, what: string, remedy: string) => void} */
function watchCalls(owner, names, what, remedy) {
  for (const name of names.split(" ")) {
    wrapMethod(owner, name, (native, values) => {
      refuse(what, remedy);
      return native(...values);
    });
  }
}

/** In Chromium even reading these throws, which ends the script that only meant to try them. */
function replaceOfflineSupport() {
  /** @param {string} what */
  const failing = (what) => async () => {
    throw refusal(what);
  };
  const [nothing, none, no] = [async () => {}, async () => [], async () => false];
  const open = failing("The Cache API");
  const serviceWorker = Object.assign(new EventTarget(), {
    controller: null,
    ready: new Promise(() => {}),
    register: failing("A service worker"),
    getRegistration: nothing,
    getRegistrations: none,
  });
  const caches = { open, match: nothing, keys: none, has: no, delete: no };
  Object.defineProperty(navigator, "serviceWorker", { value: serviceWorker, configurable: true });
  Object.defineProperty(window, "caches", { value: caches, configurable: true, writable: true });
}

/** Where no header blocks WebRTC, this stops all but an app that sets out to get round it. */
function replacePeerConnections() {
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) {
    globals[name] &&= class extends EventTarget {
      constructor() {
        super();
        throw refusal("WebRTC");
      }
    };
  }
}

/** @param {unknown} url */
function refusePopup(url) {
  const target = url ? ` for ${clip(inspect(String(url)), 200)}` : "";
  refuse(`A new window or tab${target}`, "Show the content in this page, or the address as text.");
}

/**
 * Says whether the link is one that a sandbox refuses. It must then not be followed, because a
 * browser may take a download for a navigation.
 * @param {HTMLAnchorElement | undefined} link
 */
function refuseLink(link) {
  if (!link?.hasAttribute("href")) return false;
  if (link.hasAttribute("download")) {
    const name = link.download && ` of ${clip(link.download, 200)}`;
    refuse(`The download${name}`, "Show the content in the page, as in a <textarea> or <img>.");
    return true;
  }
  if (THIS_FRAME.test(link.target || "_self")) return false;
  refusePopup(link.href);
  return true;
}

/** @param {Event} event */
const linkOf = (event) => event.composedPath().find((node) => node instanceof HTMLAnchorElement);

function watchLinks() {
  afterDispatch("click", (event) => {
    if (refuseLink(linkOf(event))) event.preventDefault();
  });
  // Firefox would open the tab. An app can get round this, so it guards only against accidents.
  afterDispatch("auxclick", (event) => {
    const href = event.button === 1 && linkOf(event)?.href;
    if (!href) return;
    event.preventDefault();
    refusePopup(href);
  });
  // An export button makes a link and clicks it, often outside the document, where no listener of
  // ours hears it, or with an event that cannot be cancelled.
  wrapMethod(HTMLAnchorElement.prototype, "click", (native, _, link) => {
    if (link.isConnected || !refuseLink(link)) native();
  });
  wrapMethod(HTMLAnchorElement.prototype, "dispatchEvent", (native, [event], link) => {
    const isOutOfReach = event?.type === "click" && !(link.isConnected && event.cancelable);
    return (isOutOfReach && refuseLink(link)) || native(event);
  });
}

export function watchRefusals() {
  watchRejections();
  watchLinks();
  replaceOfflineSupport();
  replacePeerConnections();
  watchCalls(window, "print", "Printing", IN_PAGE);
  watchCalls(globals.Notification, "requestPermission", "A notification", IN_PAGE);
  watchCalls(navigator.geolocation, "getCurrentPosition watchPosition", "The location", SAMPLE);
  wrapMethod(window, "open", (native, [url, target, ...rest]) => {
    if (THIS_FRAME.test(target)) return native(url, "_self", ...rest);
    refusePopup(url);
    return null;
  });
  wrapMethod(Document.prototype, "execCommand", (native, values) => {
    const worked = native(...values);
    if (!worked && /^(copy|cut|paste)$/i.test(values[0])) refuse("The clipboard", CLIPBOARD);
    return worked;
  });
}
