const { port1: ticks, port2: ticker } = new MessageChannel();

/** @type {(() => void)[]} */
const waiting = [];
ticks.onmessage = () => waiting.shift()?.();

/**
 * Settles in a later task. Unlike a timer, it is not slowed in a background tab.
 * @returns {Promise<void>}
 */
export function nextTask() {
  ticker.postMessage(0);
  return new Promise((resolve) => waiting.push(resolve));
}
