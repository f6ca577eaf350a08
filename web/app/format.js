/** Numbers, sizes and times, as people read them. */
import { h } from "./dom.js";

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat("en", { style: "short" });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const minutes = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

/** @param {number} value */
export const number = (value) => numbers.format(value);

/**
 * @param {number} value
 * @param {string} noun
 */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {string | number} time */
export const moment = (time) => moments.format(new Date(time));

/** @param {string | number} time */
export const minute = (time) => minutes.format(new Date(time));

/**
 * @param {string} from
 * @param {string} to
 */
export const period = (from, to) => minutes.formatRange(new Date(from), new Date(to));

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${number(bytes / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return ms ? `${ms} ms` : "<1 ms";
  return ms < 120_000 ? `${number(ms / 1000)} s` : `${number(ms / 60_000)} min`;
}

/**
 * @param {string} time
 * @param {boolean} exact whether the last minute is told in seconds, and so keeps changing
 */
function fromNow(time, exact) {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const isRecent = !exact && seconds > -60 && seconds < 5;
  const unit = !isRecent && UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return unit ? relative.format(Math.trunc(seconds / unit[1]), unit[0]) : "just now";
}

/** @param {string} time */
export const ago = (time, exact = false) =>
  h("time", { datetime: time, title: moment(time), class: exact && "exact" }, fromNow(time, exact));

/** Brings every `ago` on the page up to date. */
export function refreshTimes() {
  for (const time of document.querySelectorAll("time")) {
    const text = fromNow(time.dateTime, time.className === "exact");
    if (time.textContent !== text) time.textContent = text;
  }
}
