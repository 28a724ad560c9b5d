// One window serves all of these in order, since opening one takes longer than most tests.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { after, afterEach, before, test } from "node:test";

import { testFiles } from "./files.mjs";
import { testLanguage } from "./language.mjs";
import { testRunning } from "./running.mjs";
import { testTyping } from "./typing.mjs";
import { testViews } from "./views.mjs";
import { fixture, until, Workbench } from "./workbench.mjs";

const code = new Workbench();
const LLVM_READY = /LLVM \d+/;
const SUM = fixture("sum.ll");
const LINK_NAME = "[a](command:workbench.action.newWindow).ll";

function object(name) {
  const bytes = fs.readFileSync(code.path(name), "latin1");
  assert.equal(bytes.slice(0, 4), "\x7fELF");
  return bytes;
}

const errors = () => code.page.locator(".monaco-editor .squiggly-error");
const irLine = (text) => code.page.locator(".view-line", { hasText: text });
const peeked = () => code.page.locator(".peekview-widget .referenceMatch");
const type = (text) => code.page.keyboard.type(text);
const press = (key) => code.page.keyboard.press(key);

before(async () => {
  // Little text, but each division becomes hundreds.
  const vector = "<256 x i32>";
  const functions = Array.from(
    { length: 3000 },
    (_, n) => `define ${vector} @f${n}(${vector} %x, ${vector} %y) { %z = sdiv ${vector} %x, %y ret ${vector} %z }`,
  );
  code.write("slow.ll", functions.join("\n"));
  code.write("large.ll", SUM.replace("ret i32 %product", "ret i32 %typo") + `;${"-".repeat(1023)}\n`.repeat(52_000));
  code.write(LINK_NAME, SUM);
  code.write("scale.ll", fixture("scale.ll"));
  code.write("../sources.d/scale.c", fixture("scale.c"));
  code.write("notes.md", "```llvm\nret i32 0\n```\n");
  code.write("server.sh", `#!/bin/sh\ntouch "$0.ran"\nexec "${code.root}"/extensions/*/dist/ll-analyzer "$@"\n`);
  fs.chmodSync(code.path("server.sh"), 0o755);
  code.write(".vscode/settings.json", {
    "ll-analyzer.server.path": code.path("server.sh"),
    "ll-analyzer.llvm": "none",
    "ll-analyzer.sourceFolders": { "/build": code.path("../sources.d") },
  });
  code.configure({});
  await code.start();
});
afterEach(async (context) => {
  if (!context.passed && process.env.SCREENSHOTS) {
    await code.page.screenshot({ path: `${process.env.SCREENSHOTS}/${context.name}.png` });
  }
  await code.clearMessages();
});
after(() => code.stop());

// First, since such a file must also be able to start the extension.
test("a file over 50 MB is explained, and can be checked, compiled and extracted from", async () => {
  // The message may have faded by the time the text has loaded.
  await code.page.getByRole("treeitem", { name: "large.ll" }).dblclick();
  await code.messages("over 50 MB").getByRole("button", { name: "Check File" }).click();
  await code.editor("large.ll").waitFor();
  await code.page.locator(".markers-panel").getByText("%typo").waitFor();
  await code.command("LLVM IR: Compile to Object File");
  await code.messages("it has errors").waitFor();
  code.write("large.ll", fs.readFileSync(code.path("large.ll"), "utf8").replace("%typo", "%product"));
  await code.command("LLVM IR: Compile to Object File");
  await code.messages("Wrote large.o").waitFor();
  object("large.o");
  await code.command("LLVM IR: Extract Function");
  await code.pick("square");
  assert.doesNotMatch(await code.shows(code.editor("Untitled-1"), "%product = mul"), /@main/);
  await code.command("View: Revert and Close Editor");
  await code.editor("Untitled-1").waitFor({ state: "detached" });
  await code.command("View: Close All Editors");
  await code.page.locator(".markers-panel").getByText("No problems").waitFor();
  await press("Control+j");
});

test("an untrusted workspace names neither the server nor the LLVM", async () => {
  await code.open("sum.ll");
  await code.status("Restricted Mode").waitFor();
  await code.status(LLVM_READY).waitFor();
  assert.ok(!fs.existsSync(code.path("server.sh.ran")));
});

test("an untrusted workspace runs no program", async () => {
  await code.page.locator(".codelens-decoration a", { hasText: "Run" }).click();
  await code.messages("only in a trusted workspace").waitFor();
  assert.equal(await code.page.locator(".xterm").count(), 0);
});

test("hovers and goes to a definition", async () => {
  await code.goTo(18, 23);
  await (await code.hover()).getByText("@square(i32 %n)").waitFor();
  await press("Escape");
  await press("F12");
  await code.status("Ln 5,").waitFor();
});

test("an error appears and clears while typing", async () => {
  await code.goTo(7, 19);
  await type("zz");
  await errors().waitFor();
  await (await code.hover()).getByText("`%productzz` is not defined").waitFor();
  await press("Escape");
  await code.command("LLVM IR: Compile to Object File");
  await code.messages("line 7").waitFor();
  await code.goTo(7, 21);
  await press("Backspace");
  await press("Backspace");
  await errors().waitFor({ state: "detached" });
});

test("the title button compiles the unsaved text, and the message reveals the object", async () => {
  await code.goTo(2, 1);
  await type("@unsaved_marker = global i32 1");
  await code.page.locator(".editor-actions").getByRole("button", { name: "Compile to Object File" }).click();
  await code.messages("Wrote sum.o").getByRole("button", { name: "Reveal" }).click();
  await code.page.getByRole("treeitem", { name: "sum.o", selected: true }).waitFor();
  assert.match(object("sum.o"), /unsaved_marker/);
});

test("a compilation shows as busy, and can be cancelled", async () => {
  await code.open("slow.ll");
  await code.command("LLVM IR: Compile to Object File");
  const spinner = code.status(LLVM_READY).locator(".codicon-loading");
  await spinner.waitFor();
  await code.messages("Compiling slow.ll").getByRole("button", { name: "Cancel" }).click();
  await spinner.waitFor({ state: "detached" });
  await code.messages().waitFor({ state: "detached" });
  assert.ok(!fs.existsSync(code.path("slow.o")));
  await code.command("View: Close Editor");
});

test("a file's name does not become a link", async () => {
  await code.open(LINK_NAME);
  await code.command("LLVM IR: Compile to Object File");
  await code.messages("Wrote [a]").waitFor();
  assert.equal(await code.messages().locator(".notification-list-item-message a").count(), 0);
});

test("llvm blocks in Markdown are coloured", async () => {
  await code.open("notes.md");
  const line = code.page.locator(".view-line", { hasText: "i32" });
  await until(
    "three colours",
    async () => new Set(await line.locator("span span").evaluateAll((all) => all.map((it) => it.className))).size >= 3,
  );
  await code.open("sum.ll");
});

test("an untitled document takes snippets and indentation, and compiles to a chosen file", async () => {
  await code.command("File: New Untitled Text File");
  await code.page.locator('.monaco-editor.focused[data-uri^="untitled"]').waitFor();
  await code.command("Change Language Mode");
  await code.pick("LLVM IR");
  await code.status(LLVM_READY).waitFor();
  await type("main");
  await code.page.locator(".suggest-widget.visible", { hasText: "main" }).waitFor();
  await press("Tab");
  const lines = async () =>
    (await code.page.locator(".view-line").allTextContents()).map((it) => it.replace(/\s/g, " "));
  await until("the snippet", async () => (await lines()).includes("entry:"));
  await type("br label %next\nnext");
  // VS Code indents only a line that it has already coloured.
  await code.page.locator(".view-line > span > span:not(.mtk1)", { hasText: /^next$/ }).waitFor();
  await type(":");
  await until("the label to move out", async () => (await lines()).includes("next:"));
  await type("\nret i32 0");
  await code.command("LLVM IR: Compile to Object File");
  await code.page.locator(".quick-input-title", { hasText: "Compile to" }).waitFor();
  await code.page.locator(".quick-input-list .monaco-list-row:visible").first().waitFor();
  await code.page.locator(".quick-input-box input").fill(code.path("new.o"));
  await press("Enter");
  await code.messages("Wrote new.o").waitFor();
  assert.match(object("new.o"), /main/);
});

test("shows an inlay hint, and settings switch its kinds at once", async () => {
  await code.open("scale.ll");
  const decimal = irLine(/0x3FB99999A0000000.*0\.1/);
  const position = irLine(/fadd.*scale\.c:2/);
  await decimal.waitFor();
  assert.equal(await position.count(), 0);
  code.configure({ "ll-analyzer.inlayHints.hexFloats": false, "ll-analyzer.inlayHints.positions": true });
  await position.waitFor();
  assert.equal(await decimal.count(), 0);
  code.configure({});
  await decimal.waitFor();
});

test("an untrusted workspace names no source folder", async () => {
  await code.goTo(3, 8);
  await code.command("LLVM IR: Go to Source");
  await code.messages("scale.c").waitFor();
  assert.equal(await code.page.locator(".tab", { hasText: "scale.c" }).count(), 0);
});

test("finds the instructions for a line that the user types", async () => {
  const find = async (text) => {
    await code.command("LLVM IR: Find Instructions for Source Line");
    await code.page.getByPlaceholder("file:line").fill(text);
    await press("Enter");
  };
  await find("scale.c:0");
  await code.page.getByText("Type a line, such as").first().waitFor();
  await press("Escape");
  await find("99");
  await code.messages("No instruction in scale.ll comes from line 99").waitFor();
  await code.clearMessages();
  await find("scale.c:3");
  await until("two instructions", async () => (await peeked().count()) === 2);
  await press("Escape");
  await peeked().first().waitFor({ state: "detached" });
});

test("selects an LLVM from the status item", async () => {
  await code.status(LLVM_READY).click();
  await code.pick("None");
  await code.status("LLVM off").click();
  await code.pick("libLLVM");
  await code.status(LLVM_READY).waitFor();
});

test("a missing LLVM gives one message", async () => {
  code.configure({ "ll-analyzer.llvm": "99" });
  await code.status("No LLVM").waitFor();
  await code.messages("LLVM 99 was not found; installed versions").waitFor();
  assert.equal(await code.messages().count(), 1);
});

test("a missing server gives one message, and correcting the setting recovers", async () => {
  code.configure({ "ll-analyzer.server.path": code.path("absent") });
  await code.status("ll-analyzer").waitFor();
  await code.messages("it was not found. Correct the setting").getByRole("button", { name: "Open Settings" }).waitFor();
  assert.equal(await code.messages().count(), 1);
  code.configure({});
  await code.status(LLVM_READY).waitFor();
});

test("the user's own paths do not reach into an untrusted workspace", async () => {
  code.configure({ "ll-analyzer.server.path": "./server.sh" });
  await code.messages('"./server.sh": it was not found').waitFor();
  code.configure({
    "ll-analyzer.server.path": "${workspaceFolder}/server.sh",
    "ll-analyzer.llvm": "${workspaceFolder}",
  });
  await code.status(LLVM_READY).waitFor();
  assert.ok(!fs.existsSync(code.path("server.sh.ran")));
});

test("the workspace's settings apply once it is trusted", async () => {
  await code.status("Restricted Mode").click();
  await code.page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await until("the workspace's server to run", () => fs.existsSync(code.path("server.sh.ran")));
  await code.page
    .locator(".monaco-modal-editor-block")
    .getByRole("button", { name: /^Close/ })
    .click();
  await code.open("sum.ll");
  await code.status("LLVM off").waitFor();
});

test("goes to the source from the context menu, and back to its instructions", async () => {
  await code.open("scale.ll");
  await code.goTo(3, 8);
  await press("Shift+F10");
  // A menu ignores a click that comes just after it opens.
  await code.page.getByRole("menuitem", { name: "Go to Source", exact: true }).click({ delay: 300 });
  await code.page.locator(".tab.active", { hasText: "scale.c" }).waitFor();
  await code.status("Ln 2,").waitFor();
  await code.command("LLVM IR: Find Instructions for Source Line");
  await peeked().filter({ hasText: "fadd" }).waitFor();
  assert.equal(await peeked().count(), 1);
  await press("Escape");
  await code.open("sum.ll");
});

test("restarts the server and shows its log", async () => {
  await code.status("LLVM off").click();
  await code.pick("Automatic");
  await code.status(LLVM_READY).waitFor();
  fs.rmSync(code.path("server.sh.ran"));
  await code.command("LLVM IR: Restart Server");
  await until("the server to run again", () => fs.existsSync(code.path("server.sh.ran")));
  await code.command("LLVM IR: Show Log");
  await code.page.locator(".panel").getByPlaceholder("!excludeText").fill("using LLVM");
  await code.page
    .locator(".panel .view-line", { hasText: /using\sLLVM/ })
    .first()
    .waitFor();
});

// These need the workspace to be trusted.
testLanguage(code);
testTyping(code);
testViews(code);
testFiles(code);
// Last, since it reloads the window.
testRunning(code);
