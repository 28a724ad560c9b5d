import assert from "node:assert/strict";
import { test } from "node:test";

import { splitArguments } from "../src/arguments.ts";

test("only spaces and quotes are special in a program's arguments", () => {
  assert.deepEqual(splitArguments(` a  "b 'c'" --d='e f' '' C:\\g $h`), ["a", "b 'c'", "--d=e f", "", "C:\\g", "$h"]);
  assert.deepEqual(splitArguments(""), []);
  assert.equal(splitArguments("a 'b"), undefined);
});
