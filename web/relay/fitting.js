/**
 * Scales the app's frame down until the page fits. The frame grows by as much as it is scaled, so
 * it still covers the pane, and the browser maps all input.
 */

/** @typedef {import("../protocol.js").Size} Size */

// Default margins around something as large as the viewport overflow by about this much.
const TOLERANCE = 20;
const SMALLEST_SCALE = 0.15;

export class Fitting {
  #frame;
  #scale = 1;
  #overflow = Infinity;
  #gaveUp = false;

  /** @param {HTMLIFrameElement} frame */
  constructor(frame) {
    this.#frame = frame;
  }

  reset() {
    this.#gaveUp = false;
    this.#overflow = Infinity;
    this.#apply(1);
  }

  /**
   * @param {Size} needed
   * @param {Size} measuredIn
   */
  fit(needed, measuredIn) {
    const { offsetWidth: width, offsetHeight: height } = this.#frame;
    const isStale = Math.abs(measuredIn.width - width) + Math.abs(measuredIn.height - height) > 4;
    if (this.#gaveUp || isStale || !width || !height) return;
    const overflow = Math.max(needed.width - width, needed.height - height);
    const scale = this.#scale / Math.max(needed.width / width, needed.height / height);
    if (overflow <= TOLERANCE) {
      this.#overflow = Infinity;
    } else if (overflow > this.#overflow * 0.9 || scale < SMALLEST_SCALE) {
      // The page grows with its frame, or is a strip that is meant to be scrolled.
      this.#gaveUp = true;
      this.#apply(1);
    } else {
      this.#overflow = overflow;
      this.#apply(scale);
    }
  }

  /** @param {number} scale */
  #apply(scale) {
    const { style } = this.#frame;
    this.#scale = scale;
    style.width = style.height = scale === 1 ? "" : `${100 / scale}%`;
    style.transform = scale === 1 ? "" : `scale(${scale})`;
  }
}
