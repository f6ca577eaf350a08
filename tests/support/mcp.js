import assert from "node:assert/strict";

export const STATELESS = "2026-07-28";
const META = "io.modelcontextprotocol/";

/** Plain JSON-RPC to the MCP endpoint of a project from `openProject`. */
export class Mcp {
  constructor(project) {
    this.project = project;
  }

  post(body, headers) {
    return this.project.call("POST", "/mcp", body, headers);
  }

  request(method, params, headers) {
    return this.post({ jsonrpc: "2.0", id: 1, method, params }, headers);
  }

  /** As revision 2026-07-28 has it. A header or a member of `meta` that is null is left out. */
  alone(method, params = {}, { headers = {}, meta = {} } = {}) {
    const given = (all) => Object.entries(all).filter(([, value]) => (value ?? null) !== null);
    const members = given({ protocolVersion: STATELESS, clientCapabilities: {}, ...meta });
    const _meta = Object.fromEntries(members.map(([name, value]) => [META + name, value]));
    const usual = {
      "mcp-protocol-version": STATELESS,
      "mcp-method": method,
      "mcp-name": params.name,
    };
    const sent = Object.fromEntries(given({ ...usual, ...headers }));
    return this.request(method, { ...params, _meta }, sent);
  }

  async result(name, args) {
    const reply = await this.request("tools/call", { name, arguments: args });
    assert.ok(reply.json.result, reply.text);
    return reply.json.result;
  }

  /** The text of a call that works. */
  async use(name, args) {
    const { isError, content } = await this.result(name, args);
    assert.equal(isError, false, content[0].text);
    return content[0].text;
  }

  /** The text of a call that fails. */
  async misuse(name, args) {
    const { isError, content } = await this.result(name, args);
    assert.equal(isError, true, content[0].text);
    return content[0].text;
  }
}

/** The last call that a result spells out, as [name, arguments]. */
export function suggestedCall(text) {
  const [, name, args] =
    /.*\b([a-z_]+) (\{.*\})\)?$/s.exec(text) ?? assert.fail(`No call in: ${text}`);
  return [name, JSON.parse(args)];
}

/** Connects one of the official clients: "v1", "v2", or "v2 stateless". */
export async function connectClient(kind, url, key) {
  const { Client, StreamableHTTPClientTransport } =
    kind === "v1"
      ? {
          ...(await import("@modelcontextprotocol/sdk/client/index.js")),
          ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
        }
      : await import("@modelcontextprotocol/client");
  const options =
    kind === "v2 stateless" ? { versionNegotiation: { mode: { pin: STATELESS } } } : {};
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  return client;
}
