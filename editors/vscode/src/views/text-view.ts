// What the live views in text editors share: a heading, errors below it, and fading what is out of date.

import * as vscode from "vscode";

import { editorsOf, isSame } from "../documents";
import type { Server } from "../server";
import { Follower, type FunctionAnswer, type View } from "./follower";

const PROBLEM_LINE = /\S.{0,59}(?=\s|$)|\S+/g;

export abstract class TextView<Answer extends FunctionAnswer> implements View, vscode.Disposable {
  protected readonly follower: Follower<Answer>;
  private readonly faded = vscode.window.createTextEditorDecorationType({ opacity: "0.5" });
  private readonly alarming = vscode.window.createTextEditorDecorationType({
    color: new vscode.ThemeColor("editorWarning.foreground"),
  });
  protected readonly disposables: { dispose(): unknown }[] = [this.faded, this.alarming];

  constructor(
    protected readonly server: Server,
    command: string,
    protected readonly uri: vscode.Uri,
  ) {
    this.follower = new Follower(server, command, this);
    this.disposables.push(
      this.follower,
      vscode.window.onDidChangeVisibleTextEditors(this.noteVisibility.bind(this)),
      // New text reaches the editor some time after it is set.
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (isSame(document.uri, uri)) {
          this.decorate();
        }
      }),
    );
  }

  /** Sets the documents' text, which starts with `heading`. */
  protected abstract write(): void;

  draw(): void {
    this.write();
    this.decorate();
  }

  /** Comment lines, each with its line end. */
  protected heading(title: string): string {
    return [`${title}${this.follower.isBusy ? " (working…)" : ""}`, ...this.problemLines()]
      .map((line) => `; ${line.replace(/[\r\n]/g, " ")}\n`)
      .join("");
  }

  protected get headingHeight(): number {
    return 1 + this.problemLines().length;
  }

  private problemLines(): string[] {
    return this.follower.problem?.match(PROBLEM_LINE) ?? [];
  }

  private noteVisibility(): void {
    this.follower.setActive(editorsOf(this.uri).length > 0);
    this.decorate();
  }

  protected decorate(): void {
    const { problem } = this.follower;
    for (const editor of editorsOf(this.uri)) {
      const body = new vscode.Range(this.headingHeight, 0, editor.document.lineCount, 0);
      // The heading may be scrolled out of sight.
      const hoverMessage = new vscode.MarkdownString().appendText(problem ?? "");
      editor.setDecorations(this.faded, problem ? [{ range: body, hoverMessage }] : []);
      editor.setDecorations(this.alarming, problem ? [new vscode.Range(1, 0, this.headingHeight, 0)] : []);
    }
  }

  /** The group that has the view already, or else the one beside the file. */
  protected get placement(): vscode.TextDocumentShowOptions {
    const group = vscode.window.tabGroups.all.find(({ tabs }) =>
      tabs.some(
        ({ input }) =>
          (input instanceof vscode.TabInputText && isSame(input.uri, this.uri)) ||
          (input instanceof vscode.TabInputTextDiff && isSame(input.modified, this.uri)),
      ),
    );
    const viewColumn = group && !group.isActive ? group.viewColumn : vscode.ViewColumn.Beside;
    return { viewColumn, preserveFocus: true, preview: false };
  }

  dispose(): void {
    vscode.Disposable.from(...this.disposables).dispose();
  }
}
