// Clients that take their time, or never finish.
import { once } from "node:events";
import net from "node:net";

/** One request on a connection of its own, sent and read only as far as the test says. */
export class SlowClient {
  #rest;

  constructor(method, url, { key, body = "" } = {}) {
    const { host, port, pathname, search } = new URL(url);
    const lines = [
      `${method} ${pathname}${search} HTTP/1.1`,
      `Host: ${host}`,
      ...(key ? [`Authorization: Bearer ${key}`] : []),
      ...(body.length ? [`Content-Length: ${body.length}`] : []),
      "Connection: close",
    ];
    this.#rest = Buffer.concat([Buffer.from(`${lines.join("\r\n")}\r\n\r\n`), Buffer.from(body)]);
    this.socket = net.connect(port, "127.0.0.1").on("error", () => {});
    this.closed = new Promise((resolve) => this.socket.on("close", resolve));
  }

  /** Sends the request, but for its last `withheld` bytes. */
  async send(withheld = 0) {
    const part = this.#rest.subarray(0, this.#rest.length - withheld);
    this.#rest = this.#rest.subarray(part.length);
    await new Promise((resolve) => this.socket.write(part, resolve));
    return this;
  }

  /** Waits for the reply to begin, and reads no further. */
  async stall() {
    await once(this.socket, "readable");
    return this;
  }

  /** Sends what is left and reads to the end. Gives {status, size}, with status 0 for no reply. */
  async finish() {
    const chunks = [];
    this.socket.on("data", (chunk) => chunks.push(chunk)).resume();
    await this.send();
    await this.closed;
    const reply = Buffer.concat(chunks);
    return { status: Number(reply.toString("latin1", 9, 12)), size: reply.length };
  }

  vanish() {
    this.socket.resetAndDestroy();
  }
}
