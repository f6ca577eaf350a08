// A scripted model on loopback. It speaks either protocol, and is as strict about requests as the
// providers are.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import path from "node:path";
import { text as readText } from "node:stream/consumers";

import { listen } from "./http.js";

export const protocols = ["openai", "anthropic"];
export const MODEL_KEY = "plainwordsthatnoredactorknows";

/** The reply that ends a run. */
export const answer = (more = {}) => ({
  text: JSON.stringify({
    summary: "Checkout fails.",
    evidence: [],
    likely_cause: "The database is down.",
    next_actions: ["Start it."],
    ...more,
  }),
});

/** A reply that calls tools, given as {name: arguments}. */
export const use = (tools) => ({
  calls: Object.entries(tools).map(([name, input]) => ({ name, input })),
});

/** A reply that waits. Gives {reply, release(reply)}. */
export function held() {
  let release;
  const reply = new Promise((resolve) => (release = resolve));
  return { reply, release };
}

function checkPairing(ids, resultIds, seen) {
  assert.ok(ids.length, "an assistant turn with no calls was replayed");
  assert.deepEqual(resultIds, ids, "each call needs its result, straight after");
  for (const id of ids) {
    assert.ok(id && !seen.has(id), `the call id "${id}" is empty or repeated`);
    seen.add(id);
  }
}

const wires = {
  openai: {
    path: "/v1/chat/completions",
    check(body, headers) {
      const [system, user, ...rest] = body.messages;
      const seen = new Set();
      assert.equal(headers.authorization, `Bearer ${MODEL_KEY}`);
      assert.deepEqual([system.role, user.role], ["system", "user"]);
      assert.ok((body.max_tokens ?? body.max_completion_tokens) > 0);
      for (const { type, function: tool } of body.tools ?? []) {
        assert.deepEqual([type, tool.parameters.type], ["function", "object"]);
      }
      while (rest.length) {
        const { role, tool_calls: calls } = rest.shift();
        const results = rest.splice(0, calls.length);
        assert.equal(role, "assistant");
        assert.ok(results.every((each) => each.role === "tool" && each.content.length));
        for (const call of calls)
          assert.equal(JSON.parse(call.function.arguments).constructor, Object);
        checkPairing(
          calls.map((call) => call.id),
          results.map((each) => each.tool_call_id),
          seen,
        );
      }
    },
    results: (body) => body.messages.filter(({ role }) => role === "tool"),
    encode: ({ text = null, calls, cutOff, usage, extra }) => ({
      choices: [
        {
          finish_reason: cutOff ? "length" : calls.length ? "tool_calls" : "stop",
          message: {
            role: "assistant",
            content: text,
            tool_calls: calls.length
              ? calls.map(({ id, name, input, raw = JSON.stringify(input), ...more }) => ({
                  ...{ id, type: "function", function: { name, arguments: raw } },
                  ...more,
                }))
              : null,
            ...extra,
          },
        },
      ],
      usage: usage && { prompt_tokens: usage.input, completion_tokens: usage.output },
    }),
  },
  anthropic: {
    path: "/v1/messages",
    check(body, headers) {
      const [user, ...rest] = body.messages;
      const seen = new Set();
      assert.equal(headers["x-api-key"], MODEL_KEY);
      assert.equal(headers["anthropic-version"], "2023-06-01");
      assert.ok(body.system.length && body.max_tokens > 0 && user.role === "user");
      assert.ok(body.tools || !rest.length, "tool blocks need the tools to be defined");
      for (const tool of body.tools ?? []) assert.equal(tool.input_schema.type, "object");
      while (rest.length) {
        const [turn, results] = rest.splice(0, 2);
        const calls = turn.content.filter(({ type }) => type === "tool_use");
        assert.deepEqual([turn.role, results.role], ["assistant", "user"]);
        assert.ok(turn.content.every((block) => block.type !== "text" || block.text.trim()));
        assert.ok(results.content.every(({ type }) => type === "tool_result"));
        for (const call of calls) assert.equal(call.input.constructor, Object);
        checkPairing(
          calls.map((call) => call.id),
          results.content.map((each) => each.tool_use_id),
          seen,
        );
      }
    },
    results: (body) =>
      body.messages.slice(1).flatMap(({ role, content }) => (role === "user" ? content : [])),
    encode: ({ text, calls, cutOff, usage, blocks = [] }) => ({
      type: "message",
      role: "assistant",
      content: [
        ...blocks,
        ...(text === undefined ? [] : [{ type: "text", text }]),
        ...calls.map(({ id, name, input, raw = input }) => ({
          type: "tool_use",
          id,
          name,
          input: raw,
        })),
      ],
      stop_reason: cutOff ? "max_tokens" : calls.length ? "tool_use" : "end_turn",
      usage: usage && {
        input_tokens: usage.input - 30,
        cache_creation_input_tokens: 10,
        cache_read_input_tokens: 20,
        output_tokens: usage.output,
      },
    }),
  },
};

function respond(wire, call, reply, response) {
  if (reply.hangUp) return response.destroy();
  const { status = 200, headers = {} } = reply;
  const { usage = { input: Math.ceil(call.text.length / 4), output: 50 } } = reply;
  const calls = (reply.calls ?? []).map((each, i) => ({ id: `call_${call.number}_${i}`, ...each }));
  const body = reply.body ?? (status === 200 ? wire.encode({ ...reply, calls, usage }) : {});
  call.usage = usage;
  response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
}

/** A `serve` for https, with a new certificate that it writes to FOLDER/tls.pem. */
export const overTls = (folder) => async (handler) => {
  const [key, cert] = ["tls.key", "tls.pem"].map((name) => path.join(folder, name));
  const options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test";
  const names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert];
  execFileSync("openssl", ["req", ...options.split(" "), ...names], { stdio: "ignore" });
  const server = https.createServer({ key: readFileSync(key), cert: readFileSync(cert) }, handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { port: server.address().port, close: () => server.close() };
};

/**
 * Gives {settings, env, script, faults, close}. `serve` makes the server, as `listen` does.
 *
 * `script(replies)` gives {question, calls}: a run with that question is answered from `replies`,
 * which is a list or a function of the call. A reply, or a promise of one, is {text, calls, usage,
 * cutOff} or {status, headers, body} or {hangUp}. A call is {number, at, text, body, results,
 * usage, aborted}.
 */
export async function startModel(protocol, serve = listen) {
  const wire = wires[protocol];
  const scripts = [];
  const faults = [];

  async function handle(request, response) {
    const text = await readText(request).catch(() => null);
    if (!text) return;
    try {
      const body = JSON.parse(text);
      const { calls, replies } = scripts[/Script (\d+)\./.exec(text)[1]];
      const results = wire.results(body).map(({ content }) => JSON.parse(content));
      const call = { number: calls.length + 1, at: Date.now(), text, body, results };
      calls.push(call);
      response.on("close", () => (call.aborted = !response.writableEnded));
      assert.deepEqual([request.method, request.url], ["POST", wire.path]);
      assert.ok(body.model && !body.stream && body.tools?.length !== 0);
      wire.check(body, request.headers);
      const reply = await (Array.isArray(replies) ? replies[call.number - 1] : replies(call));
      assert.ok(reply, `call ${call.number} was not expected`);
      respond(wire, call, reply, response);
    } catch (fault) {
      faults.push(fault);
      response.writeHead(400).end(String(fault));
    }
  }

  const { port, close } = await serve(handle);
  return {
    port,
    close,
    faults,
    env: { SAFEROOM_MODEL_KEY: MODEL_KEY },
    settings: {
      "model.protocol": protocol,
      "model.url": `http://127.0.0.1:${port}/v1`,
      "model.name": "scripted",
    },
    script(replies) {
      const script = { replies, calls: [], question: `Script ${scripts.length}.` };
      scripts.push(script);
      return script;
    },
  };
}
