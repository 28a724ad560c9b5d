import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const { contributes } = JSON.parse(read("../package.json"));
const manual = read("../../../docs/editors.md");
const listed = (pattern) => [...manual.matchAll(pattern)].map((match) => match[1]);

test("the manual lists the commands", () => {
  assert.deepEqual(
    listed(/^\| LLVM IR: (.+?) \|/gm),
    contributes.commands.map((command) => command.title),
  );
});

test("an untrusted workspace sets no free text", () => {
  const { capabilities } = JSON.parse(read("../package.json"));
  const free = Object.entries(contributes.configuration.properties).filter(
    ([, it]) => it.type !== "boolean" && !it.enum,
  );
  assert.deepEqual(
    capabilities.untrustedWorkspaces.restrictedConfigurations,
    free.map(([key]) => key),
  );
});

test("the manual lists the settings", () => {
  assert.deepEqual(listed(/^\| `(ll-analyzer\..+?)` \|/gm), Object.keys(contributes.configuration.properties));
});
