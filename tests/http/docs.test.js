import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { it } from "node:test";

import YAML from "yaml";

import { run } from "../support/programs.js";
import { program, top } from "../support/saferoom.js";

const METHODS = ["get", "put", "post", "delete", "patch"];
const read = (file) => readFileSync(path.join(top, file), "utf8");

/** The rows of the API program's route table, as "METHOD /path". */
function readRoutes() {
  const source = read("handlers/api/routes.c");
  const headers = source.match(/(?<=#include ").*\.h/g).map(read);
  const defines = [...[source, ...headers].join("\n").matchAll(/^#define (\w+) (.*)/gm)];
  const expand = (words) =>
    words.replace(/"([^"]*)"|(\w+)|\s/g, (_, text, macro) =>
      macro ? expand(defines.find(([, name]) => name === macro)[2]) : (text ?? ""),
    );
  const rows = [...source.matchAll(/\{"([A-Z]+)",([^,]+),/g)];
  assert.equal(rows.length, source.match(/\bBODY_\w+,/g).length, "a row was not understood");
  return rows.map(([, method, pattern]) => `${method} ${expand(pattern).replace("...}", "}")}`);
}

const description = YAML.parse(read("docs/openapi.yaml"));
const operations = Object.entries(description.paths).flatMap(([route, item]) =>
  METHODS.filter((method) => item[method]).map((method) => ({
    ...item[method],
    name: `${method.toUpperCase()} ${route}`,
    parameters: [...(item.parameters ?? []), ...(item[method].parameters ?? [])],
  })),
);
const follow = (reference) =>
  reference.split("/").reduce((node, name) => node?.[name], { "#": description });

it("the OpenAPI description has every route of the API", () => {
  const api = readRoutes().filter((route) => / \/(api\/|healthz)/.test(route));
  assert.ok(api.includes("PUT /api/v1/projects/{project}/files/{path}"));
  assert.deepEqual(api.filter((route) => !operations.some(({ name }) => name === route)), []);
});

it("the OpenAPI description has no route that the program lacks", () => {
  const routes = readRoutes();
  assert.deepEqual(operations.map(({ name }) => name).filter((name) => !routes.includes(name)), []);
});

it("its references resolve, and each operation declares its path's parameters", () => {
  const references = JSON.stringify(description).match(/(?<="\$ref":")[^"]+/g);
  assert.deepEqual(references.filter((reference) => !follow(reference)), []);
  for (const { name, parameters } of operations) {
    const declared = parameters.map((each) => (each.$ref ? follow(each.$ref) : each));
    assert.deepEqual(
      declared.filter((each) => each.in === "path").map((each) => each.name).sort(),
      (name.match(/(?<=\{)\w+/g) ?? []).sort(),
      name,
    );
  }
  const ids = operations.map(({ operationId }) => operationId).filter(Boolean);
  assert.deepEqual(ids, [...new Set(ids)]);
});

it("docs/settings.md gives the program's own defaults", async () => {
  const { stdout } = await run(program, ["config", "sample"]);
  const rows = [...read("docs/settings.md").matchAll(/^\| `([\w.]+)` \| `([^`]*)` \|/gm)];
  assert.ok(rows.length > 10);
  for (const [, name, value] of rows) assert.ok(stdout.includes(`#${name} = '${value}'\n`), name);
});
