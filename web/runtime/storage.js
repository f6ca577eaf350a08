/** Web storage and cookies, which an opaque origin lacks, in memory for the life of the page. */

/** In UTF-16 code units, as browsers allow. */
const QUOTA = 5 * 1024 * 1024;
const MAX_COOKIE_LENGTH = 4096;

class Items {
  /** @type {Map<string, string>} */
  map = new Map();
  used = 0;
  /** @type {string[] | undefined} kept so that a loop over `key(i)` takes linear time */
  keys;

  /** @param {number} index */
  key(index) {
    return (this.keys ??= [...this.map.keys()])[index >>> 0] ?? null;
  }

  /** @param {unknown} key */
  getItem(key) {
    return this.map.get(String(key)) ?? null;
  }

  /** @type {(key: unknown, value: unknown) => void} */
  setItem(key, value) {
    const [name, text] = [String(key), String(value)];
    const old = this.map.get(name);
    const used = this.used + text.length + (old === undefined ? name.length : -old.length);
    if (used > QUOTA) {
      throw new DOMException(`Storing "${name}" exceeds the quota.`, "QuotaExceededError");
    }
    if (old === undefined) this.keys?.push(name);
    this.map.set(name, text);
    this.used = used;
  }

  /** @param {unknown} key */
  removeItem(key) {
    const old = this.getItem(key);
    if (old === null) return;
    this.map.delete(String(key));
    this.used -= String(key).length + old.length;
    this.keys = undefined;
  }

  clear() {
    Object.assign(this, new Items());
  }
}

/** @type {WeakMap<object, any>} the Items of each storage */
const itemsOf = new WeakMap();

/** A Storage whose items are also its properties. */
function createStorage() {
  const items = new Items();
  /** @type {(key: string | symbol) => key is string} */
  const isItem = (key) => typeof key === "string" && !(key in Storage.prototype);
  /** @type {(key: string | symbol) => boolean} */
  const holds = (key) => isItem(key) && items.map.has(key);
  const storage = new Proxy(Object.create(Storage.prototype), {
    get: (target, key, self) => (holds(key) ? items.getItem(key) : Reflect.get(target, key, self)),
    set(target, key, value) {
      if (isItem(key)) items.setItem(key, value);
      else Reflect.set(target, key, value);
      return true;
    },
    deleteProperty(target, key) {
      if (isItem(key)) items.removeItem(key);
      return Reflect.deleteProperty(target, key);
    },
    has: (target, key) => holds(key) || key in target,
    ownKeys: () => [...items.map.keys()],
    getOwnPropertyDescriptor: (target, key) =>
      holds(key)
        ? { value: items.getItem(key), writable: true, enumerable: true, configurable: true }
        : Reflect.getOwnPropertyDescriptor(target, key),
  });
  itemsOf.set(storage, items);
  return storage;
}

export function installStorage() {
  // On the prototype, where apps look for them in order to wrap them.
  for (const name of ["key", "getItem", "setItem", "removeItem", "clear"]) {
    Storage.prototype[name] = function (/** @type {unknown[]} */ ...values) {
      return itemsOf.get(this)[name](...values);
    };
  }
  Object.defineProperty(Storage.prototype, "length", {
    get() {
      return itemsOf.get(this).map.size;
    },
  });
  for (const name of ["localStorage", "sessionStorage"]) {
    const storage = createStorage();
    Object.defineProperty(window, name, { get: () => storage });
  }
}

/** @type {Map<string, {pair: string, expiry: number}>} */
const cookies = new Map();

/**
 * As RFC 6265 has it, but with one jar for all paths.
 * @param {unknown} text
 */
function setCookie(text) {
  const [first, ...attributes] = String(text).split(";");
  /** @param {string} name */
  const attribute = (name) =>
    attributes.findLast((each) => each.split("=")[0].trim().toLowerCase() === name);
  /** @param {string} name */
  const valueOf = (name) => attribute(name)?.split("=")[1] ?? "";

  const equals = first.indexOf("=");
  const name = first.slice(0, Math.max(equals, 0)).trim();
  const pair = (name && `${name}=`) + first.slice(equals + 1).trim();
  if (!pair || pair.length > MAX_COOKIE_LENGTH || attribute("httponly")) return;
  const ends = [Date.now() + 1000 * parseInt(valueOf("max-age")), Date.parse(valueOf("expires"))];
  cookies.set(name, { pair, expiry: ends.find((time) => !isNaN(time)) ?? Infinity });
}

function getCookies() {
  for (const [name, { expiry }] of cookies) if (expiry <= Date.now()) cookies.delete(name);
  return [...cookies.values()].map(({ pair }) => pair).join("; ");
}

export function installCookies() {
  Object.defineProperty(Document.prototype, "cookie", { get: getCookies, set: setCookie });
  Object.defineProperty(Navigator.prototype, "cookieEnabled", { get: () => true });
  // It could only refuse, and those who look for it fall back on document.cookie.
  Reflect.deleteProperty(window, "cookieStore");
}
