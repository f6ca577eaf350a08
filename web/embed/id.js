/** A name that no other element, in any browser, has. */
export function randomId() {
  return crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
}
