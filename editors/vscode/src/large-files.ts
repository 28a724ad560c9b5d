// VS Code shows a file over 50 MB but gives extensions no document and no editor for it, and says nothing of that.
// Only its tab can be seen. The command line can still read it from the disk.

import { stat } from "node:fs/promises";
import { basename } from "node:path";
import * as vscode from "vscode";

import { isOpen } from "./documents";
import { Problem, show, withProgress } from "./messages";
import type { Outcome } from "./program";
import type { Server } from "./server";
import { type CompileOptions, compileOptions } from "./settings";

export const SYNC_LIMIT = 50 * 1024 * 1024;

/** A line of `check --format json`. */
interface Finding {
  line: number;
  column: number;
  end_line: number;
  end_column: number;
  severity: keyof typeof SEVERITIES;
  code: string;
  source: string;
  message: string;
}

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
  hint: vscode.DiagnosticSeverity.Hint,
};

function fileOf(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  return tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

export function activeFile(): vscode.Uri | undefined {
  return fileOf(vscode.window.tabGroups.activeTabGroup.activeTab) ?? vscode.window.activeTextEditor?.document.uri;
}

export function openFiles(): vscode.Uri[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.flatMap((tab) => fileOf(tab) ?? []));
}

export async function isWithheld(uri: vscode.Uri): Promise<boolean> {
  const isCandidate = uri.scheme === "file" && uri.path.toLowerCase().endsWith(".ll");
  const size = isCandidate ? (await stat(uri.fsPath).catch(() => undefined))?.size : undefined;
  return (size ?? 0) > SYNC_LIMIT && !isOpen(uri);
}

function failure({ stderr }: Outcome): Error {
  return new Error(stderr.replace(/^error: /, "").split("\n")[0]);
}

const EXTENSIONS = { obj: ".o", asm: ".s", bc: ".bc", ll: ".opt.ll" };

function flagsOf({ optimization, relocationModel, ...others }: CompileOptions): string[] {
  const named = Object.entries({ ...others, "relocation-model": relocationModel });
  const flags = named.flatMap(([name, value]) => (value ? `--${name}=${value}` : []));
  return optimization ? [...flags, `-O${optimization}`] : flags;
}

/** Answers the path of the output. */
export async function compileLargeFile(
  server: Server,
  uri: vscode.Uri,
  overrides: Partial<CompileOptions>,
  token: vscode.CancellationToken,
): Promise<string> {
  const options = { ...compileOptions(), ...overrides };
  const output = uri.fsPath.replace(/\.ll$/i, EXTENSIONS[options.emit || "obj"]);
  const outcome = await server.runCommandLine(["compile", uri.fsPath, "-o", output, ...flagsOf(options)], token);
  if (outcome.status === 1) {
    throw new Problem(`Cannot compile ${basename(uri.fsPath)}: it has errors.`, {
      "Check File": () => vscode.commands.executeCommand("ll-analyzer.checkLargeFile", uri),
    });
  }
  if (outcome.status !== 0) {
    throw failure(outcome);
  }
  return output;
}

function toDiagnostic(finding: Finding): vscode.Diagnostic {
  const { line, column, end_line, end_column, message, severity, code, source } = finding;
  const range = new vscode.Range(line - 1, column - 1, end_line - 1, end_column - 1);
  return Object.assign(new vscode.Diagnostic(range, message, SEVERITIES[severity]), { code, source });
}

export class LargeFiles implements vscode.Disposable {
  private readonly diagnostics = vscode.languages.createDiagnosticCollection("ll-analyzer large files");
  private readonly explained = new Set<string>();
  private readonly listeners: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.listeners = [
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        for (const uri of closed.flatMap((tab) => fileOf(tab) ?? [])) {
          this.diagnostics.delete(uri);
          this.explained.delete(uri.toString());
        }
        void this.explain();
      }),
      vscode.window.tabGroups.onDidChangeTabGroups(() => this.explain()),
    ];
    void this.explain();
  }

  private async explain(): Promise<void> {
    const uri = activeFile();
    const isLarge = uri !== undefined && (await isWithheld(uri));
    void vscode.commands.executeCommand("setContext", "ll-analyzer.isLargeFile", isLarge);
    if (isLarge && !this.explained.has(uri.toString())) {
      this.explained.add(uri.toString());
      show(
        "warning",
        `VS Code does not pass files over 50 MB to extensions, so ${basename(uri.fsPath)} has no hover, navigation or ` +
          "live diagnostics. You can check and compile the saved file, and extract a function to work on with every " +
          "feature. Neovim has no such limit.",
        {
          "Check File": () => this.check(uri),
          "Extract Function": () => vscode.commands.executeCommand("ll-analyzer.extractFunction", uri),
        },
      );
    }
  }

  /** LLVM IR: Check Large File */
  async check(uri = activeFile()): Promise<void> {
    if (!uri || !(await isWithheld(uri))) {
      throw new Error("Open an LLVM IR file over 50 MB to check. Smaller ones are checked as you type.");
    }
    const name = basename(uri.fsPath);
    const outcome = await withProgress(`Checking ${name}`, (token) =>
      this.server.runCommandLine(["check", "--format", "json", uri.fsPath], token),
    );
    const findings = outcome.stdout.split("\n").flatMap((line) => (line ? (JSON.parse(line) as Finding) : []));
    this.diagnostics.set(uri, findings.map(toDiagnostic));
    if (outcome.status > 1) {
      throw failure(outcome);
    }
    if (outcome.status === 0) {
      show("info", `${name} has no errors.`);
    } else {
      await vscode.commands.executeCommand("workbench.actions.view.problems");
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.diagnostics, ...this.listeners).dispose();
  }
}
