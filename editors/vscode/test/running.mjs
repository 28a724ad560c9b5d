// Running a program in a terminal.

import assert from "node:assert/strict";
import * as fs from "node:fs";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";

import { fixture, until } from "./workbench.mjs";

/** A process that has ended has no folder, even before its parent has asked for its status. */
const isAlive = (process) => fs.existsSync(`/proc/${process}/cwd`);

/** @param {import("./workbench.mjs").Workbench} code */
export function testRunning(code) {
  const terminal = () => code.page.locator(".xterm-rows:visible");
  const output = async () => (await terminal().allTextContents()).join();
  // The palette puts the command with arguments first once that has been used.
  const runMain = () => code.pickAfter("F1", /Run main(?! with)/, ">LLVM IR: Run main");
  const waitForEnd = (processes) =>
    until(
      () => `the end of ${processes.filter(isAlive)}`,
      () => !processes.some(isAlive),
    );

  /** Answers the numbers of the three processes of family.ll. */
  async function runFamily(name) {
    await code.openAlone(name, fixture("family.ll"));
    await runMain();
    let processes;
    await until("three processes", async () => {
      processes = Array.from((await output()).matchAll(/process:(\d+)/g), (match) => match[1]).filter(isAlive);
      return processes.length === 3;
    });
    return processes;
  }

  test("runs the unsaved text with arguments that nothing expands, and keeps the output", async () => {
    await code.openAlone("echo.ll", fixture("echo.ll"));
    await code.goTo(27, 42);
    await code.press("Delete", "<");
    await code.command("LLVM IR: Run main with Arguments");
    await code.page.getByPlaceholder("two words").fill("'two words' $HOME;* ${env:HOME}");
    await code.press("Enter");
    await terminal().getByText("Exited with status 3").waitFor();
    assert.match(await terminal().textContent(), /<two\swords\]\s*<\$HOME;\*\]\s*<\$\{env:HOME\}\]/);
    assert.equal(fs.readFileSync(code.path("echo.ll"), "utf8"), fixture("echo.ll"));
  });

  test("runs from the code lens, and stops by command and by key", async () => {
    await code.editor("echo.ll").click();
    await code.press("Control+Home");
    for (const stop of [() => code.command("LLVM IR: Stop Program"), () => code.press("Control+c")]) {
      let text;
      let lastClick = 0;
      await until(
        () => `a new run, after: ${text}`,
        async () => {
          // VS Code redraws its lenses after a scroll or an edit, and a click may be lost then.
          if (Date.now() - lastClick > 15_000) {
            await code.page.locator(".codelens-decoration a:visible", { hasText: "Run" }).click();
            lastClick = Date.now();
          }
          return /waiting:\d+\s*$/.test((text = await output()));
        },
      );
      const program = text.match(/waiting:(\d+)/)[1];
      assert.ok(isAlive(program));
      await stop();
      await terminal().getByText("Stopped").waitFor();
      await waitForEnd([program]);
    }
    await code.press("x");
    await terminal().waitFor({ state: "detached" });
  });

  test("an error in the program names the user's file", async () => {
    await code.openAlone("faulty.ll", "define i32 @main() {\n  ret i32 %gone\n}\n");
    await runMain();
    await terminal().getByText("Exited with status 1").waitFor();
    assert.match(await output(), /project\/faulty\.ll:2:11/);
  });

  test("the terminal outlasts input that the program does not read", async () => {
    await code.openAlone("one-line.ll", fixture("one-line.ll"));
    await runMain();
    await until("the program", async () => (await output()).includes("name?"));
    await code.type(`first\nsecond\ntouch ${code.path("ran")}\nunfinished`);
    await terminal().getByText("Exited with status 3").waitFor();
    await pause(1000);
    assert.match(await output(), /name\?/);
    await code.press("x");
    await terminal().waitFor({ state: "detached" });
    assert.ok(!fs.existsSync(code.path("ran")));
  });

  test("stopping ends the program's children, and keeps the output", async () => {
    const processes = await runFamily("stopped.ll");
    await code.command("LLVM IR: Stop Program");
    await waitForEnd(processes);
    await terminal().getByText("Stopped").waitFor();
    assert.match(await output(), /process:/);
  });

  test("closing the terminal leaves nothing running", async () => {
    const processes = await runFamily("closed.ll");
    await code.command("Terminal: Kill the Active Terminal Instance");
    await waitForEnd(processes);
  });

  test("a reload of the window leaves nothing running", async () => {
    const processes = await runFamily("reloaded.ll");
    const launchers = processes.map((it) => fs.readFileSync(`/proc/${it}/status`, "utf8").match(/NSsid:\s(\d+)/)[1]);
    // Unsaved files make the browser ask.
    code.page.on("dialog", (dialog) => dialog.accept());
    await code.command("Developer: Reload Window");
    await waitForEnd([...processes, ...launchers]);
  });
}
