openapi: 3.1.0
info:
  title: Saferoom
  version: 0.1.0
  description: The API of the app host. api.md is the guide to it, and lists the error codes.
  license: { name: MIT, identifier: MIT }
servers:
  - { url: "http://localhost:8080", description: saferoom dev }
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
          content: { application/json: { schema: { $ref: "#/components/schemas/Health" } } }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/healthz:
    get:
      operationId: checkApiHealth
      tags: [Health]
      summary: Check that the API and its store answer
      security: []
      responses:
        "200":
          description: They do.
          content: { application/json: { schema: { $ref: "#/components/schemas/Health" } } }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/keys:
    post:
      operationId: createKey
      tags: [Keys]
      summary: Create a key
      description: >
        For admin keys.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/KeyOrder" } } }
      responses:
        "201":
          description: The key. Its secret is shown only here.
          content: { application/json: { schema: { $ref: "#/components/schemas/Key" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listKeys
      tags: [Keys]
      summary: List the live keys, oldest first
      description: >
        For admin keys.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page of keys, without their secrets.
          content:
            application/json:
              schema:
                type: object
                required: [keys, next_cursor]
                properties:
                  keys: { type: array, items: { $ref: "#/components/schemas/Key" } }
                  next_cursor: { $ref: "#/components/schemas/NextCursor" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/keys/{id}:
    parameters:
      - { $ref: "#/components/parameters/Id" }
    delete:
      operationId: revokeKey
      tags: [Keys]
      summary: Revoke a key, and end its links and viewer tokens
      description: >
        For admin keys.
      responses:
        "204":
          description: Revoked.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects:
    get:
      operationId: listProjects
      tags: [Projects]
      summary: List the projects that the key may use, by name
      description: >
        For admin and agent keys.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page of projects.
          content:
            application/json:
              schema:
                type: object
                required: [projects, next_cursor]
                properties:
                  projects: { type: array, items: { $ref: "#/components/schemas/Project" } }
                  next_cursor: { $ref: "#/components/schemas/NextCursor" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}:
    parameters:
      - { $ref: "#/components/parameters/Project" }
    get:
      operationId: getProject
      tags: [Projects]
      summary: Get a project's usage and limits
      description: >
        For admin and agent keys.
      responses:
        "200":
          description: The project.
          content: { application/json: { schema: { $ref: "#/components/schemas/Project" } } }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteProject
      tags: [Projects]
      summary: Erase a project and end its links
      description: >
        For admin and agent keys.
      responses:
        "204":
          description: Erased.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/files:
    parameters:
      - { $ref: "#/components/parameters/Project" }
    get:
      operationId: listFiles
      tags: [Files]
      summary: List the current files, by path
      description: >
        For admin and agent keys.
      parameters:
        - { name: dir, in: query, description: Only under this folder., schema: { type: string } }
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page of files, 1,000 by default.
          content:
            application/json:
              schema:
                type: object
                required: [files, next_cursor]
                properties:
                  files: { type: array, items: { $ref: "#/components/schemas/File" } }
                  next_cursor: { $ref: "#/components/schemas/NextCursor" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/files/{path}:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - { $ref: "#/components/parameters/Path" }
    put:
      operationId: writeFile
      tags: [Files]
      summary: Write a file
      description: >
        For admin and agent keys. The first write creates the project. The same bytes again make
        no new version.
      parameters:
        - { $ref: "#/components/parameters/IfMatch" }
        - { $ref: "#/components/parameters/IfNoneMatch" }
      requestBody:
        content: { application/octet-stream: {} }
      responses:
        "200":
          description: The file. The ETag is its SHA-256.
          content: { application/json: { schema: { $ref: "#/components/schemas/WrittenFile" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: readFile
      tags: [Files]
      summary: Read a file
      description: >
        For admin and agent keys. Takes HEAD, Range and If-None-Match.
      parameters:
        - { name: version, in: query, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: The bytes, as an inert attachment. The ETag is their SHA-256.
          content: { application/octet-stream: {} }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteFile
      tags: [Files]
      summary: Delete a file, with its versions and links
      description: >
        For admin and agent keys.
      parameters:
        - { $ref: "#/components/parameters/IfMatch" }
      responses:
        "204":
          description: Deleted.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/versions/{path}:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - { $ref: "#/components/parameters/Path" }
    get:
      operationId: listVersions
      tags: [Files]
      summary: List a file's versions, newest first
      description: >
        For admin and agent keys.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page of versions.
          content:
            application/json:
              schema:
                type: object
                required: [versions, next_cursor]
                properties:
                  versions: { type: array, items: { $ref: "#/components/schemas/File" } }
                  next_cursor: { $ref: "#/components/schemas/NextCursor" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/batch:
    parameters:
      - { $ref: "#/components/parameters/Project" }
    post:
      operationId: writeBatch
      tags: [Files]
      summary: Write many files as one change
      description: >
        For admin and agent keys. If the project lacks content that is named only by its hash,
        nothing is written, and the reply is 409 `content_missing` with the hashes in `missing`.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Batch" } } }
      responses:
        "200":
          description: What changed.
          content: { application/json: { schema: { $ref: "#/components/schemas/BatchResult" } } }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/content/{sha256}:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - { name: sha256, in: path, required: true, schema: { $ref: "#/components/schemas/Sha256" } }
    put:
      operationId: stageContent
      tags: [Files]
      summary: Hold content for an hour, for a batch to name by its hash
      description: >
        For admin and agent keys.
      requestBody:
        content: { application/octet-stream: {} }
      responses:
        "204":
          description: Held.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/links:
    parameters:
      - { $ref: "#/components/parameters/Project" }
    post:
      operationId: createLink
      tags: [Links]
      summary: Mint a link to a file or a port
      description: >
        For admin and agent keys. A viewer token may mint one to a port.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/LinkOrder" } } }
      responses:
        "201":
          description: The link.
          content: { application/json: { schema: { $ref: "#/components/schemas/Link" } } }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listLinks
      tags: [Links]
      summary: List the live links, oldest first
      description: >
        For admin and agent keys.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page of links.
          content:
            application/json:
              schema:
                type: object
                required: [links, next_cursor]
                properties:
                  links: { type: array, items: { $ref: "#/components/schemas/Link" } }
                  next_cursor: { $ref: "#/components/schemas/NextCursor" }
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/links/{id}:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - { $ref: "#/components/parameters/Id" }
    delete:
      operationId: revokeLink
      tags: [Links]
      summary: Revoke a link
      description: >
        For admin and agent keys, and for viewer tokens on links that they made.
      responses:
        "204":
          description: Revoked.
        default: { $ref: "#/components/responses/Problem" }
  /api/v1/projects/{project}/links/{id}/renew:
    parameters:
      - { $ref: "#/components/parameters/Project" }
      - { $ref: "#/components/parameters/Id" }
    post:
      operationId: renewLink
      tags: [Links]
      summary: Extend a live link
      description: >
        For admin and agent keys, and for viewer tokens on links that they made. The address stays
        the same. A renewal never shortens a link, and stops at `renewable_until`.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Renewal" } } }
      responses:
        "200":
          description: The link.
          content: { application/json: { schema: { $ref: "#/components/schemas/Link" } } }
        default: { $ref: "#/components/responses/Problem" }
components:
  securitySchemes:
    key: { type: http, scheme: bearer, description: An API key or a viewer token. }
  parameters:
    Project:
      name: project
      in: path
      required: true
      schema: { type: string, pattern: "^[a-z0-9][a-z0-9._-]{0,63}$" }
    Path:
      name: path
      in: path
      required: true
      description: From the project's root, percent-encoded. Slashes may be encoded or not.
      schema: { type: string, maxLength: 1024 }
    Id: { name: id, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }
    Limit:
      name: limit
      in: query
      description: 100 by default, unless the call says otherwise.
      schema: { type: integer, minimum: 1, maximum: 1000 }
    Cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: { type: string }
    IfMatch:
      name: If-Match
      in: header
      description: The current file's ETag or version number, or `*`. Otherwise the reply is 412.
      schema: { type: string }
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: With `*`, the file must not exist. Otherwise the reply is 412.
      schema: { type: string }
  responses:
    Problem:
      description: An RFC 9457 problem document. A 429 or 503 comes with Retry-After.
      content: { application/problem+json: { schema: { $ref: "#/components/schemas/Problem" } } }
  schemas:
    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title: { type: string }
        status: { type: integer }
        code: { type: string, description: "Stable, for programs to match on." }
        detail: { type: string, description: "The cause, and what to do." }
        missing:
          description: With `content_missing`, the hashes whose content to send.
          type: array
          items: { $ref: "#/components/schemas/Sha256" }
    Id: { type: string, pattern: "^[0-9a-f]{16}$" }
    Sha256: { type: string, pattern: "^[0-9a-fA-F]{64}$" }
    NextCursor: { type: [string, "null"], description: Null on the last page. }
    Health:
      type: object
      required: [status]
      properties:
        status: { const: ok }
    KeyOrder:
      type: object
      required: [role]
      additionalProperties: false
      properties:
        role: { enum: [admin, agent, ingest, operator] }
        projects:
          description: For an agent key, which needs at least one. A name may end in `*`.
          type: array
          maxItems: 1000
          items: { type: string }
        ttl: { type: integer, minimum: 1, description: In seconds. By default it never expires. }
        name: { type: string, maxLength: 200 }
    Key:
      type: object
      required: [id, role, name, projects, created_at, expires_at]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        key: { type: string, description: "The secret, when just created." }
        role: { enum: [admin, agent, ingest, operator] }
        name: { type: [string, "null"] }
        projects: { type: array, items: { type: string } }
        created_at: { type: string, format: date-time }
        expires_at: { type: [string, "null"], format: date-time }
    Project:
      type: object
      required: [name, created_at, files, bytes]
      properties:
        name: { type: string }
        created_at: { type: string, format: date-time }
        files: { type: integer }
        bytes: { type: integer, description: "Distinct content, old versions included." }
        limits:
          description: Left out of lists.
          type: object
          properties:
            files: { type: integer }
            bytes: { type: integer }
            file_bytes: { type: integer }
    File:
      type: object
      required: [path, version, sha256, size, written_at]
      properties:
        path: { type: string }
        version: { type: integer }
        sha256: { $ref: "#/components/schemas/Sha256" }
        size: { type: integer }
        written_at: { type: string, format: date-time }
    WrittenFile:
      allOf:
        - { $ref: "#/components/schemas/File" }
        - type: object
          required: [previews]
          properties:
            previews: { $ref: "#/components/schemas/TouchedPorts" }
    TouchedPorts:
      description: Each port that the change reached, with its new rev or why it has none.
      type: array
      items:
        type: object
        required: [port]
        properties:
          port: { type: integer }
          rev: { type: integer }
          error: { type: string }
    Batch:
      type: object
      required: [files]
      additionalProperties: false
      properties:
        dir: { type: string, description: The folder that the paths start from. }
        prune: { type: boolean, default: false, description: Delete its other files. }
        files:
          type: array
          items:
            description: Needs one of the two contents, or the hash. With both, the hash is checked.
            type: object
            required: [path]
            additionalProperties: false
            properties:
              path: { type: string }
              content: { type: string }
              content_base64: { type: string, contentEncoding: base64 }
              sha256: { $ref: "#/components/schemas/Sha256" }
              size: { type: integer, description: Ignored. }
    BatchResult:
      type: object
      required: [files, written, deleted, previews]
      properties:
        files: { type: array, items: { $ref: "#/components/schemas/File" } }
        written: { type: array, items: { type: string }, description: The paths that changed. }
        deleted: { type: array, items: { type: string } }
        previews: { $ref: "#/components/schemas/TouchedPorts" }
    LinkOrder:
      type: object
      oneOf: [{ required: [path] }, { required: [port] }]
      additionalProperties: false
      properties:
        path: { type: string }
        version: { type: integer, description: With `path`. The current one by default. }
        port: { type: integer, minimum: 1, maximum: 65535 }
        rev: { type: integer, description: With `port`. The current one by default. }
        ttl: { type: integer, minimum: 1, description: "In seconds; links.default_ttl by default." }
        origin: { type: string, description: One of the preview origins. The first by default. }
    Renewal:
      type: object
      additionalProperties: false
      properties:
        ttl: { type: integer, minimum: 1, description: "In seconds from now; as minted by default." }
    Link:
      type: object
      required: [id, url, content_url, expires_at, renewable_until, path, created_at, created_by]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        url: { type: string, description: "The relay page, for a tab or a trusted frame." }
        content_url: { type: string, description: The sandboxed document itself. }
        expires_at: { type: string, format: date-time }
        renewable_until: { type: string, format: date-time }
        path: { type: string }
        version: { type: integer, description: For a file. }
        port: { type: integer }
        rev: { type: integer, description: For a port. }
        created_at: { type: string, format: date-time }
        created_by: { $ref: "#/components/schemas/Id" }
