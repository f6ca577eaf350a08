/**
 * Runs `task` with a lock that all of this site's tabs share, or without it if `options` say not to
 * wait and it is taken. A browser that denies the page storage denies locks too: the task then runs
 * as if it had one.
 * @template T
 * @param {string} name
 * @param {LockOptions} options
 * @param {(held: boolean) => Promise<T>} task
 * @returns {Promise<T>}
 */
export async function withLock(name, options, task) {
  let called = false;
  try {
    return await navigator.locks.request(`saferoom ${name}`, options, (lock) => {
      called = true;
      return task(lock !== null);
    });
  } catch (error) {
    if (called) throw error;
    return task(true);
  }
}
