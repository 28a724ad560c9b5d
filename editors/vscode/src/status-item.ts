// The status bar's word on which LLVM judges the file.

import * as vscode from "vscode";

/** The parameters of `ll-analyzer/status`. */
export interface Status {
  llvm: { version: string; library: string } | null;
  problem: string | null;
  busy: boolean;
}

type State = Status | "starting" | "stopped";

/** Most checks end sooner, and a spinner for each would flicker on every key. */
const SPINNER_DELAY_MS = 250;

interface Look {
  text: string;
  tooltip: string;
  command: string;
  background?: "warning" | "error";
}

function lookOf(state: State): Look {
  if (state === "starting") {
    return { text: "$(loading~spin) LLVM", tooltip: "ll-analyzer is starting.", command: "showLog" };
  }
  if (state === "stopped") {
    const tooltip = "The server is not running. Click to start it.";
    return { text: "$(error) ll-analyzer", tooltip, command: "restartServer", background: "error" };
  }
  const command = "selectLlvm";
  if (state.llvm) {
    const { version, library } = state.llvm;
    const tooltip = `${library} ${state.busy ? "is working" : "checks and compiles this file"}. Click to select another LLVM.`;
    return { text: `${state.busy ? "$(loading~spin) " : ""}LLVM ${version}`, tooltip, command };
  }
  return state.problem === null
    ? { text: "LLVM off", tooltip: "Only ll-analyzer's own checks run. Click to select an LLVM.", command }
    : {
        text: "$(warning) No LLVM",
        tooltip: `${state.problem}. Click to select an LLVM.`,
        command,
        background: "warning",
      };
}

export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("llvm", vscode.StatusBarAlignment.Right, 100);
  private readonly listeners: vscode.Disposable[];
  private spinner: NodeJS.Timeout | undefined;

  constructor() {
    this.item.name = "LLVM in Use";
    const follow = (): void => {
      this.item[vscode.window.activeTextEditor?.document.languageId === "llvm" ? "show" : "hide"]();
    };
    // A change of language reopens the document.
    this.listeners = [
      vscode.window.onDidChangeActiveTextEditor(follow),
      vscode.workspace.onDidOpenTextDocument(follow),
    ];
    follow();
  }

  update(state: State): void {
    clearTimeout(this.spinner);
    if (typeof state === "object" && state.busy) {
      this.draw({ ...state, busy: false });
      this.spinner = setTimeout(() => {
        this.draw(state);
      }, SPINNER_DELAY_MS);
    } else {
      this.draw(state);
    }
  }

  private draw(state: State): void {
    const { text, tooltip, command, background } = lookOf(state);
    this.item.text = text;
    this.item.tooltip = tooltip;
    this.item.command = `ll-analyzer.${command}`;
    this.item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}Background`);
  }

  dispose(): void {
    clearTimeout(this.spinner);
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }
}
