// Made-up incidents, for diagnosing. Times are in seconds from `zero`.

function writer(zero) {
  const lines = [];
  const add = (at, line) =>
    lines.push({ ...line, timestamp: new Date(zero + at * 1000).toISOString() });
  const every = (step, from, to, line) => {
    for (let at = from, i = 0; at < to; at += step, i++) add(at, line(i, at));
  };
  every(7, -2700, 900, (i) => ({
    level: "info",
    source: "gateway",
    message: `GET /items/${i} 200 in ${20 + (i % 9)} ms`,
  }));
  every(45, -2700, 900, (i) => ({
    source: "mailer",
    message: `Bounce for user${i}@example.com: mailbox full`,
  }));
  return { lines, add, every };
}

/** A deploy of orders exhausts its pool, and the gateway's timeouts are what people notice. */
export function badDeploy(zero) {
  const { lines, add, every } = writer(zero);
  const release = (at) => (at < -240 ? "2.13.4" : "2.14.0");
  every(11, -2700, 900, (i, at) => ({
    level: "info",
    source: "orders",
    release: release(at),
    message: `order ${9000 + i} stored`,
  }));
  every(400, -2700, -200, () => ({
    source: "gateway",
    message: "upstream timed out after 5000 ms for /checkout",
  }));
  add(-240, { level: "info", source: "deployer", message: "Deployed orders 2.14.0 to production" });
  add(-130, { level: "warning", source: "search", message: "synonyms file is 31 days old" });
  every(2, -150, 900, (i) => ({
    ...{ source: "orders", release: "2.14.0", trace_id: `trace-${i}` },
    message: "TimeoutError: QueuePool limit of size 10 overflow 5 reached, connection timed out",
    stack: [
      "Traceback (most recent call last):",
      '  File "/srv/orders/api.py", line 88, in checkout',
      '  File "/srv/orders/stock.py", line 41, in reserve_items',
      '  File "/usr/lib/python3/site-packages/sqlalchemy/pool/impl.py", line 168, in _do_get',
      "TimeoutError: QueuePool limit of size 10 overflow 5 reached",
    ].join("\n"),
  }));
  every(1, -125, 900, (i) => ({
    ...{ source: "gateway", trace_id: i % 2 ? `trace-${(i + 21) / 2}` : `other-${i}` },
    message: "upstream timed out after 5000 ms for /checkout",
  }));
  return lines;
}

/** A bug in one service that comes and goes, just after an unrelated warning. */
export function passingBug(zero) {
  const { lines, every } = writer(zero);
  every(30, -60, 900, () => ({ level: "warning", source: "search", message: "index is stale" }));
  every(3, -20, 180, () => ({
    source: "cart",
    message: "TypeError: Cannot read properties of undefined (reading 'price')",
    stack: [
      "TypeError: Cannot read properties of undefined (reading 'price')",
      "    at sumBy (/srv/cart/node_modules/lodash/sumBy.js:29:7)",
      "    at total (/srv/cart/basket.js:57:18)",
      "    at handle (/srv/cart/routes.js:12:3)",
    ].join("\n"),
  }));
  return lines;
}
