import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import manifest from "../package.json" with { type: "json" };

const { capabilities, contributes } = manifest;
const manual = readFileSync(new URL("../../../docs/editors.md", import.meta.url), "utf8");
const listed = (pattern) => [...manual.matchAll(pattern)].map((match) => match[1]);

test("the manual lists the commands", () => {
  assert.deepEqual(
    listed(/^\| LLVM IR: (.+?) \|/gm),
    contributes.commands.map((command) => command.title),
  );
});

test("an untrusted workspace sets no free text", () => {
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
