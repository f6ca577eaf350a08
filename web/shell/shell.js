/**
 * All that a built page starts as. It asks the relay for the builder and the files, and runs the
 * one on the others. In the tab it is given as source text, so it stands alone.
 */
export function shell() {
  const [line, orders] = [new MessageChannel(), new MessageChannel()];
  orders.port1.onmessage = ({ data }) => {
    Object.assign(self, { saferoomOrder: { ...data, port: line.port1 } });
    (0, eval)(`${data.builder}//# sourceURL=saferoom-runtime`);
  };
  const hello = { saferoom: "hello", route: decodeURIComponent(location.search.slice(1)) };
  parent.postMessage(hello, "*", [line.port2, orders.port2]);
}
