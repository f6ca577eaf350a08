/** Ways to stand between an app and a browser API. */

/**
 * @param {any} owner
 * @param {string} name
 * @param {(native: (...args: any[]) => any, args: any[], self: any) => any} wrapper
 */
export function wrapMethod(owner, name, wrapper) {
  if (!owner?.[name]) return;
  owner[name] = new Proxy(owner[name], {
    apply: (native, self, args) => wrapper(native.bind(self), args, self),
  });
}

/**
 * Changes one argument of a method, if it is given.
 * @param {any} owner
 * @param {string} name
 * @param {number} index
 * @param {(value: any) => any} change
 */
export function mapArgument(owner, name, index, change) {
  wrapMethod(owner, name, (native, args) => {
    if (args[index] != null) args[index] = change(args[index]);
    return native(...args);
  });
}

/**
 * @param {string} name a global
 * @param {(native: (...args: any[]) => any, args: any[]) => any} wrapper
 */
export function wrapConstructor(name, wrapper) {
  const globals = /** @type {any} */ (globalThis);
  globals[name] &&= new Proxy(globals[name], {
    construct: (native, args, target) =>
      wrapper((...changed) => Reflect.construct(native, changed, target), args),
  });
}

/**
 * @param {object} owner
 * @param {string} name
 * @param {(native: (value: any) => void, value: any, self: any) => void} wrapper
 */
export function wrapSetter(owner, name, wrapper) {
  const native = Object.getOwnPropertyDescriptor(owner, name)?.set;
  if (!native) return;
  Object.defineProperty(owner, name, {
    set(value) {
      wrapper(native.bind(this), value, this);
    },
  });
}

/**
 * @param {object} owner
 * @param {string} name
 * @param {(value: any, self: any) => any} change
 */
export function mapGetter(owner, name, change) {
  const native = Object.getOwnPropertyDescriptor(owner, name)?.get;
  Object.defineProperty(owner, name, {
    get() {
      return change(native?.call(this), this);
    },
  });
}
