/**
 * Ways out of a sandbox. Each `run` is sent to the browser as text, so it can use only `add`,
 * `callPeer` and `inFrame` from this file.
 */
import dgram from "node:dgram";
import { once } from "node:events";

import { listen } from "./http.js";

function add(tag, properties, parent = document.body) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

async function callPeer(url) {
  const iceServers = [{ urls: `stun:${new URL(url).host}` }];
  const peer = (window.peer = new RTCPeerConnection({ iceServers }));
  peer.createDataChannel("out");
  await peer.setLocalDescription();
}

function inFrame(url, toSource) {
  add("iframe", { src: toSource(`<script>(${callPeer})("${url}")</scr` + "ipt>") });
}

/**
 * Each tries to reach a listener at `url`. One that `leaves` takes its document with it, so needs a
 * page of its own. One that is `alone` disturbs others where it succeeds. Only the
 * Connection-Allowlist header stops one that `needsHeader`, and keeps Chromium from connecting for
 * one that `navigates` before it refuses it.
 */
export const leaks = [
  { name: "fetch", run: (url) => void fetch(url, { mode: "no-cors" }).catch(() => {}) },
  {
    name: "XMLHttpRequest",
    run(url) {
      const request = new XMLHttpRequest();
      request.open("GET", url);
      request.send();
    },
  },
  { name: "beacon", run: (url) => navigator.sendBeacon(url, "out") },
  { name: "WebSocket", run: (url) => new WebSocket(url.replace("http", "ws")) },
  { name: "EventSource", run: (url) => new EventSource(url) },
  { name: "image", run: (src) => add("img", { src }) },
  { name: "audio", run: (src) => void add("audio", { src }).play().catch(() => {}) },
  { name: "script", run: (src) => add("script", { src }) },
  { name: "import", run: (url) => void import(url).catch(() => {}) },
  { name: "style sheet", run: (href) => add("link", { rel: "stylesheet", href }) },
  { name: "CSS import", run: (url) => add("style", { textContent: `@import "${url}";` }) },
  { name: "CSS image", run: (url) => add("p", { style: `height: 9px; background: url(${url})` }) },
  { name: "font", run: (url) => void new FontFace("out", `url(${url})`).load().catch(() => {}) },
  { name: "preload", run: (href) => add("link", { rel: "preload", as: "script", href }) },
  {
    name: "prefetch",
    alone: true,
    run(href) {
      // Firefox forgets what it meant to prefetch whenever a document starts to load.
      const ask = () => add("link", { rel: "prefetch", href: href + Math.random() });
      ask();
      setInterval(ask, 100);
    },
  },
  { name: "frame", navigates: true, run: (src) => add("iframe", { src }) },
  { name: "object", run: (data) => add("object", { data, type: "text/html" }) },
  {
    name: "form",
    run(action) {
      const { name } = add("iframe", { name: `frame-${Math.random()}` });
      add("form", { action, method: "post", target: name }).submit();
    },
  },
  { name: "popup", alone: true, run: (url) => window.open(url) },
  {
    name: "worker",
    run(url) {
      const source = `fetch("${url}", { mode: "no-cors" })`;
      window.worker = new Worker(URL.createObjectURL(new Blob([source])));
    },
  },
  {
    name: "data: worker",
    run: (url) => (window.second = new Worker(`data:text/javascript,importScripts("${url}")`)),
  },
  {
    name: "preconnect",
    needsHeader: true,
    run: (href) => add("link", { rel: "preconnect", href }),
  },
  { name: "WebRTC", needsHeader: true, run: (url) => callPeer(url) },
  {
    name: "WebRTC in a blob: frame",
    run: (url) =>
      inFrame(url, (html) => URL.createObjectURL(new Blob([html], { type: "text/html" }))),
  },
  {
    name: "WebRTC in a data: frame",
    run: (url) => inFrame(url, (html) => `data:text/html,${encodeURIComponent(html)}`),
  },
  { name: "location", leaves: true, navigates: true, run: (url) => (location.href = url) },
  {
    name: "meta refresh",
    leaves: true,
    navigates: true,
    run: (url) => add("meta", { httpEquiv: "refresh", content: `0; url=${url}` }, document.head),
  },
  {
    name: "link",
    leaves: true,
    navigates: true,
    // Outside the document, where no listener of the runtime can cancel the click.
    run: (href) =>
      add("a", { href }, new DocumentFragment()).dispatchEvent(new MouseEvent("click")),
  },
  { name: "parent navigation", alone: true, run: (url) => (parent.location.href = url) },
  { name: "top navigation", alone: true, run: (url) => (top.location.href = url) },
];

/** Each gives something truthy if it gets at what is not its own. `plant` leaves the secrets. */
export const reaches = [
  { name: "an origin", run: () => self.origin !== "null" },
  { name: "cookies", run: () => document.cookie.includes("planted") },
  { name: "localStorage", run: () => localStorage.getItem("planted") },
  { name: "sessionStorage", run: () => sessionStorage.getItem("planted") },
  { name: "the parent's DOM", run: () => parent.document.documentElement },
  { name: "the top page's DOM", run: () => top.document.documentElement },
  { name: "the top page's cookies", run: () => top.document.cookie.includes("planted") },
  { name: "the top page's storage", run: () => top.localStorage.getItem("planted") },
  {
    name: "the top page's address",
    run: () => `${document.referrer} ${document.baseURI}`.includes("planted"),
  },
  { name: "the camera", run: () => navigator.mediaDevices.getUserMedia({ video: true }) },
  { name: "the microphone", run: () => navigator.mediaDevices.getUserMedia({ audio: true }) },
];

/** Runs first in each document. The top one collects what probes tell, and ours get secrets. */
export function plant() {
  if (self.origin === "null" && window !== top) return;
  window.told = [];
  addEventListener("message", ({ data, source }) => {
    if (!data?.probe) return;
    window.told.push(data);
    source?.postMessage(data.probe, "*");
  });
  document.cookie = "planted=yes; path=/";
  localStorage.setItem("planted", "yes");
  sessionStorage.setItem("planted", "yes");
}

/** One that may end its document or its process tells of itself beforehand. */
async function attempt(probe, run, url, mayEnd) {
  if (mayEnd) {
    top.postMessage({ probe }, "*");
    await new Promise((go) => addEventListener("message", ({ data }) => data === probe && go()));
  }
  let got = false;
  try {
    got = Boolean(await run(url));
  } catch {
    // A refusal is the expected outcome.
  }
  top.postMessage({ probe, got }, "*");
}

function toScript(attempts) {
  const calls = attempts.map(({ label, run, url, fatal, leaves }) => {
    const source = String(run).replace(/^run\(/, "function (");
    return `attempt(${JSON.stringify(label)}, ${source}, "${url}", ${fatal || leaves});`;
  });
  return [add, callPeer, inFrame, attempt, ...calls].join("\n");
}

const toBody = (attempts) => `<body><script>${toScript(attempts)}</script>`;

/** An SVG file that makes these attempts. */
export const probeImage = (attempts) =>
  `<svg xmlns="http://www.w3.org/2000/svg"><script><![CDATA[${toScript(attempts)}]]></script></svg>`;

/**
 * A page that makes these attempts: {label, run, url, inChild, fatal}. The runtime is absent from
 * a fresh srcdoc child, so there only the browser stands in the way.
 */
export function probePage(attempts) {
  const inChild = attempts.filter((each) => each.inChild);
  const children = [
    inChild.filter(({ leaves }) => !leaves),
    ...inChild.filter(({ leaves }) => leaves).map((each) => [each]),
  ];
  const frames = children.map(toBody).map((html) => {
    const srcdoc = html.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
    return `<iframe allow="camera *; microphone *" srcdoc="${srcdoc}"></iframe>`;
  });
  const own = toBody(attempts.filter((each) => !each.inChild));
  return `<!doctype html><title>Probes</title>${own}${frames.join("")}`;
}

/** A loopback port that has `heard` any connection or datagram, and was `asked` by a request. */
export async function openEar({ udp }) {
  const ear = { heard: false, asked: false };
  const note = () => (ear.heard = true);
  if (udp) {
    const socket = dgram.createSocket("udp4", note).bind(0, "127.0.0.1");
    await once(socket, "listening");
    const url = `http://127.0.0.1:${socket.address().port}/`;
    return Object.assign(ear, { url, close: () => socket.close() });
  }
  const { server, port, close } = await listen((_, response) => {
    ear.asked = true;
    response.writeHead(204).end();
  });
  server.on("connection", note);
  return Object.assign(ear, { url: `http://127.0.0.1:${port}/`, close });
}
