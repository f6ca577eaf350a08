/**
 * Keeps a flood of console lines cheap. Past an allowance, lines are neither formatted nor sent,
 * except for the last few, which often say how it all ended.
 */
import { allowance } from "../allowance.js";
import { nextTask } from "../next-task.js";
import { report } from "./channel.js";
import { cleanStack } from "./resolver.js";

/** @typedef {import("../protocol.js").Entry} Entry */

/**
 * A line whose text and position are worked out only if it is sent.
 * @typedef {object} Line
 * @property {Entry["level"]} level
 * @property {unknown[]} values
 * @property {(values: unknown[]) => string} toText
 * @property {() => import("./stack.js").Position | undefined} [find] asked at once, or not at all
 */

const TAIL_LENGTH = 50;
const HOLD_MS = 250;
const later = setTimeout.bind(window);

/**
 * @param {Line} line
 * @returns {Entry}
 */
function toEntry({ level, values, toText }) {
  try {
    return { level, text: cleanStack(toText(values)) };
  } catch {
    return { level, text: "[unreadable]" };
  }
}

/**
 * @param {Line} first
 * @param {Line} second
 */
function isRepeat(first, { level, values }) {
  if (first.level !== level || first.values.length !== values.length) return false;
  return values.every((value, index) => value === first.values[index] && Object(value) !== value);
}

/**
 * In Firefox the relay gets all the lines of one task at once, however long that task took. So no
 * task may have more than the burst, or the relay would drop lines without knowing which matter.
 * @param {number} burst
 * @param {number} perSecond
 */
function allowanceInTurns(burst, perSecond) {
  const mayPass = allowance(burst, perSecond);
  let inThisTask = 0;
  return () => {
    if (!inThisTask++) nextTask().then(() => (inThisTask = 0));
    return inThisTask <= burst && mayPass();
  };
}

/**
 * @param {number} burst
 * @param {number} perSecond
 */
function openLane(burst, perSecond) {
  const mayPass = allowanceInTurns(burst, perSecond);
  /** @type {{line: Line, entry: Entry} | undefined} */
  let last;
  /** @type {Line[]} */
  const tail = [];
  let dropped = 0;

  function flush() {
    const text = `${dropped} console lines were dropped: the page logs too fast.`;
    if (dropped) report({ level: "warn", text });
    dropped = 0;
    for (const line of tail.splice(0)) report(toEntry(line));
  }

  /**
   * @param {Line} line
   * @returns {boolean} false in a flood
   */
  function add(line) {
    if (!tail.length && mayPass()) {
      last = { line, entry: { ...toEntry(line), ...line.find?.() } };
      report(last.entry);
      return true;
    }
    if (last && isRepeat(last.line, line)) {
      report(last.entry);
      return false;
    }
    last = undefined;
    if (!tail.length) later(flush, HOLD_MS);
    if (tail.push(line) > TAIL_LENGTH && tail.shift()) dropped++;
    return false;
  }

  return { add, flush };
}

// Apart, so that no flood of other lines can crowd out an error. Both stay within the relay's rate.
const errors = openLane(500, 100);
const others = openLane(2000, 400);

/** @param {Line} line */
export const addLine = (line) => (line.level === "error" ? errors : others).add(line);

/** Sends the lines that a flood has held back. */
export function flushConsole() {
  others.flush();
  errors.flush();
}
