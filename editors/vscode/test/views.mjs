// The live views beside the file.

import assert from "node:assert/strict";
import { test } from "node:test";

import { fixture, until } from "./workbench.mjs";

/** A function whose blocks each branch to the next and to the last. */
function chain(count) {
  const blocks = Array.from({ length: count }, (_, n) => `b${n}:\n  br i1 %c, label %b${n + 1}, label %b${count}\n`);
  return `define void @chain(i1 %c) {\n${blocks.join("")}b${count}:\n  ret void\n}\n`;
}

/** @param {import("./workbench.mjs").Workbench} code */
export function testViews(code) {
  const assembly = () => code.editor(".llvm-asm");
  const graph = () => code.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  const block = (name) => graph().locator(".block", { has: graph().getByText(name, { exact: true }) });

  test("the assembly follows the cursor, edits and settings, and outlasts an error", async () => {
    await code.openAlone("live.ll", fixture("sum.ll"));
    await code.command("LLVM IR: Show Assembly");
    await code.shows(assembly(), "Put the cursor in a function");
    await code.goTo(18, 3);
    assert.match(await code.shows(assembly(), "; @main"), /square/);
    await code.goTo(6, 32);
    assert.doesNotMatch(await code.shows(assembly(), "; @square"), /main/);
    await code.press("Backspace", "Backspace");
    await code.type("77");
    await code.shows(assembly(), "77");
    await code.type("zz");
    assert.match(await code.shows(assembly(), "line 6"), /77/);
    assert.equal(await code.messages().count(), 0);
    await code.press("Backspace", "Backspace", "Control+Home");
    code.configure({ "ll-analyzer.compile.target": "aarch64-linux-gnu" });
    assert.match(await code.shows(assembly(), "w0"), /^; @square\n[^;]/);
  });

  test("the assembly is linked to the IR and the source", async () => {
    const editor = await code.openAlone("linked.ll", fixture("scale.ll"));
    await code.goTo(3, 8);
    await code.command("LLVM IR: Show Assembly");
    await until("the source position", async () => /fadd.*scale\.c:2/.test(await code.text(assembly())));
    const line = (within, text) => within.locator(".view-line", { hasText: text }).first();
    const isLinked = async (within, text) => {
      const marks = await within.locator(".view-overlays [class*=TextEditorDecorationType]").all();
      const tops = await Promise.all(marks.map(async (it) => (await it.boundingBox())?.y));
      return tops.includes((await line(within, text).boundingBox())?.y);
    };
    await until("the link to the assembly", () => isLinked(assembly(), "fadd"));
    assert.ok(!(await isLinked(assembly(), "fmul")));
    await line(assembly(), "fmul").click({ position: { x: 4, y: 8 } });
    await until("the link to the IR", () => isLinked(editor, "%2 = fmul"));
    await code.command("LLVM IR: Go to Source");
    await code.editor("scale.c").waitFor();
    await code.status("Ln 3,").waitFor();
  });

  test("the diff after passes follows edits, and can be applied", async () => {
    const editor = await code.openAlone("passes.ll", fixture("branches.ll"));
    const after = code.editor("after.ll");
    const apply = code.page.locator(".editor-actions").getByRole("button", { name: "Apply Passes" });
    await code.goTo(19, 26);
    await code.command("LLVM IR: Show IR After Passes");
    await code.pick("instcombin", "instcombin");
    await code.shows(after, "did you mean");
    await code.command("LLVM IR: Apply Passes to Function");
    await code.messages("not up to date").waitFor();
    await code.clearMessages();
    await code.command("LLVM IR: Show IR After Passes");
    await code.pick("instcombine");
    await code.shows(after, "%result = shl i32 %x, 1");
    await code.press("Backspace", "8");
    await code.shows(after, "%result = shl i32 %x, 3");
    await after.locator(".line-insert").first().waitFor();
    await after.click();
    await apply.click();
    await code.shows(editor, "%result = shl i32 %x, 3");
    await code.shows(after, "no change");
    await editor.click();
  });

  test("a second click on Apply changes nothing, however soon or late it comes", async () => {
    const editor = await code.openAlone("steps.ll", fixture("steps.ll"));
    const after = code.editor("after.ll");
    const apply = code.page.locator(".editor-actions").getByRole("button", { name: "Apply Passes" });
    const countAdded = async () => (await code.text(editor)).split("= bitcast i32 0").length - 1;
    await code.goTo(4, 3);
    await code.command("LLVM IR: Show IR After Passes");
    await code.pick("reg2mem");
    await code.shows(after, "alloca point");
    await after.click();
    await apply.dblclick();
    await code.shows(after, "point1");
    assert.equal(await countAdded(), 1);
    assert.equal(await code.messages().locator(".codicon-error").count(), 0);
    await code.clearMessages();
    await after.click();
    await apply.click();
    await code.messages("has been applied already").waitFor();
    assert.equal(await countAdded(), 1);
    await editor.click();
  });

  test("the graph shows blocks and edges as text, and follows the cursor and edits", async () => {
    await code.openAlone("graph.ll", fixture("branches.ll"));
    await code.goTo(7, 3);
    await code.command("LLVM IR: Show Control-Flow Graph");
    await graph().getByText("@count: 4 blocks").waitFor();
    await block("loop").and(graph().locator(".current.loop-header")).waitFor();
    await block("dead").and(graph().locator(".unreachable")).waitFor();
    assert.match(await graph().locator(".edge.back text").textContent(), /^\w+ 87\.5%$/);
    assert.equal(await graph().locator("b").count(), 0);

    await graph().locator(".name", { hasText: "<b>100%{1}</b>" }).click();
    await code.status("Ln 11,").waitFor();
    await graph().locator(".current .name", { hasText: "<b>" }).waitFor();
    await code.goTo(14, 5);
    await code.type("end");
    await block("deadend").and(graph().locator(".current")).waitFor();
    await code.goTo(19, 3);
    await graph().getByText("@twice%{1}: 1 block").waitFor();
  });

  test("the graph has one arrow for the cases that go to one block", async () => {
    const cases = '[i8 1, label %same i8 2, label %same], !prof !{!"branch_weights", i32 2, i32 1, i32 1}';
    const blocks = "same:\n  ret void\nother:\n  ret void";
    await code.openAlone("cases.ll", `define void @f(i8 %n) {\n  switch i8 %n, label %other ${cases}\n${blocks}\n}\n`);
    await code.command("LLVM IR: Show Control-Flow Graph");
    await graph().getByText("1, 2 50%", { exact: true }).waitFor();
    assert.equal(await graph().locator(".edge").count(), 2);
  });

  test("the graph takes over a thousand blocks, and zooms and pans", async () => {
    await code.openAlone("chain.ll", chain(1200));
    await code.goTo(1202, 1);
    await code.command("LLVM IR: Show Control-Flow Graph");
    const current = graph().locator(".block.current");
    await current.getByText("b600", { exact: true }).waitFor();
    const viewport = await graph().locator("#viewport").boundingBox();
    const start = await current.boundingBox();
    assert.ok(start.y > viewport.y && start.y + start.height < viewport.y + viewport.height);

    await code.page.mouse.move(start.x + 20, start.y + 10);
    await code.page.mouse.down();
    await code.page.mouse.move(start.x + 20, start.y + 110, { steps: 2 });
    await code.page.mouse.up();
    await until("the pan", async () => Math.round((await current.boundingBox()).y - start.y) === 100);
    await code.page.mouse.wheel(0, -200);
    await until("the zoom", async () => (await current.boundingBox()).width > start.width * 1.1);
    await graph().getByRole("button", { name: "Fit", exact: true }).click();
    await graph().locator("#canvas.far").waitFor({ state: "attached" });
    await graph().getByRole("button", { name: "Cursor", exact: true }).click();
    await block("b601").click();
    await code.status("Ln 1204,").waitFor();
  });

  test("a pass dump is told by its content, and diffed with the previous one", async () => {
    await code.openAlone("passes.log", fixture("passes.log"));
    await code.status("LLVM IR").waitFor();
    await code.goTo(13, 3);
    await code.command("LLVM IR: Diff with Previous Dump");
    await code.page.locator(".tab", { hasText: /PromotePass.*InstCombinePass/ }).waitFor();
    const diff = code.page.locator(".monaco-diff-editor:visible");
    assert.doesNotMatch(await code.shows(diff, "%result = shl i32 %x, 1"), /@same/);
    await code.shows(diff, "%result = mul i32 %x, 2");
  });
}
