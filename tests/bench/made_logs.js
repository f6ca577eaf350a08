// Labelled log lines for measuring grouping. The sentences and their labels are model-made, and the
// miner was developed with them in view: they show a regression, not accuracy on unseen logs.

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const below = (limit) => Math.floor(random() * limit);
const skewed = (items) => items[Math.floor(items.length * random() ** 2)];
const oneOf = (words) => () => skewed(words.split(" "));
const hex = (length) => Array.from({ length }, () => below(16).toString(16)).join("");
const list = (item) => () => Array.from({ length: 1 + below(5) }, item).join(", ");

const n = () => Math.floor(10 ** (random() * 5));
const ip = () => `10.${below(256)}.${below(256)}.${below(256)}`;
const field = oneOf("email zip name quantity birth_date currency");
const values = {
  n,
  ip,
  field,
  id: () => hex(7),
  uuid: () => [8, 4, 4, 4, 12].map(hex).join("-"),
  took: () => skewed([`${n()}ms`, `${below(9)}.${below(99)} s`, `${below(9)}m${below(60)}s`]),
  size: () => `${n()} ${skewed(["bytes", "KiB", "MB"])}`,
  user: oneOf("root amara deploy j.okafor backup li_wei test user svc-ci news noor42 info"),
  person: () => skewed(["Amara Diallo", "Li Wei", "Noor", "Jan de Vries", "José Núñez"]),
  host: oneOf("db-3 cache01.eu.internal atlas mx.example.org localhost ip-10-0-3-7 hermes"),
  path: oneOf("/srv/app/tmp/a.part ./out/report.csv uploads/7/cat.png C:\\data\\in.xml notes.txt"),
  route: oneOf("/ /cart /api/v2/orders/81?full=1 /users/amara/keys /static/app.3f2a.js"),
  pod: () => `${skewed(["web", "checkout-api", "mailer"])}-${hex(9)}-${skewed(["x2k9p", "qzwlm"])}`,
  topic: oneOf("orders.created clicks audit-trail user_events payments"),
  tool: oneOf("curl libssl3 file make ca-certificates less patch tzdata"),
  class: oneOf("com.shop.cart.Basket org.acme.Mailer com.shop.Invoice$Line io.acme.jobs.Nightly"),
  maybe: oneOf("null Lease{7} Lease{owner=web,ttl=30} [] none"),
  numbers: list(n),
  fields: list(field),
  replicas: list(() => `replica ${n()} behind by ${n()}`),
};

// The earlier a sentence stands, the more often it is logged.
const sentences = {
  shop: `{ip} "GET {route} HTTP/1.1" {n} {n}
    Order {uuid} was paid by {user} in {took}
    Order {uuid} was refunded by {user} in {took}
    Card of {person} was declined by the issuer
    {ip} "POST {route} HTTP/1.1" {n} {n}
    The form lacks these fields: {fields}
    Failed to stat the upload at {path}
    Failed to chmod the upload at {path}
    Could not reserve items [{numbers}] for cart {id}
    Could not price items [{numbers}] for cart {id}
    User {user} asked for a new password
    User {user} asked for a new invoice
    No bean of type {class} is registered
    Rendered {route} in {took} ({size})
    Column "{field}" may not be empty
    feature checks passed: true
    feature checks passed: false`,
  cluster: `Pod shop/{pod} is ready after {took}
    Probe of {pod} failed: dial tcp {ip}:{n}: connection refused
    Probe of {pod} failed: dial tcp {ip}:{n}: i/o timeout
    Consumer {id} of topic {topic} is {n} messages behind
    renewing held={maybe} term={n} peer={host}
    Lagging: {replicas}
    Elected {host} as the leader for term {n}
    Evicting Task{{id} {class} Slot{{n} {host}}} to free {size}
    Shard {n} went from STARTING to SERVING
    Shard {n} went from SERVING to DRAINING
    The parent watcher has gone quiet
    The child watcher has gone quiet
    Compaction of {path} freed {size}
    Replication to {host} is paused
    Replication to {host} is resumed`,
  machine: `Wrong passphrase for {user} from {ip} port {n}
    Login shell opened for user {user} on pts/{n}
    Login shell closed for user {user} on pts/{n}
    Wrong passphrase for unknown user {user} from {ip} port {n}
    Installing {tool} ({n}.{n}-{n}) now
    Mail {id} was handed to {host} [{ip}] after {took}
    {class}: the timer fired early, so it waits {took} more
    Killed process {n} ({tool}) to free {size}
    fan speed.........{n}
    fan speed limit...{n}
    The clock moved forward by {took}
    The clock moved backward by {took}
    Volume sd{n} is {n}% full`,
};

/** {name: lines}, where a line is {Content, EventId} as in a labelled CSV file. */
export function madeLogs() {
  const logOf = (text) => {
    const templates = text.split(/\n */);
    return Array.from({ length: 1000 }, () => {
      const EventId = skewed(templates);
      return { EventId, Content: EventId.replace(/\{(\w+)\}/g, (_, name) => values[name]()) };
    });
  };
  return Object.fromEntries(
    Object.entries(sentences).map(([name, text]) => [`${name} (model-made)`, logOf(text)]),
  );
}
