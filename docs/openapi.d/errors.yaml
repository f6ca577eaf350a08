paths:
  /api/v1/errors:
    post:
      operationId: addErrors
      summary: Add errors and log lines
      description: For admin and ingest keys. The body may be compressed with gzip, deflate or br.
      parameters:
        - name: Idempotency-Key
          in: header
          description: For 24 hours, the same key and body are stored once and get the same reply.
          schema: { type: string, minLength: 1, maxLength: 255 }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/NewError"
                - type: array
                  maxItems: 100000
                  items: { $ref: "#/components/schemas/NewError" }
          application/x-ndjson:
            schema: { type: string, description: One NewError a line. }
      responses:
        "200": &intake
          description: The accepted errors are on disk.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ErrorIntake" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listErrors
      summary: List errors and log lines, newest first
      parameters:
        - &from { name: from, in: query, schema: { type: string, format: date-time } }
        - &to { name: to, in: query, schema: { type: string, format: date-time } }
        - &level
          name: level
          in: query
          description: One or more levels, with commas between.
          schema: { type: string }
        - &source { name: source, in: query, schema: { type: string } }
        - &environment { name: environment, in: query, schema: { type: string } }
        - &group { name: group_id, in: query, schema: { type: string } }
        - { name: release, in: query, schema: { type: string } }
        - { name: trace_id, in: query, schema: { type: string } }
        - &q
          name: q
          in: query
          description: Whole words and quoted phrases, all of which must appear.
          schema: { type: string, maxLength: 1000 }
        - &limit
          name: limit
          in: query
          schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
        - &cursor { name: cursor, in: query, schema: { type: string } }
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [errors, next_cursor]
                properties:
                  errors: { type: array, items: { $ref: "#/components/schemas/StoredError" } }
                  next_cursor: { type: [string, "null"] }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/errors/{id}:
    get:
      operationId: getError
      summary: Get an error
      parameters:
        - &id { name: id, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The error.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/StoredError" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/error-groups:
    get:
      operationId: listErrorGroups
      summary: List the groups that have errors in a window
      parameters:
        - *from
        - *to
        - *level
        - *source
        - *environment
        - *group
        - *q
        - name: sort
          in: query
          schema: { type: string, enum: [count, last_seen], default: count }
        - *limit
        - *cursor
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [groups, next_cursor]
                properties:
                  groups: { type: array, items: { $ref: "#/components/schemas/ErrorGroup" } }
                  next_cursor: { type: [string, "null"] }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/error-groups/{id}:
    get:
      operationId: getErrorGroup
      summary: Get a group
      parameters: [*id, *from, *to, *level, *source, *environment]
      responses:
        "200":
          description: The group.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ErrorGroup" }
        default: { $ref: "#/components/responses/Problem" }
  /api/{number}/envelope/:
    post:
      operationId: addSentryEnvelope
      summary: Add the events and logs of a Sentry envelope
      description: Open to any origin. The ingest key may also be in the envelope's dsn.
      security: []
      parameters: &sentry
        - name: number
          in: path
          required: true
          description: The DSN's project number, which is ignored.
          schema: { type: string }
        - { name: sentry_key, in: query, description: An ingest key., schema: { type: string } }
        - name: X-Sentry-Auth
          in: header
          description: Holds sentry_key=KEY.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/x-sentry-envelope:
            schema: { type: string }
      responses:
        "200": *intake
        default: { $ref: "#/components/responses/Problem" }
  /api/{number}/store/:
    post:
      operationId: addSentryEvent
      summary: Add one event from an older Sentry SDK
      description: Open to any origin.
      security: []
      parameters: *sentry
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object }
      responses:
        "200": *intake
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    ErrorLevel: { type: string, enum: [debug, info, warning, error, fatal] }
    NewError:
      type: object
      description: >-
        A message is needed. The names that common loggers use, such as msg and time, work too.
        Other members go into the context.
      properties:
        message: { type: string }
        level: { type: [string, integer], default: error }
        timestamp: { type: [string, number] }
        source: { type: string }
        environment: { type: string }
        release: { type: string }
        trace_id: { type: string }
        stack: { type: [string, array] }
        fingerprint: { type: [string, array] }
        context: { type: object }
    ErrorIntake:
      type: object
      required: [accepted, ids, rejected]
      properties:
        id: { type: [string, "null"], description: "On Sentry's routes, the event_id." }
        accepted: { type: integer }
        ids: { type: array, items: { type: string }, description: In the order of the input. }
        rejected:
          type: array
          items:
            type: object
            required: [index, detail]
            properties:
              index: { type: integer, description: From 0. A blank line is no item. }
              detail: { type: string }
    StoredError:
      type: object
      required: [id, group_id, timestamp, level, message, received_at]
      properties:
        id: { type: string }
        group_id: { type: string }
        timestamp: { type: string, format: date-time }
        level: { $ref: "#/components/schemas/ErrorLevel" }
        message: { type: string }
        source: { type: [string, "null"] }
        environment: { type: [string, "null"] }
        release: { type: [string, "null"] }
        trace_id: { type: [string, "null"] }
        stack: { type: [string, "null"] }
        context: { type: [object, "null"] }
        received_at: { type: string, format: date-time }
    ErrorGroup:
      type: object
      required: [id, title, level, grouped_by, count, total, first_seen, last_seen, trend]
      properties:
        id: { type: string }
        title: { type: string, description: "The message, with <*> for what varies." }
        level: { $ref: "#/components/schemas/ErrorLevel", description: The highest seen. }
        source: { type: [string, "null"], description: Of its first error. }
        grouped_by: { type: string, enum: [fingerprint, stack, template] }
        count: { type: integer, description: The errors that pass the filters other than q. }
        total: { type: integer, description: "All that were seen, kept or not." }
        first_seen: { type: string, format: date-time }
        last_seen: { type: string, format: date-time }
        last_error_id: { type: string }
        trend:
          type: object
          required: [from, step_seconds, counts]
          properties:
            from: { type: string, format: date-time }
            step_seconds: { type: integer }
            counts: { type: array, maxItems: 31, items: { type: integer } }
