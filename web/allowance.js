/**
 * A rate limit: gives a function that says whether one more may pass.
 * @param {number} burst
 * @param {number} perSecond
 */
export function allowance(burst, perSecond) {
  let left = burst;
  let since = performance.now();
  return () => {
    const now = performance.now();
    left = Math.min(burst, left + ((now - since) * perSecond) / 1000);
    since = now;
    return left >= 1 && left-- > 0;
  };
}
