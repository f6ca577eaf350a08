/**
 * Calls `handler` where a browser's default action would come: after the app's listeners, even if
 * one stops the event's propagation, and only if none prevented it.
 * @template {keyof WindowEventMap} Type
 * @param {Type} type
 * @param {(event: WindowEventMap[Type]) => void} handler
 */
export function afterDispatch(type, handler) {
  addEventListener(
    type,
    (event) => {
      const path = event.composedPath();
      /** @param {Event} seen */
      const atEnd = (seen) => {
        const last = event.bubbles ? window : path[0];
        if (seen !== event || !(event.cancelBubble || event.currentTarget === last)) return;
        forget();
        if (!event.defaultPrevented) handler(event);
      };
      const forget = () => path.forEach((target) => target.removeEventListener(type, atEnd));
      path.forEach((target) => target.addEventListener(type, atEnd));
      setTimeout(forget);
    },
    true,
  );
}
