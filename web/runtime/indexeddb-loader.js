/**
 * Makes the globals of IndexedDB fetch their stand-ins on first use. It waits for them, so an app
 * never finds them missing. Workers are given its source text, so it stands alone.
 * @param {string} root
 */
export function loadIndexedDbOnUse(root) {
  const names = [
    "indexedDB",
    ...Object.getOwnPropertyNames(self).filter((name) => name.startsWith("IDB")),
  ];
  const globals = /** @type {any} */ (self);
  const natives = Object.fromEntries(names.slice(1).map((name) => [name, globals[name]]));
  /** @type {(name: string, value: unknown) => void} */
  const define = (name, value) => {
    Object.defineProperty(self, name, { value, writable: true, configurable: true });
  };

  function load() {
    const request = new XMLHttpRequest();
    request.open("GET", `${root}.saferoom/indexeddb.js`, false);
    request.send();
    for (const name of names) define(name, natives[name]);
    (0, eval)(request.responseText);
  }

  for (const name of names) {
    Object.defineProperty(self, name, {
      configurable: true,
      get: () => (load(), globals[name]),
      set: define.bind(null, name),
    });
  }
}
