paths:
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
                key: { type: string, description: "An admin, agent or operator key." }
                code: { type: string, description: From the fragment of a link. It works once. }
      responses:
        "201":
          description: The key whose rights the session has.
          headers:
            Set-Cookie: { schema: { type: string } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Key" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      summary: Say whose the cookie or the key is
      responses:
        "200":
          description: The key, without its secret.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Key" }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      summary: Sign out
      security: []
      responses:
        "204": { description: "The session has ended, and the cookie is removed." }
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/projects/{project}/folder:
    parameters:
      - $ref: "#/components/parameters/Project"
    get:
      summary: List one folder, or search it by name
      parameters:
        - { name: dir, in: query, schema: { type: string }, description: The root by default. }
        - name: q
          in: query
          schema: { type: string }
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
                  entries: { type: array, items: { $ref: "#/components/schemas/FolderEntry" } }
                  next_cursor: { $ref: "#/components/schemas/NextCursor" }
        default: { $ref: "#/components/responses/Problem" }

  /api/v1/projects/{project}/view/{path}:
    parameters:
      - $ref: "#/components/parameters/Project"
      - $ref: "#/components/parameters/Path"
    get:
      summary: Show a file without running it
      description: pages.md says what each kind of file becomes. HEAD gives the headers alone.
      parameters:
        - { name: version, in: query, schema: { type: integer, minimum: 1 } }
        - { name: as, in: query, schema: { const: source }, description: Text as it was written. }
        - { name: part, in: query, schema: { type: integer, minimum: 1, default: 1 } }
      responses:
        "200":
          description: An HTML document for text and SVG, and otherwise the file's own bytes.
          headers:
            Saferoom-View:
              schema: { enum: [source, markdown, json, table, svg, image, audio, video, download] }
            Saferoom-Parts:
              description: How many parts a document has.
              schema: { type: integer }
          content:
            text/html: {}
            image/*: {}
            audio/*: {}
            video/*: {}
            application/octet-stream: {}
        "206": { description: A range of the file's own bytes. }
        "304": { description: The file's own bytes have not changed. }
        default: { $ref: "#/components/responses/Problem" }

components:
  schemas:
    FolderEntry:
      type: object
      required: [type, name, path, size, written_at]
      properties:
        type: { enum: [folder, file] }
        name: { type: string, description: From the listed folder. }
        path: { type: string, description: From the project's root. }
        size: { type: integer, description: "For a folder, of all the files under it." }
        written_at: { type: string, format: date-time, description: "For a folder, the latest." }
        version: { type: integer, description: Of a file. }
        files: { type: integer, description: "Under a folder, at any depth." }
