// A program typed key by key, with the extension's own defaults.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import { fixture, until } from "./workbench.mjs";

/** Long enough for the list of suggestions to open, as it does for a person who thinks. */
const THOUGHT_MS = 300;

// `⇥` is Tab, and `✓` is Tab on a list that is open. The editor indents, and closes brackets and quotes.
const KEYS = `@format = constant [5 x i8] c"%ld\\0A\\00"
declare i32 @printf(ptr, ...)
define i32 @main() {
entry:
%a1 = add i64 0, 0
%a = add✓i64⇥%a1⇥1
br label %loop
loop.end:
br label %end
loop:
%i = phi i64 [ 0, %entry ], [ %next, %loop ]
%next = add✓i64⇥%a⇥%i
call i32 @pri✓@format, i64 %next⇥
%more = icmp ult i64 %next, 3
br i1 %more, label %loop, label %loop.end
end:
ret i32 0`;

export function testTyping(code) {
  test("Enter gives a new line, and Tab accepts a suggestion or goes to the next field", async () => {
    await code.openAlone("typed.ll", "");
    await code.status(/LLVM \d+/).waitFor();
    for (const [index, key] of [...KEYS].entries()) {
      if (key === "✓") {
        await code.page.locator(".suggest-widget.visible .monaco-list-row").first().waitFor();
      }
      // VS Code indents a label only once it has coloured the line.
      if ("\n⇥✓:".includes(key)) {
        await pause(THOUGHT_MS);
        await (key === ":" ? code.type(key) : code.press(key === "\n" ? "Enter" : "Tab"));
      } else {
        // A request that the next key overtakes has no answer, and nobody types as fast as a test.
        const isBeforeList = KEYS.slice(index, index + 6).includes("✓");
        await code.page.keyboard.type(key, { delay: isBeforeList ? THOUGHT_MS : 10 });
      }
    }
    await code.press("Control+End", "Enter", "Control+s");
    const saved = () => fs.readFileSync(code.path("typed.ll"), "utf8");
    await until("the file to be saved", () => saved() !== "");
    assert.equal(saved(), fixture("typed.ll"));
  });
}
