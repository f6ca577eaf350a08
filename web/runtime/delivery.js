/**
 * Where deliveries differ. These are the ways of `url`; the builder puts in its own before the
 * runtime starts.
 */
export const delivery = {
  /** The page's URL, real or plain. */
  address: () => location.href,

  /**
   * The URL from which an element or a stylesheet gets a file.
   * @param {string} url real
   */
  source: (url) => url,

  /**
   * Goes to another page of the rev.
   * @param {string} url real
   * @param {"assign" | "replace"} how
   */
  open: (url, how) => location[how](url),

  /** @type {((setUp: string, url: string, isModule: boolean) => string) | undefined} */
  workerUrl: undefined,
};
