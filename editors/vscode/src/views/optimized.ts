// LLVM IR: Show IR After Passes, and LLVM IR: Apply Passes to Function

import * as vscode from "vscode";

import { activeIrEditor, editorsOf, isSame, placeOf, requireWritable } from "../documents";
import { plain, show } from "../messages";
import type { Server } from "../server";
import type { FunctionAnswer } from "./follower";
import { TextView } from "./text-view";
import { type ViewTexts, viewUri } from "./view-texts";

interface Optimized extends FunctionAnswer {
  before: string;
  after: string;
}

const BEFORE = viewUri("passes/before.ll");
const RECENT_KEY = "recentPipelines";
const RECENT_COUNT = 5;
const SUGGESTIONS = [
  "default<O2>",
  "instcombine",
  "sroa",
  "mem2reg",
  "simplifycfg",
  "early-cse",
  "gvn",
  "default<O1>",
  "default<O3>",
];

/** A list to choose from, which also takes whatever is typed. */
function askForPipeline(known: string[]): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<vscode.QuickPickItem & { passes: string }>();
  const list = (typed: string): void => {
    const pipelines = new Set([typed.trim(), ...known].filter((it) => it !== ""));
    picker.items = [...pipelines].map((passes) => ({ label: plain(passes), passes }));
  };
  picker.title = "Show IR After Passes";
  picker.placeholder = "A pipeline as for opt -passes, such as sroa,instcombine";
  picker.onDidChangeValue(list);
  list("");
  picker.show();
  return new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => {
      resolve(picker.selectedItems[0]?.passes ?? (picker.value.trim() || undefined));
    });
    picker.onDidHide(() => {
      resolve(undefined);
    });
  }).finally(() => {
    picker.dispose();
  });
}

export class OptimizedView extends TextView<Optimized> {
  private passes = "";
  /** The pipeline of the shown answer, which stays when a later one fails. */
  private shownPasses = "";
  private isApplying = false;
  /** The text that the last Apply has left. The view soon shows a second run on it, which nobody has asked for. */
  private applied: { document: vscode.TextDocument; version: number; function: string } | undefined;

  constructor(
    server: Server,
    private readonly texts: ViewTexts,
    private readonly memory: vscode.Memento,
  ) {
    super(server, "optimize", viewUri("passes/after.ll"));
    this.use(this.recent[0] ?? "default<O2>");
    this.write();
  }

  private get recent(): string[] {
    return this.memory.get<string[]>(RECENT_KEY, []);
  }

  private use(passes: string): void {
    this.passes = passes;
    this.applied = undefined;
    this.follower.setParameters({ passes });
  }

  async show(): Promise<void> {
    const hasFocus = [BEFORE, this.uri].some((it) => isSame(it, vscode.window.activeTextEditor?.document.uri));
    if (!hasFocus) {
      activeIrEditor();
    }
    const passes = await askForPipeline([...this.recent, ...SUGGESTIONS]);
    if (passes === undefined) {
      return;
    }
    this.use(passes);
    await this.memory.update(RECENT_KEY, [...new Set([passes, ...this.recent])].slice(0, RECENT_COUNT));
    if (!hasFocus) {
      await vscode.commands.executeCommand("vscode.diff", BEFORE, this.uri, "IR After Passes", this.placement);
    }
  }

  async apply(): Promise<void> {
    const { current, problem } = this.follower;
    if (editorsOf(this.uri).length === 0) {
      throw new Error('There is nothing to apply. Run "LLVM IR: Show IR After Passes" first.');
    }
    if (this.isApplying) {
      return;
    }
    if (this.isShownApplied) {
      show("info", `${this.passes} has been applied already. Choose the pipeline again to run it once more.`);
      return;
    }
    if (!current || problem !== undefined) {
      throw new Error(`The view is not up to date, so it was not applied. ${problem ?? "Try again in a moment."}`);
    }
    requireWritable(current.document);
    const { document, answer } = current;
    const place = placeOf(document.uri, answer.range.start);
    this.isApplying = true;
    try {
      await this.server.execute("optimize", [{ ...place, passes: this.passes, apply: true }]);
      this.applied = { document, version: document.version, function: answer.function };
    } finally {
      this.isApplying = false;
    }
  }

  private get isShownApplied(): boolean {
    const { shown } = this.follower;
    if (!shown || this.applied?.document !== shown.document) {
      return false;
    }
    return this.applied.version === shown.document.version && this.applied.function === shown.answer.function;
  }

  protected write(): void {
    this.shownPasses = this.follower.current ? this.passes : this.shownPasses;
    const answer = this.follower.shown?.answer;
    const verdict = answer?.before === answer?.after ? ": no change" : "";
    // The same on both sides, so that it is not a difference.
    const heading = this.heading(answer ? `@${answer.function} after ${this.shownPasses}${verdict}` : this.passes);
    this.texts.set(BEFORE, heading + (answer?.before ?? ""));
    this.texts.set(this.uri, heading + (answer?.after ?? ""));
  }
}
