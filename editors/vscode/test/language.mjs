// The standard features through VS Code's own keys, and the refactorings.

import assert from "node:assert/strict";
import { test } from "node:test";

import { fixture, until } from "./workbench.mjs";

/** @param {import("./workbench.mjs").Workbench} code */
export function testLanguage(code) {
  test("has an outline, references, callers and folds", async () => {
    await code.press("Control+j");
    const editor = await code.openAlone("navigate.ll", fixture("sum.ll"));
    await code.press("Control+Shift+o");
    await code.pick("done", "@done");
    await code.status("Ln 24,").waitFor();

    await code.goTo(19, 5);
    await code.press("Shift+F12");
    const peek = code.page.locator(".peekview-widget");
    await until("three references", async () => (await peek.locator(".referenceMatch").count()) === 3);
    await code.press("Escape");

    await code.goTo(5, 23);
    await code.command("Peek Call Hierarchy");
    await peek.getByRole("treeitem", { name: /main/ }).waitFor();
    await code.press("Escape");
    await peek.waitFor({ state: "detached" });

    // Indentation alone would leave the labels in sight.
    await code.goTo(11, 1);
    await code.press("Control+Shift+[");
    await until("main to fold", async () => !(await code.text(editor)).includes("loop:"));
    await code.press("Control+Shift+]");
  });

  test("colours a label by its semantic token", async () => {
    // The grammar cannot tell a block in a phi from a value.
    const styleIn = (line, name = "%loop") =>
      code
        .editor("navigate.ll")
        .locator(".view-line", { hasText: line })
        .locator("span > span", { hasText: name })
        .first()
        .getAttribute("class");
    await until("the same colour", async () => (await styleIn(/%i\s=\sphi/)) === (await styleIn(/br\slabel/)));
    assert.notEqual(await styleIn(/br\slabel/), await styleIn(/%i\s=\sphi/, "%i.next"));
  });

  test("shows a signature, renames, formats and completes", async () => {
    const editor = await code.openAlone("write.ll", fixture("sum.ll").replace("mul nsw", "mul     nsw"));
    await code.goTo(18, 28);
    await code.press("Control+Shift+Space");
    await code.page.locator(".parameter-hints-widget .parameter.active", { hasText: "i32 %n" }).waitFor();
    await code.press("Escape");

    await code.goTo(6, 5);
    await code.press("F2");
    await code.page.locator(".rename-box input:focus").fill("area");
    await code.press("Enter");
    await code.shows(editor, "ret i32 %area");
    await code.command("Format Document");
    await code.shows(editor, "%area = mul nsw");

    const complete = async (typed, label) => {
      await code.press("Control+Enter");
      await code.type(typed);
      await code.press("Control+Space");
      await code.page.locator(".suggest-widget .monaco-list-row.focused", { hasText: label }).waitFor();
      await code.press("Enter");
    };
    await complete("%v = call i64 @llvm.readcyclecoun", "llvm.readcyclecounter");
    await code.shows(editor, "%v = call i64 @llvm.readcyclecounter");
    await code.press("Escape");
    await complete("%w = selec", "select");
    await editor.locator(".snippet-placeholder").first().waitFor();
    await code.press("Escape", "Control+End");
    await code.shows(editor, "declare i64 @llvm.readcyclecounter()");
  });

  test("has each refactoring as a command", async () => {
    const editor = await code.openAlone("untidy.ll", fixture("untidy.ll"));
    await code.goTo(2, 3);
    for (const [title, gone] of [
      ["Renumber Values", "%9"],
      ["Name Unnamed Values", "%2"],
      ["Convert Typed Pointers to ptr", "i32*"],
      ["Remove Unused Declarations", "@unused"],
      ["Remove Unused Attribute Groups", "cold"],
      ["Remove Unused Metadata", "orphan"],
      ["Merge Identical Metadata", "!6 ="],
      ["Strip Debug Info", "DISubprogram"],
    ]) {
      await code.shows(editor, gone);
      await code.command(`LLVM IR: ${title}`);
      await until(`${gone} to go`, async () => !(await code.text(editor)).includes(gone));
    }
    await code.command("LLVM IR: Add Function Attribute");
    await code.page.getByPlaceholder("noinline").fill('"a"="b c"');
    await code.press("Enter");
    assert.match(await code.shows(editor, '"a"="b c"'), /ret i32 %[a-z]/);
  });
}
