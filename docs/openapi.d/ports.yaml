paths:
  /api/v1/projects/{project}/ports:
    parameters: [ { $ref: "#/components/parameters/Project" } ]
    get:
      operationId: listPorts
      tags: [ Previews ]
      summary: List the ports being served
      description: For viewer tokens, and admin and agent keys.
      responses:
        "200":
          description: The ports.
          content:
            application/json:
              schema:
                type: object
                required: [ ports ]
                properties:
                  ports: { type: array, items: { $ref: "#/components/schemas/Port" } }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: serveDefaultPort
      tags: [ Previews ]
      summary: Serve a folder, on port 5173 unless `port` is given
      description: For admin and agent keys.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/ServeOrder" } } }
      responses:
        "200":
          description: The port, and how its page started.
          content: { application/json: { schema: { $ref: "#/components/schemas/Served" } } }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/ports/{port}:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - name: port
        in: path
        required: true
        schema: { type: integer, minimum: 1, maximum: 65535 }
    put:
      operationId: serve
      tags: [ Previews ]
      summary: Serve a folder, and wait for its page to load
      description: For admin and agent keys.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/ServeOrder" } } }
      responses:
        "200":
          description: The port, and how its page started.
          content: { application/json: { schema: { $ref: "#/components/schemas/Served" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: getPort
      tags: [ Previews ]
      summary: Get a port
      description: For viewer tokens, and admin and agent keys.
      responses:
        "200":
          description: The port.
          content: { application/json: { schema: { $ref: "#/components/schemas/Port" } } }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: stopPort
      tags: [ Previews ]
      summary: Stop a port, and end its links
      description: For admin and agent keys.
      responses:
        "204": { description: Done. }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/ports/{port}/manifest:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - name: port
        in: path
        required: true
        schema: { type: integer, minimum: 1, maximum: 65535 }
    get:
      operationId: getManifest
      tags: [ Previews ]
      summary: List the files of a rev
      description: For viewer tokens, and admin and agent keys.
      responses:
        "200":
          description: The rev.
          content:
            application/json:
              schema:
                type: object
                required: [ rev, entry, files ]
                properties:
                  rev: { type: integer }
                  entry: { type: string }
                  files:
                    type: array
                    items:
                      type: object
                      required: [ path, sha256, size ]
                      properties:
                        path: { type: string }
                        sha256: { type: string }
                        size: { type: integer }
                  limits:
                    type: object
                    properties:
                      files: { type: integer }
                      file_bytes: { type: integer }
                      bytes: { type: integer }
        default: { $ref: "#/components/responses/Problem" }
      parameters:
        - name: rev
          in: query
          description: The current one by default.
          schema: { type: integer }
  /api/v1/projects/{project}/ports/{port}/logs:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - name: port
        in: path
        required: true
        schema: { type: integer, minimum: 1, maximum: 65535 }
    get:
      operationId: getLogs
      tags: [ Previews ]
      summary: Read a port's console
      description: For admin and agent keys.
      parameters:
        - name: since
          in: query
          description: The `next` of an earlier reply.
          schema: { type: integer }
        - name: wait_ms
          in: query
          description: The longest to wait; 25000 at most.
          schema: { type: integer }
      responses:
        "200":
          description: The lines since the cursor.
          content:
            application/json:
              schema:
                type: object
                required:
                  - rev
                  - state
                  - entries
                  - first_error
                  - next
                  - reset
                  - retry_ms
                  - text
                properties:
                  rev: { type: integer }
                  state: { $ref: "#/components/schemas/PortState" }
                  entries:
                    type: array
                    items: { $ref: "#/components/schemas/ConsoleEntry" }
                  first_error:
                    oneOf: [ { $ref: "#/components/schemas/ConsoleEntry" }, { type: "null" } ]
                  next: { type: integer }
                  reset: { type: boolean }
                  retry_ms: { type: integer }
                  text: { type: string }
        default: { $ref: "#/components/responses/Problem" }
    post:
      operationId: reportConsole
      tags: [ Previews ]
      summary: Report what a rev did
      description: For host tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [ rev ]
              properties:
                rev: { type: integer }
                entries:
                  type: array
                  items: { $ref: "#/components/schemas/ConsoleEntry" }
                  maxItems: 500
                state: { type: string, enum: [ ready, hung, stopped ] }
                load_ms: { type: integer }
                client: { type: string }
      responses:
        "204": { description: Done. }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/events:
    parameters: [ { $ref: "#/components/parameters/Project" } ]
    get:
      operationId: getEvents
      tags: [ Previews ]
      summary: Wait for news of the project's ports
      description: For viewer tokens, and admin and agent keys.
      parameters:
        - name: since
          in: query
          description: The `next` of an earlier reply.
          schema: { type: integer }
        - name: wait_ms
          in: query
          description: The longest to wait; 25000 at most.
          schema: { type: integer }
        - name: client
          in: query
          description: A host's random name. It says that the preview is open.
          schema: { type: string, pattern: "^[a-z0-9-]{1,64}$" }
        - name: port
          in: query
          description: The only port that this host shows.
          schema: { type: integer }
        - name: in_tab
          in: query
          description: 1 if this host has no preview site, and so cannot run snippets.
          schema: { type: integer }
      responses:
        "200":
          description: The events since the cursor.
          content:
            application/json:
              schema:
                type: object
                required: [ events, next, reset, retry_ms ]
                properties:
                  events:
                    type: array
                    items:
                      type: object
                      required: [ seq, type ]
                      properties:
                        seq: { type: integer }
                        type: { type: string, enum: [ rev, stop, error, run_js ] }
                        port: { type: integer }
                        rev: { type: integer }
                        id: { type: string, description: The run to claim. }
                  next: { type: integer }
                  reset: { type: boolean }
                  retry_ms:
                    type: integer
                    description: How long to wait before asking again.
                  ports:
                    type: array
                    items: { $ref: "#/components/schemas/Port" }
                    description: Present with any event, a reset, or no `since`.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/hosts/{client}:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - { name: client, in: path, required: true, schema: { type: string } }
    delete:
      operationId: leave
      tags: [ Previews ]
      summary: Say that a host has closed the preview
      description: For host tokens, and admin and agent keys.
      responses:
        "204": { description: Done. }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/run-js:
    parameters: [ { $ref: "#/components/parameters/Project" } ]
    post:
      operationId: runJs
      tags: [ Previews ]
      summary: Run a module in a host's browser
      description: For admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [ code ]
              properties:
                code: { type: string }
                page: { type: string, description: An HTML file to run it in. }
                port: { type: integer, description: The port whose folder is the root. }
      responses:
        "200":
          description: What it printed.
          content:
            application/json:
              schema:
                type: object
                required: [ status, duration_ms, entries, text ]
                properties:
                  status: { type: string, enum: [ ok, error, timeout ] }
                  duration_ms: { type: integer }
                  entries:
                    type: array
                    items: { $ref: "#/components/schemas/ConsoleEntry" }
                  text: { type: string }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/runs/{id}/claim:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      operationId: claimRun
      tags: [ Previews ]
      summary: Take a run_js call; only the first host gets it
      description: For host tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                origin: { type: string, description: The session's preview origin. }
      responses:
        "200":
          description: What to run, and the relay page to run it in.
          content:
            application/json:
              schema:
                type: object
                required: [ code, url, timeout_ms ]
                properties:
                  code: { type: string }
                  url: { type: string }
                  timeout_ms: { type: integer }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/runs/{id}/result:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - { name: id, in: path, required: true, schema: { type: string } }
    post:
      operationId: finishRun
      tags: [ Previews ]
      summary: Report a claimed run
      description: For host tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [ status ]
              properties:
                status: { type: string, enum: [ ok, error, timeout ] }
                duration_ms: { type: integer }
                entries: { type: array, items: { $ref: "#/components/schemas/ConsoleEntry" } }
      responses:
        "204": { description: Done. }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/viewer-tokens:
    parameters: [ { $ref: "#/components/parameters/Project" } ]
    post:
      operationId: createViewerToken
      tags: [ Previews ]
      summary: Make a token for a browser
      description: For admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                role: { type: string, enum: [ host, guest ], default: guest }
                ttl:
                  type: integer
                  description: Seconds.
                  minimum: 1
                  maximum: 86400
                  default: 3600
      responses:
        "201":
          description: The token, shown this once.
          content:
            application/json:
              schema:
                type: object
                required: [ id, token, role, expires_at ]
                properties:
                  id: { type: string }
                  token: { type: string }
                  role: { type: string, enum: [ host, guest ] }
                  expires_at: { type: string, format: date-time }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/viewer-tokens/{id}:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - { name: id, in: path, required: true, schema: { type: string } }
    delete:
      operationId: revokeViewerToken
      tags: [ Previews ]
      summary: Revoke a token, and end its links
      description: For admin and agent keys.
      responses:
        "204": { description: Done. }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/viewer-session:
    parameters: [ { $ref: "#/components/parameters/Project" } ]
    post:
      operationId: startViewerSession
      tags: [ Previews ]
      summary: Judge a page's preview-origin meta tag, by the request's Origin
      description: For viewer tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                preview_origin:
                  type: [ string, "null" ]
                  description: The tag's content, or null if there is no tag.
      responses:
        "200":
          description: Where the page's previews run.
          content:
            application/json:
              schema:
                type: object
                required: [ role, expires_at, preview_origin, warning, in_tab_policy ]
                properties:
                  role: { type: string, enum: [ host, guest ] }
                  expires_at: { type: [ string, "null" ] }
                  preview_origin: { type: [ string, "null" ] }
                  warning: { type: [ string, "null" ] }
                  in_tab_policy:
                    type: string
                    description: The CSP of a preview that runs in the tab, and of a download.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/ports/{port}/content:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - name: port
        in: path
        required: true
        schema: { type: integer, minimum: 1, maximum: 65535 }
    post:
      operationId: getRevContent
      tags: [ Previews ]
      summary: Fetch a rev's content by hash
      description: For viewer tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [ files ]
              properties:
                rev: { type: integer }
                files:
                  type: array
                  items:
                    type: object
                    required: [ sha256 ]
                    properties:
                      sha256: { type: string }
                      offset: { type: integer }
                      length: { type: integer }
      responses:
        "200":
          description: The bytes, one part after another; 32 MiB at most.
          content: { application/octet-stream: {} }
        default: { $ref: "#/components/responses/Problem" }
  /static/{name}:
    parameters: [ { name: name, in: path, required: true, schema: { type: string } } ]
    get:
      operationId: getScript
      tags: [ Previews ]
      summary: A script of the browser code; saferoom.js defines <saferoom-preview>
      security: []
      responses: { "200": { description: The script., content: { text/javascript: {} } } }
  /api/v1/projects/{project}/ports/{port}/screenshot:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - name: port
        in: path
        required: true
        schema: { type: integer, minimum: 1, maximum: 65535 }
    get:
      operationId: getScreenshot
      tags: [ Previews ]
      summary: Picture the preview, with the latest write, in the unattended browser
      description: For admin and agent keys.
      parameters:
        - name: width
          in: query
          schema: { type: integer, minimum: 100, maximum: 2560, default: 1280 }
        - name: height
          in: query
          schema: { type: integer, minimum: 100, maximum: 2560, default: 800 }
      responses:
        "200":
          description: The picture. The Saferoom-Rev header names its rev.
          content: { image/png: {} }
        default: { $ref: "#/components/responses/Problem" }
  /.saferoom/unattended:
    get:
      operationId: getUnattendedPage
      tags: [ Previews ]
      summary: The empty page that the unattended browser opens
      security: []
      responses: { "200": { description: The page., content: { text/html: {} } } }
components:
  schemas:
    PortState: { type: string, enum: [ ready, loading, no_viewer, hung, stopped ] }
    Port:
      type: object
      required: [ port, rev, state, dir, entry, files, bytes, error ]
      properties:
        port: { type: integer }
        rev: { type: integer }
        state: { $ref: "#/components/schemas/PortState" }
        dir: { type: [ string, "null" ] }
        entry: { type: [ string, "null" ] }
        files: { type: integer }
        bytes: { type: integer }
        error:
          type: [ string, "null" ]
          description: Why the folder as it is now is not served.
    ServeOrder:
      type: object
      properties:
        dir: { type: string }
        entry: { type: string }
        include: { type: array, items: { type: string } }
        wait_ms: { type: integer, default: 2000 }
        port: { type: integer, description: For POST alone., default: 5173 }
    Served:
      allOf:
        - { $ref: "#/components/schemas/Port" }
        - type: object
          required: [ load_ms, errors, warnings, missing, next, retry_ms, text ]
          properties:
            load_ms: { type: [ integer, "null" ] }
            errors: { type: array, items: { $ref: "#/components/schemas/ConsoleEntry" } }
            warnings: { type: array, items: { $ref: "#/components/schemas/ConsoleEntry" } }
            missing: { type: array, items: { type: string } }
            next: { type: integer, description: The console's cursor. }
            retry_ms: { type: integer }
            text: { type: string, description: "The same, for a model." }
    ConsoleEntry:
      type: object
      required: [ level, text ]
      properties:
        seq: { type: integer, readOnly: true }
        rev: { type: integer, readOnly: true }
        level: { type: string, enum: [ log, info, debug, warn, error ] }
        text: { type: string }
        source: { type: [ string, "null" ] }
        line: { type: [ integer, "null" ] }
        column: { type: [ integer, "null" ] }
        count: { type: integer }
