paths:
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
          schema: { type: string }
        - name: Mcp-Method
          in: header
          description: In 2026-07-28, the body's method.
          schema: { type: string }
        - name: Mcp-Name
          in: header
          description: In 2026-07-28, the name of the tool that is called.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/McpMessage" }
      responses:
        "200":
          description: The answer. A tool that failed gives a result with isError.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/McpMessage" }
        "202":
          description: A notification was taken.
        4XX:
          description: A JSON-RPC error for a malformed message, or a problem document for the rest.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/McpMessage" }
            application/problem+json:
              schema: { $ref: "#/components/schemas/Problem" }
        default: { $ref: "#/components/responses/Problem" }
components:
  schemas:
    McpMessage:
      description: A JSON-RPC 2.0 message. In 2025-03-26 it may be an array of up to 32.
      type: [object, array]
