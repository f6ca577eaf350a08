paths:
  /api/v1/diagnoses:
    post:
      operationId: createDiagnosis
      summary: Queue a diagnosis
      description: >-
        Give `error_id`, `group_id`, or both `from` and `to`. For admin and operator keys, as are
        all the calls on diagnoses.
      tags: [Diagnoses]
      parameters:
        - name: Idempotency-Key
          in: header
          description: The same request under it again gives the first run. Another gets 409.
          schema: { type: string, maxLength: 255 }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                error_id: { type: string, description: The run sees 15 minutes either side of it. }
                group_id: { type: string }
                from: { type: string, format: date-time }
                to: { type: string, format: date-time, description: At most 24 hours after `from`. }
                question: { type: string, description: "For the model, in up to 4,000 bytes." }
      responses:
        "202":
          description: The run.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Run" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listDiagnoses
      summary: List runs, newest first
      tags: [Diagnoses]
      parameters:
        - name: status
          in: query
          description: One status, or several with commas between.
          schema: { type: string, examples: ["queued,running"] }
        - name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
        - name: cursor
          in: query
          schema: { type: string }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [diagnoses, next_cursor]
                properties:
                  diagnoses: { type: array, items: { $ref: "#/components/schemas/Run" } }
                  next_cursor: { type: [string, "null"] }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/diagnoses/{id}:
    get:
      operationId: getDiagnosis
      summary: Read a run, with its diagnosis once it has one
      tags: [Diagnoses]
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Run" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/diagnoses/{id}/events:
    get:
      operationId: listDiagnosisEvents
      summary: Read a run's trail
      tags: [Diagnoses]
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
        - name: since
          in: query
          description: The `next` of an earlier reply.
          schema: { type: integer, minimum: 0, default: 0 }
      responses:
        "200":
          description: Every event after `since`, in order.
          content:
            application/json:
              schema:
                type: object
                required: [events, next]
                properties:
                  events: { type: array, items: { $ref: "#/components/schemas/RunEvent" } }
                  next: { type: integer }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/diagnoses/{id}/cancel:
    post:
      operationId: cancelDiagnosis
      summary: Cancel a run
      description: A run that has already succeeded or failed gets 409.
      tags: [Diagnoses]
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        "202":
          description: The run, which is already cancelled.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Run" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/diagnoses/{id}/retry:
    post:
      operationId: retryDiagnosis
      summary: Queue a new run that keeps the finished steps
      description: Only of a run that failed or was cancelled; any other gets 409.
      tags: [Diagnoses]
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
        - { name: Idempotency-Key, in: header, schema: { type: string, maxLength: 255 } }
      responses:
        "202":
          description: The new run, or the retry that is already under way.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Run" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/budget:
    get:
      operationId: getBudget
      summary: Read today's token budget
      tags: [Diagnoses]
      responses:
        "200":
          description: The budget.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Budget" }
        default: { $ref: "#/components/responses/Problem" }
    put:
      operationId: raiseBudget
      summary: Raise today's token budget
      description: For admin keys. The limit goes back to `diagnoses.daily_tokens` at `resets_at`.
      tags: [Diagnoses]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [limit]
              properties:
                limit: { type: integer, description: At least `diagnoses.daily_tokens`. }
      responses:
        "200":
          description: The budget.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Budget" }
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    RunStatus:
      enum: [queued, running, succeeded, failed, cancelled]
    RunTokens:
      type: object
      required: [input, output]
      properties:
        input: { type: integer }
        output: { type: integer }
        estimated: { const: true, description: "In an event, if the provider gave no count." }
    RunError:
      type: [object, "null"]
      required: [code, message]
      properties:
        code: { type: string, description: diagnoses.md lists them. }
        message: { type: string }
    Run:
      type: object
      required: [id, status, phase, step, attempt, subject, heartbeat_at, deadline_at, tokens, error, diagnosis]
      properties:
        id: { type: string }
        status: { $ref: "#/components/schemas/RunStatus" }
        phase: { enum: [calling_model, collecting_evidence, waiting_to_retry, null] }
        step: { type: [string, "null"], description: The key of the present step or the last. }
        attempt: { type: integer, description: "At that step, from 1; 0 before any step." }
        subject:
          type: object
          properties:
            kind: { enum: [error, group, window] }
            title: { type: [string, "null"], description: "The group's, while it is stored." }
            error_id: { type: [string, "null"], description: "For a group, its latest error." }
            group_id: { type: [string, "null"] }
            from: { type: string, format: date-time }
            to: { type: string, format: date-time }
        question: { type: [string, "null"] }
        retry_of: { type: [string, "null"] }
        created_at: { type: string, format: date-time }
        started_at: { type: [string, "null"], format: date-time }
        finished_at: { type: [string, "null"], format: date-time }
        heartbeat_at: { type: [string, "null"], format: date-time }
        deadline_at: { type: string, format: date-time }
        retry_at: { type: [string, "null"], format: date-time, description: While waiting to retry. }
        tokens: { $ref: "#/components/schemas/RunTokens" }
        token_budget: { type: integer }
        error: { $ref: "#/components/schemas/RunError" }
        diagnosis: { $ref: "#/components/schemas/Diagnosis" }
        worker_seen_at: { type: [string, "null"], format: date-time, description: Only while queued. }
        notice: { type: string, description: "Only while queued: the same, in words." }
    Diagnosis:
      type: [object, "null"]
      description: Its texts come from logs or a model. Show them as text, never as markup.
      required: [summary, evidence, likely_cause, next_actions, citations, model, label]
      properties:
        summary: { type: string }
        evidence:
          type: array
          items:
            type: object
            required: [text, ids]
            properties:
              text: { type: string }
              ids: { type: array, items: { type: string }, description: Each is in `citations`. }
        likely_cause: { type: [string, "null"] }
        next_actions: { type: array, items: { type: string } }
        citations:
          type: array
          items:
            type: object
            required: [id, type, event_seq]
            properties:
              id: { type: string }
              type: { enum: [error, group] }
              event_seq: { type: [integer, "null"], description: The event that first showed it. }
        dropped_citations: { type: integer, description: How many ids named nothing. }
        model: { type: [string, "null"], description: Null for the built-in analysis. }
        label: { type: string, description: "Who made it, in words." }
    RunEvent:
      type: object
      required: [seq, key, type, at]
      properties:
        seq: { type: integer }
        key: { type: string, description: Unique in the run. It equals `step` if it finished one. }
        type: { enum: [queued, started, evidence, model_request, model_reply, step_failed, finished] }
        at: { type: string, format: date-time, description: When it was recorded. }
        step: { type: string }
        attempt: { type: integer }
        duration_ms: { type: integer }
        kept_from: { type: string, description: The earlier run that took and paid for this step. }
        worker: { type: string, description: "started: the worker that took the run." }
        resumed: { type: boolean, description: "started: whether another had it before." }
        tool: { type: string, description: "evidence: the tool, or `digest`." }
        arguments: { type: [object, "null"], description: "evidence: null if they were broken." }
        result: { type: object, description: "evidence: absent if there is an `error`." }
        protocol: { enum: [openai, anthropic] }
        request: { type: object, description: "model_request: the body that was sent." }
        reserved: { $ref: "#/components/schemas/RunTokens" }
        model: { type: string }
        text: { type: string, description: "model_reply: the model's words." }
        tool_calls:
          type: array
          items:
            type: object
            properties:
              id: { type: string }
              name: { type: string }
              arguments: { type: [object, "null"] }
        message: { type: [object, "null"], description: "model_reply: the turn as it is replayed." }
        request_bytes: { type: integer }
        tokens: { $ref: "#/components/schemas/RunTokens" }
        error: { $ref: "#/components/schemas/RunError" }
        detail: { type: [string, "null"], description: "step_failed: the provider's words, redacted." }
        retry_at: { type: [string, "null"], format: date-time }
        status: { $ref: "#/components/schemas/RunStatus" }
        last_step: { type: [string, "null"], description: "finished: where the run stood." }
    Budget:
      type: object
      required: [limit, used, reserved, left, resets_at]
      properties:
        limit: { type: integer }
        used: { type: integer }
        reserved: { type: integer, description: By calls in flight. }
        left: { type: integer }
        resets_at: { type: string, format: date-time }
