// Compile settings, extracting and bitcode.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { test } from "node:test";

import { fixture } from "./workbench.mjs";

/** @param {import("./workbench.mjs").Workbench} code */
export function testFiles(code) {
  test("compiles with settings, compiles only the current function, and extracts it", async () => {
    code.configure({ "ll-analyzer.compile.target": "aarch64-linux-gnu", "ll-analyzer.compile.emit": "asm" });
    await code.openAlone("part.ll", fixture("sum.ll"));
    await code.goTo(6, 3);
    await code.command("LLVM IR: Compile Current Function");
    const name = "part.square.s";
    await code.messages(`Wrote ${name}`).waitFor();
    assert.match(fs.readFileSync(code.path(name), "utf8"), /square:[^]*w0/);
    assert.doesNotMatch(fs.readFileSync(code.path(name), "utf8"), /printf/);
    await code.clearMessages();
    await code.command("LLVM IR: Compile File");
    await code.messages("Wrote part.s").waitFor();
    assert.match(fs.readFileSync(code.path("part.s"), "utf8"), /bl\tprintf/);
    code.configure({});

    await code.command("LLVM IR: Extract Function");
    const extracted = code.page.locator('.monaco-editor.focused[data-uri^="untitled"]');
    assert.doesNotMatch(await code.shows(extracted, "%product = mul"), /@main/);
  });

  test("opens bitcode as read-only IR with every feature, and follows the file", async () => {
    const assemble = (input) =>
      execFileSync(code.path("server.sh"), ["compile", "-", "--emit", "bc", "-o", "-"], { input });
    await code.openAlone("module.bc", assemble(fixture("sum.ll")));
    const editor = code.editor("module.bc.ll");
    await code.shows(editor, "define internal i32 @square");
    await editor
      .locator(".view-line", { hasText: /%term\s=/ })
      .getByText("@square")
      .click();
    await code.press("F12");
    const line = (await code.text(editor)).split("\n").findIndex((it) => it.startsWith("define internal")) + 1;
    await code.status(`Ln ${line},`).waitFor();
    assert.equal(await code.page.locator(".tab", { hasText: "module.bc" }).count(), 1);
    await code.type("x");
    await code.page.locator(".monaco-editor-overlaymessage", { hasText: "disassembly" }).waitFor();
    await code.command("LLVM IR: Compile to Object File");
    await code.messages("Wrote module.o").waitFor();
    code.write("module.bc", assemble("@rebuilt = global i8 0"));
    await code.shows(editor, "@rebuilt");
  });

  test("leaves a calculator's program as text, and explains broken bitcode", async () => {
    const editor = await code.openAlone("calculator.bc", "scale = 2\n");
    await code.shows(editor, "scale = 2");
    await code.openAlone("broken.bc", Buffer.from("BC\xc0\xde cut short", "latin1"));
    await code.messages("broken.bc").waitFor();
  });
}
