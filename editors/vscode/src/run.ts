// LLVM IR: Run main, Run main with Arguments, and Stop Program

import { basename } from "node:path";
import * as vscode from "vscode";

import { splitArguments } from "./arguments";
import { activeIrEditor, cursorOf } from "./documents";
import type { CommandLine } from "./launcher";
import { plain, Problem } from "./messages";
import type { Server } from "./server";

function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Problem("Programs run only in a trusted workspace.", {
      "Manage Workspace Trust": () => vscode.commands.executeCommand("workbench.trust.manage"),
    });
  }
}

export class Runner {
  private terminal: vscode.Terminal | undefined;
  private lastArguments = "";

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {}

  async run(place = cursorOf(activeIrEditor()), args: string[] = []): Promise<void> {
    requireTrust();
    const prepared = await this.server.execute<CommandLine>("prepareRun", [place]);
    const commandLine: CommandLine = { ...prepared, args: [...prepared.args, ...args] };
    this.terminal?.dispose();
    // Not a task, which would save every file first and expand `${…}` in the arguments.
    this.terminal = vscode.window.createTerminal({
      name: plain(`Run ${basename(vscode.Uri.parse(place.uri).path)}`),
      iconPath: new vscode.ThemeIcon("play"),
      shellPath: process.execPath,
      shellArgs: [
        this.context.asAbsolutePath("dist/launcher.js"),
        Buffer.from(JSON.stringify(commandLine)).toString("base64url"),
        String(process.pid),
      ],
      env: { ELECTRON_RUN_AS_NODE: "1" },
      // Or the next window would run it again.
      isTransient: true,
    });
    this.terminal.show();
  }

  async runWithArguments(): Promise<void> {
    requireTrust();
    const place = cursorOf(activeIrEditor());
    const line = await vscode.window.showInputBox({
      title: "Run main with Arguments",
      placeHolder: "one 'two words'",
      value: this.lastArguments,
      validateInput: (value) => (splitArguments(value) ? undefined : "A quote is not closed."),
    });
    if (line !== undefined) {
      this.lastArguments = line;
      await this.run(place, splitArguments(line));
    }
  }

  async stop(): Promise<void> {
    const launcher = await this.terminal?.processId;
    if (launcher === undefined || this.terminal?.exitStatus) {
      throw new Error("No program is running.");
    }
    process.kill(launcher, "SIGTERM");
  }
}
