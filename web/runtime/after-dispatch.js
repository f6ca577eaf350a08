import { nextTask } from "../next-task.js";
import { wrapMethod, wrapSetter } from "./patch.js";

const listen = addEventListener.bind(window);

/**
 * Calls `handler` where a browser's default action would come: after the app's listeners, even if
 * one stops the event's propagation, and only if none prevented it.
 * @template {keyof WindowEventMap} Type
 * @param {Type} type
 * @param {(event: WindowEventMap[Type]) => void} handler
 */
export function afterDispatch(type, handler) {
  /** @type {Set<Event>} */
  const pending = new Set();
  /** @param {any} event */
  const finish = (event) => pending.delete(event) && !event.defaultPrevented && handler(event);
  /** @param {Event} event */
  const atEnd = (event) => {
    const last = event.bubbles ? window : event.target;
    if (event.cancelBubble || event.currentTarget === last) finish(event);
  };
  /** @param {EventTarget} target */
  const listenLast = (target) => {
    target.removeEventListener(type, atEnd);
    EventTarget.prototype.addEventListener.call(target, type, atEnd);
  };

  /** @param {Event} event */
  function atStart(event) {
    const path = event.composedPath().slice(0, -1);
    pending.add(event);
    path.forEach(listenLast);
    // This also catches an event that was stopped where no listener of ours could follow.
    nextTask().then(() => {
      path.forEach((target) => target.removeEventListener(type, atEnd));
      finish(event);
    });
  }

  listen(type, atStart, true);
  // In Chromium, a listener added to the window does not hear an event that is already there.
  listenLast(window);
  wrapMethod(window, "addEventListener", (native, args) => {
    native(...args);
    if (args[0] === type) listenLast(window);
  });
  wrapSetter(window, `on${type}`, (set, value) => {
    set(value);
    listenLast(window);
  });
}
