// What stands in front of an install and goes wrong: a CDN, with its certificates.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import http2 from "node:http2";
import https from "node:https";
import { buffer } from "node:stream/consumers";
import tls from "node:tls";

const HOPS = ["connection", "keep-alive", "transfer-encoding", "upgrade", "content-length"];

const SIGNING = `[ca]
default_ca = own
[own]
database = index
serial = serial
new_certs_dir = .
default_md = sha256
unique_subject = no
copy_extensions = copy
policy = names
[names]
commonName = supplied
`;

/**
 * A root and an intermediate, kept in `folder`. Gives {root (its file), issue(host, options)}, and
 * that gives {key, cert}. `from` and `to` are in days from now.
 */
export function makeIssuer(folder) {
  const openssl = (line) =>
    execFileSync("openssl", line.split(" "), { cwd: folder, stdio: "pipe" });
  const read = (name) => readFileSync(`${folder}/${name}`, "utf8");
  const day = (days) =>
    new Date(Date.now() + days * 864e5).toISOString().replace(/[-:T]|\.\d+/g, "");
  function sign(name, signer, extension, { from = -1, to = 90.5 } = {}) {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    openssl(`req ${key} -subj /CN=${name} -addext ${extension} -out request`);
    const by = `${signer === name ? "-selfsign" : `-cert ${signer}.pem`} -keyfile ${signer}.key`;
    const dates = `-startdate ${day(from)} -enddate ${day(to)}`;
    openssl(`ca -batch -notext -config signing ${by} ${dates} -in request -out ${name}.pem`);
  }
  for (const [name, text] of Object.entries({ signing: SIGNING, index: "", serial: "01" })) {
    writeFileSync(`${folder}/${name}`, text);
  }
  for (const name of ["root", "middle"]) sign(name, "root", "basicConstraints=critical,CA:TRUE");
  return {
    root: `${folder}/root.pem`,
    issue(host, { selfSigned, chain = !selfSigned, ...dates } = {}) {
      sign(host, selfSigned ? host : "middle", `subjectAltName=DNS:${host}`, dates);
      return {
        key: read(`${host}.key`),
        cert: read(`${host}.pem`) + (chain ? read("middle.pem") : ""),
      };
    },
  };
}

/**
 * An https proxy on 127.0.0.2, to the same port of 127.0.0.1. Gives {address, close}.
 * `certificates` is {host: {key, cert}}. `handle(request, pass)` answers {method, url, headers,
 * body, chunked} with {status, headers, bytes}. `server` makes another kind than one with HTTP/2.
 */
export async function startFront(port, options) {
  const { certificates, handle = (request, pass) => pass(request) } = options;
  const { server: makeServer = http2.createSecureServer } = options;
  const agent = new https.Agent({ keepAlive: true, rejectUnauthorized: false });
  async function pass({ method, url, headers, body }) {
    const { host, hostname, pathname, search } = new URL(url);
    const target = { host: "127.0.0.1", port, servername: hostname, path: pathname + search };
    const request = https.request({ ...target, agent, method, headers: { host, ...headers } });
    const [reply] = await once(request.end(body), "response");
    return { status: reply.statusCode, headers: reply.headers, bytes: await buffer(reply) };
  }
  const ownOnly = (headers) =>
    Object.fromEntries(
      Object.entries(headers).filter(([name]) => !name.startsWith(":") && !HOPS.includes(name)),
    );
  const SNICallback = (host, done) => done(null, tls.createSecureContext(certificates[host]));
  const server = makeServer({ allowHTTP1: true, SNICallback }, async (from, to) => {
    const body = await buffer(from).catch(() => undefined);
    const url = `https://${from.headers[":authority"] ?? from.headers.host}${from.url}`;
    const chunked = Boolean(from.headers["transfer-encoding"]);
    const request = { method: from.method, url, headers: ownOnly(from.headers), body, chunked };
    const { status, headers = {}, bytes = "" } = await handle(request, pass);
    to.writeHead(status, ownOnly(headers)).end(bytes);
  });
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(port, "127.0.0.2"), "listening");
  return {
    address: "127.0.0.2",
    close() {
      agent.destroy();
      sockets.forEach((socket) => socket.destroy());
      return new Promise((resolve) => server.close(resolve));
    },
  };
}
