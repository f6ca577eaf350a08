// The routes for diagnoses, and the built-in analysis that answers when there is no model.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";

import { finished, ofType } from "../support/diagnoses.js";
import { badDeploy, passingBug } from "../support/incidents.js";
import { servers, startSaferoom } from "../support/saferoom.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const iso = (time) => new Date(time).toISOString();
const clock = (time) => `${iso(time).slice(11, 19)} UTC`;
const deployAt = Math.floor(Date.now() / HOUR) * HOUR - 2 * HOUR;
const bugAt = deployAt - 48 * HOUR;

for (const server of servers) {
  describe(`diagnoses without a model (${server})`, () => {
    let saferoom, api, lines, ids;
    const errorAt = (zero, pattern) =>
      ids[
        lines.findIndex(({ message, timestamp }) => pattern.test(message) && timestamp >= iso(zero))
      ];
    const diagnose = async (order) => finished(api, (await api.ok("POST", "/diagnoses", order)).id);
    const refusal = async (...call) => {
      const { status, json } = await api.call(...call);
      return `${status} ${json.code}`;
    };

    before(async () => {
      saferoom = await startSaferoom({ server });
      api = saferoom.api;
      const bug = passingBug(bugAt).filter(({ source }) => source !== "mailer");
      lines = [...bug, ...badDeploy(deployAt)];
      ({ ids } = await api.ok("POST", "/errors", lines));
    });
    after(() => saferoom.stop());

    test("a symptom is traced to the error that led it, and the deploy before", async () => {
      const error_id = errorAt(deployAt, /upstream/);
      const { group_id } = await api.ok("GET", `/errors/${error_id}`);
      const window = { from: iso(deployAt - 15 * MINUTE), to: iso(deployAt + 15 * MINUTE) };
      for (const order of [{ error_id }, { group_id }, window]) {
        const { diagnosis } = await diagnose(order);
        assert.match(diagnosis.summary, /^"upstream timed out.*\(gateway\)/);
        assert.ok(
          diagnosis.summary.includes(`spiked at about ${clock(deployAt - 125_000)}`),
          diagnosis.summary,
        );
        assert.match(
          diagnosis.likely_cause,
          /QueuePool.*25 s earlier.*90 s after "Deployed orders 2\.14\.0/,
        );
        assert.match(diagnosis.next_actions[0], /roll orders back from 2\.14\.0 to 2\.13\.4/);
        assert.match(diagnosis.next_actions.at(-1), /stock\.py", line 41/);
        assert.doesNotMatch(JSON.stringify(diagnosis), /synonyms/);
      }
    });

    test("the analysis is labelled, costs nothing, and cites only its trail", async () => {
      const run = await diagnose({ error_id: errorAt(deployAt, /upstream/) });
      const { label, model, citations, evidence, dropped_citations } = run.diagnosis;
      assert.match(label, /without a model/);
      assert.deepEqual([model, run.tokens, dropped_citations], [null, { input: 0, output: 0 }, 0]);
      assert.deepEqual(
        [run.subject.from, run.subject.to],
        [iso(deployAt - 15 * MINUTE), iso(deployAt + 15 * MINUTE)],
      );
      assert.ok(evidence.length > 3 && evidence.every((finding) => finding.ids.length));
      assert.match(evidence.at(-1).text, /probably unrelated.*mailbox full/);
      for (const { id, event_seq } of citations) {
        assert.ok(JSON.stringify(run.events[event_seq - 1].result).includes(id));
      }
      for (const { duration_ms, tool, error } of ofType(run.events, "evidence")) {
        assert.ok(duration_ms >= 0 && tool && !error);
      }
    });

    test("a warning that merely came first is not blamed for a passing bug", async () => {
      const { diagnosis } = await diagnose({ error_id: errorAt(bugAt, /TypeError/) });
      assert.ok(diagnosis.summary.includes(`last seen at ${clock(bugAt + 178_000)}`));
      assert.doesNotMatch(diagnosis.likely_cause, /stale/);
      assert.match(diagnosis.next_actions.join(), /total \(\/srv\/cart\/basket\.js:57:18\)/);
    });

    test("an old error is called old, and a trace still finds an old cause", async () => {
      const old = await diagnose({ error_id: errorAt(deployAt, /Bounce/) });
      assert.match(old.diagnosis.likely_cause, /did not begin or grow in this window/);
      const late = await diagnose({
        from: iso(deployAt + 5 * MINUTE),
        to: iso(deployAt + 10 * MINUTE),
      });
      assert.match(late.diagnosis.likely_cause, /start with "TimeoutError: QueuePool/);
    });

    test("an empty window is reported as empty", async () => {
      const { diagnosis } = await diagnose({
        from: "2020-01-01T00:00:00Z",
        to: "2020-01-02T00:00:00Z",
      });
      assert.match(diagnosis.summary, /24 hours .* hold 0 errors/);
      assert.deepEqual(diagnosis.citations, []);
    });

    test("a bad order is refused with its cause", async () => {
      const error_id = ids[0];
      const orders = {
        "400 invalid_subject": [{}, { error_id, group_id: error_id }],
        "400 invalid_window": [
          { from: iso(bugAt), to: iso(bugAt + 25 * HOUR) },
          { from: iso(bugAt), to: iso(bugAt - 1) },
        ],
        "404 error_not_found": [{ error_id: "00000000000000ff" }],
        "404 group_not_found": [{ group_id: "nothing" }],
        "413 question_too_long": [{ error_id, question: "?".repeat(4001) }],
      };
      for (const [wanted, bodies] of Object.entries(orders)) {
        for (const body of bodies) assert.equal(await refusal("POST", "/diagnoses", body), wanted);
      }
      assert.equal(await refusal("GET", "/diagnoses?status=done"), "400 invalid_status");
      assert.equal(await refusal("GET", "/diagnoses/1/events"), "404 diagnosis_not_found");
      const { id } = await diagnose({ error_id });
      assert.equal(await refusal("POST", `/diagnoses/${id}/cancel`), "409 already_finished");
      assert.equal(await refusal("POST", `/diagnoses/${id}/retry`), "409 not_retryable");
    });

    test("an Idempotency-Key makes one run, however many times it is sent at once", async () => {
      const headers = { "idempotency-key": "alert-17" };
      const post = (error_id) => api.call("POST", "/diagnoses", { error_id }, headers);
      const replies = await Promise.all(Array.from({ length: 6 }, () => post(ids[0])));
      const { id } = replies[0].json;
      for (const reply of replies) assert.deepEqual([reply.status, reply.json.id], [202, id]);
      assert.equal(replies[0].headers.location, `/api/v1/diagnoses/${id}`);
      assert.equal((await post(ids[1])).json.code, "idempotency_key_reused");
      await finished(api, id);
    });

    test("runs are paged newest first, and events from where one left off", async () => {
      const { diagnoses } = await api.ok("GET", "/diagnoses");
      const paged = [];
      for (let cursor = ""; cursor !== null;) {
        const page = await api.ok("GET", `/diagnoses?status=succeeded&limit=3&cursor=${cursor}`);
        paged.push(...page.diagnoses);
        cursor = page.next_cursor;
      }
      assert.ok(paged.length > 6 && paged.every((run, i) => !i || run.id < paged[i - 1].id));
      assert.deepEqual(paged, diagnoses);
      assert.deepEqual(await api.ok("GET", "/diagnoses?status=failed"), {
        diagnoses: [],
        next_cursor: null,
      });
      const since = (seq) => api.ok("GET", `/diagnoses/${paged[0].id}/events?since=${seq}`);
      const { events, next } = await since(0);
      assert.deepEqual(await since(2), { events: events.slice(2), next });
      assert.deepEqual(await since(next), { events: [], next });
    });

    test("operators diagnose, admins raise the budget, and others do neither", async () => {
      const as = async (role, more) =>
        api.as((await api.ok("POST", "/keys", { role, ...more })).key);
      const operator = await as("operator");
      const { id } = await operator.ok("POST", "/diagnoses", { error_id: ids[0] });
      assert.equal((await operator.ok("GET", "/budget")).left, 480_000);
      assert.equal((await operator.call("PUT", "/budget", { limit: 500_000 })).status, 403);
      assert.equal((await api.call("PUT", "/budget", { limit: 1000 })).status, 400);
      for (const other of [await as("ingest"), await as("agent", { projects: ["*"] })]) {
        for (const route of [
          "/diagnoses",
          `/diagnoses/${id}`,
          `/diagnoses/${id}/events`,
          "/budget",
        ]) {
          assert.equal((await other.call("GET", route)).status, 403);
        }
        for (const route of ["/diagnoses", `/diagnoses/${id}/cancel`, `/diagnoses/${id}/retry`]) {
          assert.equal((await other.call("POST", route)).status, 403);
        }
      }
    });
  });
}
