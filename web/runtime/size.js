/** Tells the relay when the page needs more room than its frame has. */
import { send } from "./channel.js";

const SETTLE_MS = 50;
// How far below the body a fixed-size stage is looked for, and among how many siblings.
const STAGE_DEPTH = 3;
const STAGE_SIBLINGS = 20;

/**
 * The boxes in the normal flow near the top of the tree. Drawers and other positioned things are
 * often off screen on purpose.
 * @param {Element} parent
 * @returns {DOMRect[]}
 */
function boxesIn(parent, depth = STAGE_DEPTH) {
  if (!depth || parent.childElementCount > STAGE_SIBLINGS) return [];
  return [...parent.children].flatMap((child) => {
    const { position, overflow } = getComputedStyle(child);
    const isPositioned = /absolute|fixed/.test(position);
    if (isPositioned && !(child instanceof HTMLCanvasElement)) return [];
    const inner = overflow === "visible" ? boxesIn(child, depth - 1) : [];
    return [child.getBoundingClientRect(), ...inner];
  });
}

function measure() {
  const { documentElement: html, body } = document;
  const scroller = document.scrollingElement ?? html;
  const [styleOfHtml, styleOfBody] = [html, body].map((element) => getComputedStyle(element));
  const { overflowX, overflowY } = styleOfHtml.overflow === "visible" ? styleOfBody : styleOfHtml;
  const [clipsX, clipsY] = [overflowX, overflowY].map((value) => /hidden|clip/.test(value));
  const boxes = boxesIn(body);
  // Centring pushes a large box over the top and left edges, where no scrolling reaches.
  const above = Math.max(0, ...boxes.map((box) => -box.top - scrollY));
  const beside = Math.max(0, ...boxes.map((box) => -box.left - scrollX));
  const widest = Math.max(0, ...boxes.map((box) => box.width));
  const tallest = Math.max(0, ...boxes.map((box) => box.height));

  const { scrollWidth, scrollHeight } = scroller;
  const isMostlyCanvas = [...document.querySelectorAll("canvas")].some(
    (canvas) => canvas.offsetHeight > scrollHeight * 0.6,
  );
  const isStage = clipsY ? tallest > innerHeight : isMostlyCanvas;
  const isWide = clipsX ? clipsY && widest > innerWidth : true;
  return {
    width: isWide ? Math.max(scrollWidth + (widest > innerWidth ? beside : 0), widest) : 0,
    height: isStage ? Math.max(scrollHeight + above, tallest) : 0,
  };
}

function sendSize() {
  if (!document.body) return;
  send({ type: "size", needed: measure(), frame: { width: innerWidth, height: innerHeight } });
}

export function watchSize() {
  let timer = 0;
  const changed = () => {
    timer ||= setTimeout(() => {
      timer = 0;
      sendSize();
    }, SETTLE_MS);
  };
  const sizes = new ResizeObserver(changed);
  const watchChildren = () => {
    sizes.disconnect();
    const children = [...document.body.children].slice(0, STAGE_SIBLINGS);
    const canvases = [...document.querySelectorAll("canvas")].slice(0, STAGE_SIBLINGS);
    for (const element of [document.body, ...children, ...canvases]) sizes.observe(element);
  };
  addEventListener("resize", changed);
  sendSize();
  if (!document.body) return;
  new MutationObserver(watchChildren).observe(document.body, { childList: true });
  watchChildren();
}
