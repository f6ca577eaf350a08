openapi: 3.1.0
info:
  title: Saferoom
  version: 0.1.0
  description: The API of the app host. api.md is the guide to it, and lists the error codes.
  license: {name: MIT, identifier: MIT}
servers:
  - {url: "http://localhost:8080", description: saferoom dev}
security:
  - key: []
paths:
  /healthz:
    get:
      operationId: checkHealth
      tags: [Health]
      summary: Check that the API and its store answer
      security: []
      responses:
        "200":
          description: They do.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/healthz:
    get:
      operationId: checkApiHealth
      tags: [Health]
      summary: Check that the API and its store answer
      security: []
      responses:
        "200":
          description: They do.
          content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/status:
    get:
      operationId: getStatus
      tags: [Health]
      summary: How the programs, the worker and the disk are doing
      description: >
        For admin, operator and monitor keys.
      responses:
        "200":
          description: The status.
          content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
        default: {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: getMetrics
      tags: [Health]
      summary: Metrics for Prometheus
      description: >
        For admin, operator and monitor keys. monitoring.md lists them.
      responses:
        "200":
          description: The Prometheus text format.
          content: {text/plain: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/keys:
    post:
      operationId: createKey
      tags: [Keys]
      summary: Create a key
      description: >
        For admin keys.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/KeyOrder"}}}
      responses:
        "201":
          description: The key. Its secret is shown only here.
          content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listKeys
      tags: [Keys]
      summary: List the live keys, oldest first
      description: >
        For admin keys.
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page of keys, without their secrets.
          content:
            application/json:
              schema:
                type: object
                required: [keys, next_cursor]
                properties:
                  keys: {type: array, items: {$ref: "#/components/schemas/Key"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/keys/{id}:
    parameters:
      - {$ref: "#/components/parameters/Id"}
    delete:
      operationId: revokeKey
      tags: [Keys]
      summary: Revoke a key, and end its links and viewer tokens
      description: >
        For admin keys.
      responses:
        "204":
          description: Revoked.
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/signing-key/rotate:
    post:
      operationId: rotateSigningKey
      tags: [Operating]
      summary: Replace the key that signs links
      description: >
        For admin keys. It takes just over a second. Live links go on working, unless `leaked`.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                leaked: {type: boolean, description: End every link and forget the old keys.}
      responses:
        "200":
          description: A new key signs links.
          content:
            application/json:
              schema:
                type: object
                required: [leaked, links_ended, links_kept, old_keys_until]
                properties:
                  leaked: {type: boolean}
                  links_ended: {type: integer}
                  links_kept: {type: integer}
                  old_keys_until:
                    type: [string, "null"]
                    format: date-time
                    description: The latest that renewals can keep a link of an old key alive.
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/audit:
    get:
      operationId: listAuditEntries
      tags: [Operating]
      summary: Read the audit trail, newest first
      description: >
        For admin keys. operating.md lists the actions.
      parameters:
        - {name: action, in: query, description: An action or its first word., schema: {type: string}}
        - name: id
          in: query
          description: The key that acted, or the key, link or diagnosis that was acted on.
          schema: {type: string}
        - {name: project, in: query, schema: {type: string}}
        - {name: from, in: query, schema: {type: string, format: date-time}}
        - {name: to, in: query, description: Not included., schema: {type: string, format: date-time}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page of entries.
          content:
            application/json:
              schema:
                type: object
                required: [entries, next_cursor]
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects:
    get:
      operationId: listProjects
      tags: [Projects]
      summary: List the projects that the key may use, by name
      description: >
        For admin and agent keys.
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page of projects.
          content:
            application/json:
              schema:
                type: object
                required: [projects, next_cursor]
                properties:
                  projects: {type: array, items: {$ref: "#/components/schemas/Project"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}:
    parameters:
      - {$ref: "#/components/parameters/Project"}
    get:
      operationId: getProject
      tags: [Projects]
      summary: Get a project's usage and limits
      description: >
        For admin and agent keys.
      responses:
        "200":
          description: The project.
          content: {application/json: {schema: {$ref: "#/components/schemas/Project"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteProject
      tags: [Projects]
      summary: Erase a project and end its links
      description: >
        For admin and agent keys.
      responses:
        "204":
          description: Erased.
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/files:
    parameters:
      - {$ref: "#/components/parameters/Project"}
    get:
      operationId: listFiles
      tags: [Files]
      summary: List the current files, by path
      description: >
        For admin and agent keys.
      parameters:
        - {name: dir, in: query, description: Only under this folder., schema: {type: string}}
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page of files, 1,000 by default.
          content:
            application/json:
              schema:
                type: object
                required: [files, next_cursor]
                properties:
                  files: {type: array, items: {$ref: "#/components/schemas/File"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/files/{path}:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - {$ref: "#/components/parameters/Path"}
    put:
      operationId: writeFile
      tags: [Files]
      summary: Write a file
      description: >
        For admin and agent keys. The first write creates the project. The same bytes again make no
        new version.
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
        - {$ref: "#/components/parameters/IfNoneMatch"}
      requestBody:
        content: {application/octet-stream: {}}
      responses:
        "200":
          description: The file. The ETag is its SHA-256.
          content: {application/json: {schema: {$ref: "#/components/schemas/WrittenFile"}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: readFile
      tags: [Files]
      summary: Read a file
      description: >
        For admin and agent keys. Takes HEAD, Range and If-None-Match.
      parameters:
        - {name: version, in: query, schema: {type: integer, minimum: 1}}
      responses:
        "200":
          description: The bytes, as an inert attachment. The ETag is their SHA-256.
          content: {application/octet-stream: {}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteFile
      tags: [Files]
      summary: Delete a file, with its versions and links
      description: >
        For admin and agent keys.
      parameters:
        - {$ref: "#/components/parameters/IfMatch"}
      responses:
        "204":
          description: Deleted.
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/versions/{path}:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - {$ref: "#/components/parameters/Path"}
    get:
      operationId: listVersions
      tags: [Files]
      summary: List a file's versions, newest first
      description: >
        For admin and agent keys.
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page of versions.
          content:
            application/json:
              schema:
                type: object
                required: [versions, next_cursor]
                properties:
                  versions: {type: array, items: {$ref: "#/components/schemas/File"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/batch:
    parameters:
      - {$ref: "#/components/parameters/Project"}
    post:
      operationId: writeBatch
      tags: [Files]
      summary: Write many files as one change
      description: >
        For admin and agent keys. If the project lacks content that is named only by its hash,
        nothing is written, and the reply is 409 `content_missing` with the hashes in `missing`.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}
      responses:
        "200":
          description: What changed.
          content: {application/json: {schema: {$ref: "#/components/schemas/BatchResult"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/content/{sha256}:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - {name: sha256, in: path, required: true, schema: {$ref: "#/components/schemas/Sha256"}}
    put:
      operationId: stageContent
      tags: [Files]
      summary: Hold content for an hour, for a batch to name by its hash
      description: >
        For admin and agent keys.
      requestBody:
        content: {application/octet-stream: {}}
      responses:
        "204":
          description: Held.
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/links:
    parameters:
      - {$ref: "#/components/parameters/Project"}
    post:
      operationId: createLink
      tags: [Links]
      summary: Mint a link to a file or a port
      description: >
        For admin and agent keys. A viewer token may mint one to a port.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LinkOrder"}}}
      responses:
        "201":
          description: The link.
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listLinks
      tags: [Links]
      summary: List the live links, oldest first
      description: >
        For admin and agent keys.
      parameters:
        - {$ref: "#/components/parameters/Limit"}
        - {$ref: "#/components/parameters/Cursor"}
      responses:
        "200":
          description: A page of links.
          content:
            application/json:
              schema:
                type: object
                required: [links, next_cursor]
                properties:
                  links: {type: array, items: {$ref: "#/components/schemas/Link"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/links/{id}:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - {$ref: "#/components/parameters/Id"}
    delete:
      operationId: revokeLink
      tags: [Links]
      summary: Revoke a link
      description: >
        For admin and agent keys, and for viewer tokens on links that they made.
      responses:
        "204":
          description: Revoked.
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/links/{id}/renew:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - {$ref: "#/components/parameters/Id"}
    post:
      operationId: renewLink
      tags: [Links]
      summary: Extend a live link
      description: >
        For admin and agent keys, and for viewer tokens on links that they made. The address stays
        the same. A renewal never shortens a link, and stops at `renewable_until`.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Renewal"}}}
      responses:
        "200":
          description: The link.
          content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/ports:
    parameters: [{$ref: "#/components/parameters/Project"}]
    get:
      operationId: listPorts
      tags: [Previews]
      summary: List the ports being served
      description: For viewer tokens, and admin and agent keys.
      responses:
        "200":
          description: The ports.
          content:
            application/json:
              schema:
                type: object
                required: [ports]
                properties:
                  ports: {type: array, items: {$ref: "#/components/schemas/Port"}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: serveDefaultPort
      tags: [Previews]
      summary: Serve a folder, on port 5173 unless `port` is given
      description: For admin and agent keys.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/ServeOrder"}}}
      responses:
        "200":
          description: The port, and how its page started.
          content: {application/json: {schema: {$ref: "#/components/schemas/Served"}}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/ports/{port}:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - name: port
        in: path
        required: true
        schema: {type: integer, minimum: 1, maximum: 65535}
    put:
      operationId: serve
      tags: [Previews]
      summary: Serve a folder, and wait for its page to load
      description: For admin and agent keys.
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/ServeOrder"}}}
      responses:
        "200":
          description: The port, and how its page started.
          content: {application/json: {schema: {$ref: "#/components/schemas/Served"}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getPort
      tags: [Previews]
      summary: Get a port
      description: For viewer tokens, and admin and agent keys.
      responses:
        "200":
          description: The port.
          content: {application/json: {schema: {$ref: "#/components/schemas/Port"}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: stopPort
      tags: [Previews]
      summary: Stop a port, and end its links
      description: For admin and agent keys.
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/ports/{port}/manifest:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - name: port
        in: path
        required: true
        schema: {type: integer, minimum: 1, maximum: 65535}
    get:
      operationId: getManifest
      tags: [Previews]
      summary: List the files of a rev
      description: For viewer tokens, and admin and agent keys.
      responses:
        "200":
          description: The rev.
          content:
            application/json:
              schema:
                type: object
                required: [rev, entry, files]
                properties:
                  rev: {type: integer}
                  entry: {type: string}
                  files:
                    type: array
                    items:
                      type: object
                      required: [path, sha256, size]
                      properties:
                        path: {type: string}
                        sha256: {type: string}
                        size: {type: integer}
                  limits:
                    type: object
                    properties:
                      files: {type: integer}
                      file_bytes: {type: integer}
                      bytes: {type: integer}
        default: {$ref: "#/components/responses/Problem"}
      parameters:
        - name: rev
          in: query
          description: The current one by default.
          schema: {type: integer}
  /api/v1/projects/{project}/ports/{port}/logs:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - name: port
        in: path
        required: true
        schema: {type: integer, minimum: 1, maximum: 65535}
    get:
      operationId: getLogs
      tags: [Previews]
      summary: Read a port's console
      description: For admin and agent keys.
      parameters:
        - name: since
          in: query
          description: The `next` of an earlier reply.
          schema: {type: integer}
        - name: wait_ms
          in: query
          description: The longest to wait; 25000 at most.
          schema: {type: integer}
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
                  rev: {type: integer}
                  state: {$ref: "#/components/schemas/PortState"}
                  entries:
                    type: array
                    items: {$ref: "#/components/schemas/ConsoleEntry"}
                  first_error:
                    oneOf: [{$ref: "#/components/schemas/ConsoleEntry"}, {type: "null"}]
                  next: {type: integer}
                  reset: {type: boolean}
                  retry_ms: {type: integer}
                  text: {type: string}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: reportConsole
      tags: [Previews]
      summary: Report what a rev did
      description: For host tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [rev]
              properties:
                rev: {type: integer}
                entries:
                  type: array
                  items: {$ref: "#/components/schemas/ConsoleEntry"}
                  maxItems: 500
                state: {type: string, enum: [ready, hung, stopped]}
                load_ms: {type: integer}
                client: {type: string}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/events:
    parameters: [{$ref: "#/components/parameters/Project"}]
    get:
      operationId: getEvents
      tags: [Previews]
      summary: Wait for news of the project's ports
      description: For viewer tokens, and admin and agent keys.
      parameters:
        - name: since
          in: query
          description: The `next` of an earlier reply.
          schema: {type: integer}
        - name: Last-Event-ID
          in: header
          description: In place of `since`. The URL then stays the same, and a browser needs one preflight.
          schema: {type: integer}
        - name: wait_ms
          in: query
          description: The longest to wait; 25000 at most.
          schema: {type: integer}
        - name: client
          in: query
          description: A host's random name. It says that the preview is open.
          schema: {type: string, pattern: "^[a-z0-9-]{1,64}$"}
        - name: port
          in: query
          description: The only port that this host shows.
          schema: {type: integer}
        - name: in_tab
          in: query
          description: 1 if this host has no preview site, and so cannot run snippets.
          schema: {type: integer}
      responses:
        "200":
          description: The events since the cursor.
          content:
            application/json:
              schema:
                type: object
                required: [events, next, reset, retry_ms]
                properties:
                  events:
                    type: array
                    items:
                      type: object
                      required: [seq, type]
                      properties:
                        seq: {type: integer}
                        type: {type: string, enum: [rev, stop, error, run_js]}
                        port: {type: integer}
                        rev: {type: integer}
                        id: {type: string, description: The run to claim.}
                  next: {type: integer}
                  reset: {type: boolean}
                  retry_ms:
                    type: integer
                    description: How long to wait before asking again.
                  ports:
                    type: array
                    items: {$ref: "#/components/schemas/Port"}
                    description: Present with any event, a reset, or no `since`.
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/hosts/{client}:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - {name: client, in: path, required: true, schema: {type: string}}
    delete:
      operationId: leave
      tags: [Previews]
      summary: Say that a host has closed the preview
      description: For host tokens, and admin and agent keys.
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/run-js:
    parameters: [{$ref: "#/components/parameters/Project"}]
    post:
      operationId: runJs
      tags: [Previews]
      summary: Run a module in a host's browser
      description: For admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [code]
              properties:
                code: {type: string}
                page: {type: string, description: An HTML file to run it in.}
                port: {type: integer, description: The port whose folder is the root.}
      responses:
        "200":
          description: What it printed.
          content:
            application/json:
              schema:
                type: object
                required: [status, duration_ms, entries, text]
                properties:
                  status: {type: string, enum: [ok, error, timeout]}
                  duration_ms: {type: integer}
                  entries:
                    type: array
                    items: {$ref: "#/components/schemas/ConsoleEntry"}
                  text: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/runs/{id}/claim:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      operationId: claimRun
      tags: [Previews]
      summary: Take a run_js call; only the first host gets it
      description: For host tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                origin: {type: string, description: The session's preview origin.}
      responses:
        "200":
          description: What to run, and the relay page to run it in.
          content:
            application/json:
              schema:
                type: object
                required: [code, url, timeout_ms]
                properties:
                  code: {type: string}
                  url: {type: string}
                  timeout_ms: {type: integer}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/runs/{id}/result:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      operationId: finishRun
      tags: [Previews]
      summary: Report a claimed run
      description: For host tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [status]
              properties:
                status: {type: string, enum: [ok, error, timeout]}
                duration_ms: {type: integer}
                entries: {type: array, items: {$ref: "#/components/schemas/ConsoleEntry"}}
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/viewer-tokens:
    parameters: [{$ref: "#/components/parameters/Project"}]
    post:
      operationId: createViewerToken
      tags: [Previews]
      summary: Make a token for a browser
      description: For admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                role: {type: string, enum: [host, guest], default: guest}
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
                required: [id, token, role, expires_at]
                properties:
                  id: {type: string}
                  token: {type: string}
                  role: {type: string, enum: [host, guest]}
                  expires_at: {type: string, format: date-time}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/viewer-tokens/{id}:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - {name: id, in: path, required: true, schema: {type: string}}
    delete:
      operationId: revokeViewerToken
      tags: [Previews]
      summary: Revoke a token, and end its links
      description: For admin and agent keys.
      responses:
        "204": {description: Done.}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/viewer-session:
    parameters: [{$ref: "#/components/parameters/Project"}]
    post:
      operationId: startViewerSession
      tags: [Previews]
      summary: Judge a page's preview-origin meta tag, by the request's Origin
      description: For viewer tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                preview_origin:
                  type: [string, "null"]
                  description: The tag's content, or null if there is no tag.
      responses:
        "200":
          description: Where the page's previews run.
          content:
            application/json:
              schema:
                type: object
                required: [role, expires_at, preview_origin, warning, in_tab_policy]
                properties:
                  role: {type: string, enum: [host, guest]}
                  expires_at: {type: [string, "null"]}
                  preview_origin: {type: [string, "null"]}
                  warning: {type: [string, "null"]}
                  in_tab_policy:
                    type: string
                    description: The CSP of a preview that runs in the tab, and of a download.
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/ports/{port}/content:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - name: port
        in: path
        required: true
        schema: {type: integer, minimum: 1, maximum: 65535}
    post:
      operationId: getRevContent
      tags: [Previews]
      summary: Fetch a rev's content by hash
      description: For viewer tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [files]
              properties:
                rev: {type: integer}
                files:
                  type: array
                  items:
                    type: object
                    required: [sha256]
                    properties:
                      sha256: {type: string}
                      offset: {type: integer}
                      length: {type: integer}
      responses:
        "200":
          description: The bytes, one part after another; 32 MiB at most.
          content: {application/octet-stream: {}}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/projects/{project}/ports/{port}/changes:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - name: port
        in: path
        required: true
        schema: {type: integer, minimum: 1, maximum: 65535}
    post:
      operationId: getRevChanges
      tags: [Previews]
      summary: A rev's manifest as it differs from an earlier one, with the new text
      description: For viewer tokens, and admin and agent keys.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                rev: {type: integer, description: The current one by default.}
                since: {type: string, description: The `next` of an earlier reply.}
      responses:
        "200":
          description: A manifest whose `files` are those added or changed, or all on a `reset`.
          content:
            application/json:
              schema:
                type: object
                required: [rev, entry, files, limits, removed, texts, reset, next]
                properties:
                  rev: {type: integer}
                  entry: {type: string}
                  files: {type: array, items: {type: object}}
                  limits: {type: object}
                  removed: {type: array, items: {type: string}}
                  texts:
                    type: object
                    description: New text files by SHA-256, up to 64 KiB in all.
                    additionalProperties: {type: string}
                  reset: {type: boolean}
                  next: {type: string}
        default: {$ref: "#/components/responses/Problem"}
  /static/{name}:
    parameters: [{name: name, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getScript
      tags: [Previews]
      summary: A script of the browser code; saferoom.js defines <saferoom-preview>
      security: []
      responses: {"200": {description: The script., content: {text/javascript: {}}}}
  /api/v1/projects/{project}/ports/{port}/screenshot:
    parameters:
      - {$ref: "#/components/parameters/Project"}
      - name: port
        in: path
        required: true
        schema: {type: integer, minimum: 1, maximum: 65535}
    get:
      operationId: getScreenshot
      tags: [Previews]
      summary: Picture the preview, with the latest write, in the unattended browser
      description: For admin and agent keys.
      parameters:
        - name: width
          in: query
          schema: {type: integer, minimum: 100, maximum: 2560, default: 1280}
        - name: height
          in: query
          schema: {type: integer, minimum: 100, maximum: 2560, default: 800}
      responses:
        "200":
          description: The picture. The Saferoom-Rev header names its rev.
          content: {image/png: {}}
        default: {$ref: "#/components/responses/Problem"}
  /.saferoom/unattended:
    get:
      operationId: getUnattendedPage
      tags: [Previews]
      summary: The empty page that the unattended browser opens
      security: []
      responses: {"200": {description: The page., content: {text/html: {}}}}
  /api/v1/projects/{project}/mcp:
    parameters:
      - $ref: "#/components/parameters/Project"
    post:
      tags: [Previews]
      operationId: callMcp
      summary: Send one MCP message
      description: >-
        MCP over Streamable HTTP, in revisions 2025-03-26 to 2026-07-28, with no sessions. Needs an
        agent or admin key. docs/mcp.md lists the tools.
      parameters:
        - name: MCP-Protocol-Version
          in: header
          description: Without it, a request is taken as 2025-03-26.
          schema: {type: string}
        - name: Mcp-Method
          in: header
          description: In 2026-07-28, the body's method.
          schema: {type: string}
        - name: Mcp-Name
          in: header
          description: In 2026-07-28, the name of the tool that is called.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/McpMessage"}
      responses:
        "200":
          description: The answer. A tool that failed gives a result with isError.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/McpMessage"}
        "202":
          description: A notification was taken.
        4XX:
          description: A JSON-RPC error for a malformed message, or a problem document for the rest.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/McpMessage"}
            application/problem+json:
              schema: {$ref: "#/components/schemas/Problem"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/errors:
    post:
      operationId: addErrors
      summary: Add errors and log lines
      description: For admin and ingest keys. The body may be compressed with gzip, deflate or br.
      parameters:
        - name: Idempotency-Key
          in: header
          description: For 24 hours, the same key and body are stored once and get the same reply.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/NewError"
                - type: array
                  maxItems: 100000
                  items: {$ref: "#/components/schemas/NewError"}
          application/x-ndjson:
            schema: {type: string, description: One NewError a line.}
      responses:
        "200": &intake
          description: The accepted errors are on disk.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ErrorIntake"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listErrors
      summary: List errors and log lines, newest first
      parameters:
        - &from {name: from, in: query, schema: {type: string, format: date-time}}
        - &to {name: to, in: query, schema: {type: string, format: date-time}}
        - &level
          name: level
          in: query
          description: One or more levels, with commas between.
          schema: {type: string}
        - &source {name: source, in: query, schema: {type: string}}
        - &environment {name: environment, in: query, schema: {type: string}}
        - &group {name: group_id, in: query, schema: {type: string}}
        - {name: release, in: query, schema: {type: string}}
        - {name: trace_id, in: query, schema: {type: string}}
        - &q
          name: q
          in: query
          description: Whole words and quoted phrases, all of which must appear.
          schema: {type: string, maxLength: 1000}
        - &limit
          name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
        - &cursor {name: cursor, in: query, schema: {type: string}}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [errors, next_cursor]
                properties:
                  errors: {type: array, items: {$ref: "#/components/schemas/StoredError"}}
                  next_cursor: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/errors/{id}:
    get:
      operationId: getError
      summary: Get an error
      parameters:
        - &id {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The error.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/StoredError"}
        default: {$ref: "#/components/responses/Problem"}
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
          schema: {type: string, enum: [count, last_seen], default: count}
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
                  groups: {type: array, items: {$ref: "#/components/schemas/ErrorGroup"}}
                  next_cursor: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Problem"}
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
              schema: {$ref: "#/components/schemas/ErrorGroup"}
        default: {$ref: "#/components/responses/Problem"}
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
          schema: {type: string}
        - {name: sentry_key, in: query, description: An ingest key., schema: {type: string}}
        - name: X-Sentry-Auth
          in: header
          description: Holds sentry_key=KEY.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/x-sentry-envelope:
            schema: {type: string}
      responses:
        "200": *intake
        default: {$ref: "#/components/responses/Problem"}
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
            schema: {type: object}
      responses:
        "200": *intake
        default: {$ref: "#/components/responses/Problem"}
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
          schema: {type: string, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                error_id: {type: string, description: The run sees 15 minutes either side of it.}
                group_id: {type: string}
                from: {type: string, format: date-time}
                to: {type: string, format: date-time, description: At most 24 hours after `from`.}
                question: {type: string, description: "For the model, in up to 4,000 bytes."}
      responses:
        "202":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listDiagnoses
      summary: List runs, newest first
      tags: [Diagnoses]
      parameters:
        - name: status
          in: query
          description: One status, or several with commas between.
          schema: {type: string, examples: ["queued,running"]}
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 1000, default: 100}
        - name: cursor
          in: query
          schema: {type: string}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [diagnoses, next_cursor]
                properties:
                  diagnoses: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  next_cursor: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/diagnoses/{id}:
    get:
      operationId: getDiagnosis
      summary: Read a run, with its diagnosis once it has one
      tags: [Diagnoses]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The run.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/diagnoses/{id}/events:
    get:
      operationId: listDiagnosisEvents
      summary: Read a run's trail
      tags: [Diagnoses]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - name: since
          in: query
          description: The `next` of an earlier reply.
          schema: {type: integer, minimum: 0, default: 0}
      responses:
        "200":
          description: Every event after `since`, in order.
          content:
            application/json:
              schema:
                type: object
                required: [events, next]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/RunEvent"}}
                  next: {type: integer}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/diagnoses/{id}/cancel:
    post:
      operationId: cancelDiagnosis
      summary: Cancel a run
      description: A run that has already succeeded or failed gets 409.
      tags: [Diagnoses]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "202":
          description: The run, which is already cancelled.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/diagnoses/{id}/retry:
    post:
      operationId: retryDiagnosis
      summary: Queue a new run that keeps the finished steps
      description: Only of a run that failed or was cancelled; any other gets 409.
      tags: [Diagnoses]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
        - {name: Idempotency-Key, in: header, schema: {type: string, maxLength: 255}}
      responses:
        "202":
          description: The new run, or the retry that is already under way.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Run"}
        default: {$ref: "#/components/responses/Problem"}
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
              schema: {$ref: "#/components/schemas/Budget"}
        default: {$ref: "#/components/responses/Problem"}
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
                limit: {type: integer, description: At least `diagnoses.daily_tokens`.}
      responses:
        "200":
          description: The budget.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Budget"}
        default: {$ref: "#/components/responses/Problem"}
  /api/v1/session:
    post:
      summary: Sign in to the web pages
      description: >-
        Trades a key, or the code of a sign-in link, for a cookie. `Origin` must be the app's own.
        The cookie then stands for the key in calls from the app's pages that send no
        `Authorization`.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                key: {type: string, description: "An admin, agent or operator key."}
                code: {type: string, description: From the fragment of a link. It works once.}
      responses:
        "201":
          description: The key whose rights the session has.
          headers:
            Set-Cookie: {schema: {type: string}}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Key"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      summary: Say whose the cookie or the key is
      responses:
        "200":
          description: The key, without its secret.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Key"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      summary: Sign out
      security: []
      responses:
        "204": {description: "The session has ended, and the cookie is removed."}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/projects/{project}/folder:
    parameters:
      - $ref: "#/components/parameters/Project"
    get:
      summary: List one folder, or search it by name
      parameters:
        - {name: dir, in: query, schema: {type: string}, description: The root by default.}
        - name: q
          in: query
          schema: {type: string}
          description: Gives the files at any depth with this in their path, in any ASCII case.
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: Subfolders, then files, each in byte order.
          content:
            application/json:
              schema:
                type: object
                required: [entries, next_cursor]
                properties:
                  entries: {type: array, items: {$ref: "#/components/schemas/FolderEntry"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
        default: {$ref: "#/components/responses/Problem"}

  /api/v1/projects/{project}/view/{path}:
    parameters:
      - $ref: "#/components/parameters/Project"
      - $ref: "#/components/parameters/Path"
    get:
      summary: Show a file without running it
      description: pages.md says what each kind of file becomes. HEAD gives the headers alone.
      parameters:
        - {name: version, in: query, schema: {type: integer, minimum: 1}}
        - {name: as, in: query, schema: {const: source}, description: Text as it was written.}
        - {name: part, in: query, schema: {type: integer, minimum: 1, default: 1}}
      responses:
        "200":
          description: An HTML document for text and SVG, and otherwise the file's own bytes.
          headers:
            Saferoom-View:
              schema: {enum: [source, markdown, json, table, svg, image, audio, video, download]}
            Saferoom-Parts:
              description: How many parts a document has.
              schema: {type: integer}
          content:
            text/html: {}
            image/*: {}
            audio/*: {}
            video/*: {}
            application/octet-stream: {}
        "206": {description: A range of the file's own bytes.}
        "304": {description: The file's own bytes have not changed.}
        default: {$ref: "#/components/responses/Problem"}
components:
  securitySchemes:
    key: {type: http, scheme: bearer, description: An API key or a viewer token.}
  parameters:
    Project:
      name: project
      in: path
      required: true
      schema: {type: string, pattern: "^[a-z0-9][a-z0-9._-]{0,63}$"}
    Path:
      name: path
      in: path
      required: true
      description: From the project's root, percent-encoded. Slashes may be encoded or not.
      schema: {type: string, maxLength: 1024}
    Id: {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}
    Limit:
      name: limit
      in: query
      description: 100 by default, unless the call says otherwise.
      schema: {type: integer, minimum: 1, maximum: 1000}
    Cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: {type: string}
    IfMatch:
      name: If-Match
      in: header
      description: The current file's ETag or version number, or `*`. Otherwise the reply is 412.
      schema: {type: string}
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: With `*`, the file must not exist. Otherwise the reply is 412.
      schema: {type: string}
  responses:
    Problem:
      description: An RFC 9457 problem document. A 429 or 503 comes with Retry-After.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Status:
      type: object
      properties:
        version: {type: string}
        time: {type: string, format: date-time}
        app_origin: {type: string}
        preview_origin: {type: string}
        client_address: {type: string, description: "The caller's, allowing for trusted_proxies."}
        web_server: {enum: [apache, lighttpd]}
        api: {$ref: "#/components/schemas/ProgramStatus"}
        preview: {$ref: "#/components/schemas/ProgramStatus"}
        worker: {$ref: "#/components/schemas/ProgramStatus"}
        grants: {type: boolean}
        model: {type: [string, "null"]}
        browser: {type: object, properties: {enabled: {type: boolean}, ready: {type: boolean}}}
        limits: {type: object, properties: {file_size: {type: integer}}}
        disk_free: {type: integer}
        store_size: {type: integer}
    ProgramStatus:
      type: object
      description: A program with no processes has only `processes`.
      required: [processes]
      properties:
        processes: {type: integer}
        uid: {type: integer}
        landlock: {description: Not for the worker.}
        reads_model_key: {type: boolean, description: Not for the worker.}
        swept_at: {type: [string, "null"], format: date-time, description: For the worker.}
    AuditEntry:
      type: object
      required: [id, at, action, actor, client_address, request_id, project, subject_id, details]
      properties:
        id: {type: string}
        at: {type: string, format: date-time}
        action: {type: string}
        actor:
          type: object
          description: A key as it then was, or the user who ran a command on the server.
          properties:
            key_id: {type: [string, "null"]}
            role: {type: [string, "null"]}
            name: {type: [string, "null"]}
            user: {type: [string, "null"]}
        client_address: {type: [string, "null"]}
        request_id: {type: [string, "null"]}
        project: {type: [string, "null"]}
        subject_id: {type: [string, "null"]}
        details: {type: object}
    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        code: {type: string, description: "Stable, for programs to match on."}
        detail: {type: string, description: "The cause, and what to do."}
        request_id: {type: string, description: "With a 5xx: the reply's X-Request-Id."}
        missing:
          description: With `content_missing`, the hashes whose content to send.
          type: array
          items: {$ref: "#/components/schemas/Sha256"}
    Id: {type: string, pattern: "^[0-9a-f]{16}$"}
    Sha256: {type: string, pattern: "^[0-9a-fA-F]{64}$"}
    NextCursor: {type: [string, "null"], description: Null on the last page.}
    Health:
      type: object
      required: [status]
      properties:
        status: {const: ok}
    KeyOrder:
      type: object
      required: [role]
      additionalProperties: false
      properties:
        role: {enum: [admin, agent, ingest, operator, monitor]}
        projects:
          description: For an agent key, which needs at least one. A name may end in `*`.
          type: array
          maxItems: 1000
          items: {type: string}
        ttl: {type: integer, minimum: 1, description: In seconds. By default it never expires.}
        name: {type: string, maxLength: 200}
    Key:
      type: object
      required: [id, role, name, projects, created_at, expires_at]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        key: {type: string, description: "The secret, when just created."}
        role: {enum: [admin, agent, ingest, operator, monitor]}
        name: {type: [string, "null"]}
        projects: {type: array, items: {type: string}}
        created_at: {type: string, format: date-time}
        expires_at: {type: [string, "null"], format: date-time}
    Project:
      type: object
      required: [name, created_at, files, bytes]
      properties:
        name: {type: string}
        created_at: {type: string, format: date-time}
        files: {type: integer}
        bytes: {type: integer, description: "Distinct content, old versions included."}
        limits:
          description: Left out of lists.
          type: object
          properties:
            files: {type: integer}
            bytes: {type: integer}
            file_bytes: {type: integer}
    File:
      type: object
      required: [path, version, sha256, size, written_at]
      properties:
        path: {type: string}
        version: {type: integer}
        sha256: {$ref: "#/components/schemas/Sha256"}
        size: {type: integer}
        written_at: {type: string, format: date-time}
    WrittenFile:
      allOf:
        - {$ref: "#/components/schemas/File"}
        - type: object
          required: [previews]
          properties:
            previews: {$ref: "#/components/schemas/TouchedPorts"}
    TouchedPorts:
      description: Each port that the change reached, with its new rev or why it has none.
      type: array
      items:
        type: object
        required: [port]
        properties:
          port: {type: integer}
          rev: {type: integer}
          error: {type: string}
    Batch:
      type: object
      required: [files]
      additionalProperties: false
      properties:
        dir: {type: string, description: The folder that the paths start from.}
        prune: {type: boolean, default: false, description: Delete its other files.}
        files:
          type: array
          items:
            description: Needs one of the two contents, or the hash. With both, the hash is checked.
            type: object
            required: [path]
            additionalProperties: false
            properties:
              path: {type: string}
              content: {type: string}
              content_base64: {type: string, contentEncoding: base64}
              sha256: {$ref: "#/components/schemas/Sha256"}
              size: {type: integer, description: Ignored.}
    BatchResult:
      type: object
      required: [files, written, deleted, previews]
      properties:
        files: {type: array, items: {$ref: "#/components/schemas/File"}}
        written: {type: array, items: {type: string}, description: The paths that changed.}
        deleted: {type: array, items: {type: string}}
        previews: {$ref: "#/components/schemas/TouchedPorts"}
    LinkOrder:
      type: object
      oneOf: [{required: [path]}, {required: [port]}]
      additionalProperties: false
      properties:
        path: {type: string}
        version: {type: integer, description: With `path`. The current one by default.}
        port: {type: integer, minimum: 1, maximum: 65535}
        rev: {type: integer, description: With `port`. The current one by default.}
        ttl: {type: integer, minimum: 1, description: "In seconds; links.default_ttl by default."}
        origin: {type: string, description: One of the preview origins. The first by default.}
    Renewal:
      type: object
      additionalProperties: false
      properties:
        handover:
          type: string
          description: >
            The link's own. With it, another viewer token of the same role and key takes the link
            over, so that the link no longer ends with the token that minted it.
        ttl: {type: integer, minimum: 1, description: "In seconds from now; as minted by default."}
    Link:
      type: object
      required: [id, url, content_url, expires_at, renewable_until, path, created_at, created_by]
      properties:
        id: {$ref: "#/components/schemas/Id"}
        url: {type: string, description: "The relay page, for a tab or a trusted frame."}
        content_url: {type: string, description: The sandboxed document itself.}
        expires_at: {type: string, format: date-time}
        renewable_until: {type: string, format: date-time}
        path: {type: string}
        version: {type: integer, description: For a file.}
        port: {type: integer}
        rev: {type: integer, description: For a port.}
        created_at: {type: string, format: date-time}
        created_by: {$ref: "#/components/schemas/Id"}
        handover:
          type: string
          description: A secret, shown once to the viewer token that mints the link. See Renewal.
    PortState: {type: string, enum: [ready, loading, no_viewer, hung, stopped]}
    Port:
      type: object
      required: [port, rev, state, dir, entry, files, bytes, error]
      properties:
        port: {type: integer}
        rev: {type: integer}
        state: {$ref: "#/components/schemas/PortState"}
        dir: {type: [string, "null"]}
        entry: {type: [string, "null"]}
        files: {type: integer}
        bytes: {type: integer}
        error:
          type: [string, "null"]
          description: Why the folder as it is now is not served.
    ServeOrder:
      type: object
      properties:
        dir: {type: string}
        entry: {type: string}
        include: {type: array, items: {type: string}}
        wait_ms: {type: integer, default: 2000}
        port: {type: integer, description: For POST alone., default: 5173}
    Served:
      allOf:
        - {$ref: "#/components/schemas/Port"}
        - type: object
          required: [load_ms, errors, warnings, missing, next, retry_ms, text]
          properties:
            load_ms: {type: [integer, "null"]}
            errors: {type: array, items: {$ref: "#/components/schemas/ConsoleEntry"}}
            warnings: {type: array, items: {$ref: "#/components/schemas/ConsoleEntry"}}
            missing: {type: array, items: {type: string}}
            next: {type: integer, description: The console's cursor.}
            retry_ms: {type: integer}
            text: {type: string, description: "The same, for a model."}
    ConsoleEntry:
      type: object
      required: [level, text]
      properties:
        seq: {type: integer, readOnly: true}
        rev: {type: integer, readOnly: true}
        level: {type: string, enum: [log, info, debug, warn, error]}
        text: {type: string}
        source: {type: [string, "null"]}
        line: {type: [integer, "null"]}
        column: {type: [integer, "null"]}
        count: {type: integer}
    McpMessage:
      description: A JSON-RPC 2.0 message. In 2025-03-26 it may be an array of up to 32.
      type: [object, array]
    ErrorLevel: {type: string, enum: [debug, info, warning, error, fatal]}
    NewError:
      type: object
      description: >-
        A message is needed. The names that common loggers use, such as msg and time, work too.
        Other members go into the context.
      properties:
        message: {type: string}
        level: {type: [string, integer], default: error}
        timestamp: {type: [string, number]}
        source: {type: string}
        environment: {type: string}
        release: {type: string}
        trace_id: {type: string}
        stack: {type: [string, array]}
        fingerprint: {type: [string, array]}
        context: {type: object}
    ErrorIntake:
      type: object
      required: [accepted, ids, rejected]
      properties:
        id: {type: [string, "null"], description: "On Sentry's routes, the event_id."}
        accepted: {type: integer}
        ids: {type: array, items: {type: string}, description: In the order of the input.}
        rejected:
          type: array
          items:
            type: object
            required: [index, detail]
            properties:
              index: {type: integer, description: From 0. A blank line is no item.}
              detail: {type: string}
    StoredError:
      type: object
      required: [id, group_id, timestamp, level, message, received_at]
      properties:
        id: {type: string}
        group_id: {type: string}
        timestamp: {type: string, format: date-time}
        level: {$ref: "#/components/schemas/ErrorLevel"}
        message: {type: string}
        source: {type: [string, "null"]}
        environment: {type: [string, "null"]}
        release: {type: [string, "null"]}
        trace_id: {type: [string, "null"]}
        stack: {type: [string, "null"]}
        context: {type: [object, "null"]}
        received_at: {type: string, format: date-time}
    ErrorGroup:
      type: object
      required: [id, title, level, grouped_by, count, total, first_seen, last_seen, trend]
      properties:
        id: {type: string}
        title: {type: string, description: "The message, with <*> for what varies."}
        level: {$ref: "#/components/schemas/ErrorLevel", description: The highest seen.}
        source: {type: [string, "null"], description: Of its first error.}
        grouped_by: {type: string, enum: [fingerprint, stack, template]}
        count: {type: integer, description: The errors that pass the filters other than q.}
        total: {type: integer, description: "All that were seen, kept or not."}
        first_seen: {type: string, format: date-time}
        last_seen: {type: string, format: date-time}
        last_error_id: {type: string}
        trend:
          type: object
          required: [from, step_seconds, counts]
          properties:
            from: {type: string, format: date-time}
            step_seconds: {type: integer}
            counts: {type: array, maxItems: 31, items: {type: integer}}
    RunStatus:
      enum: [queued, running, succeeded, failed, cancelled]
    RunTokens:
      type: object
      required: [input, output]
      properties:
        input: {type: integer}
        output: {type: integer}
        estimated: {const: true, description: "In an event, if the provider gave no count."}
    RunError:
      type: [object, "null"]
      required: [code, message]
      properties:
        code: {type: string, description: diagnoses.md lists them.}
        message: {type: string}
    Run:
      type: object
      required:
        [
          id,
          status,
          phase,
          step,
          attempt,
          subject,
          heartbeat_at,
          deadline_at,
          tokens,
          error,
          diagnosis
        ]
      properties:
        id: {type: string}
        status: {$ref: "#/components/schemas/RunStatus"}
        phase: {enum: [calling_model, collecting_evidence, waiting_to_retry, null]}
        step: {type: [string, "null"], description: The key of the present step or the last.}
        attempt: {type: integer, description: "At that step, from 1; 0 before any step."}
        subject:
          type: object
          properties:
            kind: {enum: [error, group, window]}
            title: {type: [string, "null"], description: "The group's, while it is stored."}
            error_id: {type: [string, "null"], description: "For a group, its latest error."}
            group_id: {type: [string, "null"]}
            from: {type: string, format: date-time}
            to: {type: string, format: date-time}
        question: {type: [string, "null"]}
        retry_of: {type: [string, "null"]}
        created_at: {type: string, format: date-time}
        started_at: {type: [string, "null"], format: date-time}
        finished_at: {type: [string, "null"], format: date-time}
        heartbeat_at: {type: [string, "null"], format: date-time}
        deadline_at: {type: string, format: date-time}
        retry_at: {type: [string, "null"], format: date-time, description: While waiting to retry.}
        tokens: {$ref: "#/components/schemas/RunTokens"}
        token_budget: {type: integer}
        error: {$ref: "#/components/schemas/RunError"}
        diagnosis: {$ref: "#/components/schemas/Diagnosis"}
        worker_seen_at: {type: [string, "null"], format: date-time, description: Only while queued.}
        notice: {type: string, description: "Only while queued: the same, in words."}
    Diagnosis:
      type: [object, "null"]
      description: Its texts come from logs or a model. Show them as text, never as markup.
      required: [summary, evidence, likely_cause, next_actions, citations, model, label]
      properties:
        summary: {type: string}
        evidence:
          type: array
          items:
            type: object
            required: [text, ids]
            properties:
              text: {type: string}
              ids: {type: array, items: {type: string}, description: Each is in `citations`.}
        likely_cause: {type: [string, "null"]}
        next_actions: {type: array, items: {type: string}}
        citations:
          type: array
          items:
            type: object
            required: [id, type, event_seq]
            properties:
              id: {type: string}
              type: {enum: [error, group]}
              event_seq: {type: [integer, "null"], description: The event that first showed it.}
        dropped_citations: {type: integer, description: How many ids named nothing.}
        model: {type: [string, "null"], description: Null for the built-in analysis.}
        label: {type: string, description: "Who made it, in words."}
    RunEvent:
      type: object
      required: [seq, key, type, at]
      properties:
        seq: {type: integer}
        key: {type: string, description: Unique in the run. It equals `step` if it finished one.}
        type: {enum: [queued, started, evidence, model_request, model_reply, step_failed, finished]}
        at: {type: string, format: date-time, description: When it was recorded.}
        step: {type: string}
        attempt: {type: integer}
        duration_ms: {type: integer}
        kept_from: {type: string, description: The earlier run that took and paid for this step.}
        worker: {type: string, description: "started: the worker that took the run."}
        resumed: {type: boolean, description: "started: whether another had it before."}
        tool: {type: string, description: "evidence: the tool, or `digest`."}
        arguments: {type: [object, "null"], description: "evidence: null if they were broken."}
        result: {type: object, description: "evidence: absent if there is an `error`."}
        protocol: {enum: [openai, anthropic]}
        request: {type: object, description: "model_request: the body that was sent."}
        reserved: {$ref: "#/components/schemas/RunTokens"}
        model: {type: string}
        text: {type: string, description: "model_reply: the model's words."}
        tool_calls:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              name: {type: string}
              arguments: {type: [object, "null"]}
        message: {type: [object, "null"], description: "model_reply: the turn as it is replayed."}
        request_bytes: {type: integer}
        tokens: {$ref: "#/components/schemas/RunTokens"}
        error: {$ref: "#/components/schemas/RunError"}
        detail: {type: [string, "null"], description: "step_failed: the provider's words, redacted."}
        retry_at: {type: [string, "null"], format: date-time}
        status: {$ref: "#/components/schemas/RunStatus"}
        last_step: {type: [string, "null"], description: "finished: where the run stood."}
    Budget:
      type: object
      required: [limit, used, reserved, left, resets_at]
      properties:
        limit: {type: integer}
        used: {type: integer}
        reserved: {type: integer, description: By calls in flight.}
        left: {type: integer}
        resets_at: {type: string, format: date-time}
    FolderEntry:
      type: object
      required: [type, name, path, size, written_at]
      properties:
        type: {enum: [folder, file]}
        name: {type: string, description: From the listed folder.}
        path: {type: string, description: From the project's root.}
        size: {type: integer, description: "For a folder, of all the files under it."}
        written_at: {type: string, format: date-time, description: "For a folder, the latest."}
        version: {type: integer, description: Of a file.}
        files: {type: integer, description: "Under a folder, at any depth."}
