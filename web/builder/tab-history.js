/**
 * In the tab the page is at about:srcdoc, of which only the hash can change. The rest of its
 * address is kept beside the app's state in each history entry.
 */
import { send } from "../runtime/channel.js";
import { delivery } from "../runtime/delivery.js";
import { mapGetter, wrapMethod } from "../runtime/patch.js";
import { origin, pageUrl, toPlain } from "../runtime/resolver.js";

export function keepAddressInHistory() {
  const replaceState = history.replaceState.bind(history);
  let address = pageUrl;
  /** @param {any} entry */
  function stateOf(entry) {
    address = entry?.saferoomAddress ?? address;
    return entry?.saferoomAddress ? entry.state : entry;
  }

  delivery.address = () => address + location.hash;
  delivery.open = (url) => send({ type: "visit", route: toPlain(url).slice(origin.length) });
  for (const name of ["pushState", "replaceState"]) {
    wrapMethod(History.prototype, name, (native, [state, title, url]) => {
      const [saferoomAddress, ...hash] = (url || delivery.address()).split("#");
      native({ saferoomAddress, state }, title, ["about:srcdoc", ...hash].join("#"));
      address = saferoomAddress;
    });
  }
  mapGetter(History.prototype, "state", stateOf);
  mapGetter(PopStateEvent.prototype, "state", () => history.state);
  // Reading the state takes the entry's address. A new fragment's entry has none yet.
  addEventListener("popstate", () => {
    if (history.state === null) replaceState({ saferoomAddress: address, state: null }, "");
  });
}
