/** Sends the requests that code makes to the rev. */
import { delivery } from "./delivery.js";
import { checkFile } from "./missing.js";
import { mapArgument, wrapConstructor, wrapMethod, wrapSetter } from "./patch.js";
import { resolve, root } from "./resolver.js";

/**
 * The arguments of fetch() or Request() for the real URL. To an opaque origin the rev is another
 * site, which takes CORS and no credentials.
 * @param {any[]} args
 */
function forRev([input, init]) {
  const isRequest = input instanceof Request;
  const url = resolve(isRequest ? input.url : input);
  if (!url.startsWith(root)) return [input, init];
  const options = init instanceof Request ? {} : init;
  const request = isRequest ? input : init instanceof Request ? new Request(url, init) : url;
  return [request, { ...options, mode: "cors", credentials: "omit" }];
}

export function installRequests() {
  wrapConstructor("Request", (native, args) => native(...forRev(args)));
  wrapMethod(window, "fetch", (native, args) =>
    native(...forRev(args)).then((/** @type {Response} */ response) => {
      if (response.status === 404) checkFile(response.url);
      return response;
    }),
  );
  mapArgument(XMLHttpRequest.prototype, "open", 1, resolve);
  wrapSetter(XMLHttpRequest.prototype, "withCredentials", () => {});
  const worklet = globalThis.Worklet?.prototype;
  mapArgument(worklet, "addModule", 0, (url) => delivery.source(resolve(url)));
}
