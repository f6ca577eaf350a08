/** Tells the relay where the person is, and scrolls a new document back to there. */
import { send } from "./channel.js";
import { currentUrl, origin, page } from "./resolver.js";

/** @typedef {import("../protocol.js").Place} Place */

const SCROLL_REPORT_MS = 50;
// Content that comes from a fetch may take this long to make the page tall enough.
const RESTORE_FOR_MS = 3000;

/** @type {Element | undefined} */
let pane;
/** @type {Place | undefined} */
let wanted;

/**
 * @param {Element} element
 * @returns {number[]}
 */
function pathTo(element) {
  const parent = element.parentElement;
  if (!parent || element === document.body) return [];
  return [...pathTo(parent), [...parent.children].indexOf(element)];
}

export function sendPlace() {
  const route = currentUrl().slice(origin.length);
  const scroll = wanted ?? {
    x: scrollX,
    y: scrollY,
    ...(pane?.isConnected && {
      pane: { path: pathTo(pane), x: pane.scrollLeft, y: pane.scrollTop },
    }),
  };
  send({ type: "place", place: { ...scroll, page, route } });
}

/**
 * @param {Element | null | undefined} element
 * @param {{x: number, y: number}} to
 */
function scrolled(element, { x, y }) {
  element?.scrollTo({ left: x, top: y, behavior: "instant" });
  return element && Math.abs(element.scrollLeft - x) < 1 && Math.abs(element.scrollTop - y) < 1;
}

/** Goes as far towards the wanted place as the content allows so far. */
export function restoreScroll() {
  if (!wanted) return;
  /** @type {Element | undefined} */
  let element = document.body;
  for (const index of wanted.pane?.path ?? []) element = element?.children[index];
  const paneArrived = !wanted.pane || scrolled(element, wanted.pane);
  if (wanted.pane) pane = element;
  const pageArrived = scrolled(document.scrollingElement, wanted);
  if (pageArrived && paneArrived && document.readyState === "complete") wanted = undefined;
}

/** @param {Place} place */
export function scrollBackTo(place) {
  if (!place.x && !place.y && !place.pane) return;
  wanted = place;
  restoreScroll();
  sendPlace();
  let tries = RESTORE_FOR_MS / SCROLL_REPORT_MS;
  const timer = setInterval(() => {
    if (document.readyState === "complete" && --tries < 0) wanted = undefined;
    restoreScroll();
    if (!wanted) clearInterval(timer);
  }, SCROLL_REPORT_MS);
}

export function watchPlace() {
  let timer = 0;
  /** @param {Event} event */
  const onScroll = ({ target }) => {
    if (target instanceof Element) pane = target;
    timer ||= setTimeout(() => {
      timer = 0;
      sendPlace();
    }, SCROLL_REPORT_MS);
  };
  addEventListener("scroll", onScroll, { capture: true, passive: true });
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => (wanted = undefined), { capture: true, passive: true });
  }
  sendPlace();
}
