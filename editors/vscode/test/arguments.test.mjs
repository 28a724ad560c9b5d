import { transformSync } from "esbuild";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const { code } = transformSync(readFileSync(new URL("../src/arguments.ts", import.meta.url)), { loader: "ts" });
const { splitArguments } = await import(`data:text/javascript,${encodeURIComponent(code)}`);

test("only spaces and quotes are special in a program's arguments", () => {
  assert.deepEqual(splitArguments(` a  "b 'c'" --d='e f' '' C:\\g $h`), ["a", "b 'c'", "--d=e f", "", "C:\\g", "$h"]);
  assert.deepEqual(splitArguments(""), []);
  assert.equal(splitArguments("a 'b"), undefined);
});
