// Keeps a view's answer in step with the text and with the function under the cursor.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { isIr, NO_FUNCTION, placeOf, toRange } from "../documents";
import { messageOf } from "../messages";
import type { Server } from "../server";

const PAUSE_MS = 150;
/** Most answers come sooner, and a note for each would flicker. */
const BUSY_AFTER_MS = 600;
const OVERTAKEN: number[] = [lsp.LSPErrorCodes.ContentModified, lsp.LSPErrorCodes.RequestCancelled];

export interface FunctionAnswer {
  function: string;
  range: lsp.Range;
}

export interface Shown<Answer> {
  answer: Answer;
  document: vscode.TextDocument;
}

export interface View {
  /** The follower's `shown`, `problem` or `isBusy` has changed. */
  draw(): void;
  /** The cursor has moved in the text that `shown` was made from. */
  markCursor?(): void;
}

export class Follower<Answer extends FunctionAnswer> implements vscode.Disposable {
  /** The last good answer. It stays while the text is broken. */
  shown: Shown<Answer> | undefined;
  problem: string | undefined = NO_FUNCTION;
  isBusy = false;
  /** The IR editor that the user was in last. */
  editor: vscode.TextEditor | undefined;

  /** Counts everything that makes an answer stale. */
  private revision = 0;
  private shownRevision = -1;
  /** A line in the shown function, which moves with edits. */
  private anchorLine = 0;
  /** While the revision and the cursor stay within this, asking again would change nothing. */
  private settled: { revision: number; range: vscode.Range } | undefined;
  private inFlight: { revision: number; source: vscode.CancellationTokenSource } | undefined;
  private isActive = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly listeners: vscode.Disposable[];

  constructor(
    private readonly server: Server,
    private readonly command: string,
    private readonly view: View,
    private parameters: object = {},
  ) {
    this.listeners = [
      vscode.window.onDidChangeActiveTextEditor(this.follow.bind(this)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor === vscode.window.activeTextEditor) {
          this.follow(textEditor);
        }
      }),
      vscode.workspace.onDidChangeTextDocument(this.noteEdit.bind(this)),
      server.onDidReconfigure(this.invalidate.bind(this)),
    ];
  }

  /** The shown answer, if its ranges still fit the text. */
  get current(): Shown<Answer> | undefined {
    return this.shownRevision === this.revision ? this.shown : undefined;
  }

  /** A view that cannot be seen asks nothing. */
  setActive(isActive: boolean): void {
    if (isActive === this.isActive) {
      return;
    }
    this.isActive = isActive;
    if (isActive) {
      const { activeTextEditor, visibleTextEditors } = vscode.window;
      this.follow([activeTextEditor, this.editor, ...visibleTextEditors].find((it) => it && isIr(it.document)));
      this.schedule(0);
    } else {
      this.inFlight?.source.cancel();
    }
  }

  setParameters(parameters: object): void {
    this.parameters = parameters;
    this.invalidate();
  }

  private invalidate(): void {
    this.revision += 1;
    this.schedule(PAUSE_MS);
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isIr(editor.document)) {
      return;
    }
    if (editor.document !== this.editor?.document) {
      this.revision += 1;
    }
    this.editor = editor;
    if (this.isActive && this.current) {
      this.view.markCursor?.();
    }
    this.schedule(PAUSE_MS);
  }

  private noteEdit({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    for (const { range, text } of document === this.shown?.document ? contentChanges : []) {
      if (range.end.line <= this.anchorLine) {
        this.anchorLine += text.split("\n").length - 1 - (range.end.line - range.start.line);
      }
    }
    if (document === this.editor?.document && contentChanges.length > 0) {
      this.invalidate();
    }
  }

  private schedule(delay: number): void {
    clearTimeout(this.timer);
    this.timer = this.isActive ? setTimeout(() => void this.update(), delay) : undefined;
  }

  private async update(): Promise<void> {
    const { editor, revision, settled, inFlight } = this;
    if (inFlight) {
      // Its end schedules the next update.
      if (inFlight.revision !== revision) {
        inFlight.source.cancel();
      }
      return;
    }
    if (!this.isActive || !editor || editor.document.isClosed) {
      return;
    }
    const { document, selection } = editor;
    if (settled?.revision === revision && settled.range.contains(selection.active)) {
      this.setBusy(false);
      return;
    }

    const source = new vscode.CancellationTokenSource();
    this.inFlight = { revision, source };
    const busy = setTimeout(() => {
      this.setBusy(true);
    }, BUSY_AFTER_MS);
    const outcome = await this.ask(document, selection.active, source.token).catch((error: unknown) =>
      error instanceof lsp.ResponseError && OVERTAKEN.includes(error.code) ? undefined : messageOf(error),
    );
    clearTimeout(busy);
    this.inFlight = undefined;
    if (outcome !== undefined && revision === this.revision && !source.token.isCancellationRequested) {
      this.accept(outcome, document, selection.active);
    }
    source.dispose();
    this.schedule(PAUSE_MS);
  }

  private setBusy(isBusy: boolean): void {
    if (this.isActive && isBusy !== this.isBusy) {
      this.isBusy = isBusy;
      this.view.draw();
    }
  }

  /** Between functions the view stays on the one that it shows. A string is the reason why there is no answer. */
  private async ask(
    document: vscode.TextDocument,
    cursor: vscode.Position,
    token: vscode.CancellationToken,
  ): Promise<Answer | string> {
    const askAt = (position: lsp.Position): Promise<Answer | null> =>
      this.server.execute(this.command, [{ ...placeOf(document.uri, position), ...this.parameters }], token);
    let answer = (await askAt(cursor)) ?? this.current?.answer;
    if (!answer && this.shown?.document === document) {
      answer = (await askAt({ ...this.shown.answer.range.start, line: this.anchorLine })) ?? undefined;
    }
    return answer ?? NO_FUNCTION;
  }

  private accept(outcome: Answer | string, document: vscode.TextDocument, cursor: vscode.Position): void {
    let range = new vscode.Range(cursor, cursor);
    this.isBusy = false;
    if (typeof outcome === "string") {
      this.problem = outcome;
    } else {
      this.problem = undefined;
      this.shown = { answer: outcome, document };
      this.shownRevision = this.revision;
      this.anchorLine = outcome.range.start.line;
      range = toRange(outcome.range).contains(cursor) ? toRange(outcome.range) : range;
    }
    this.settled = { revision: this.revision, range };
    this.view.draw();
  }

  dispose(): void {
    this.setActive(false);
    clearTimeout(this.timer);
    vscode.Disposable.from(...this.listeners).dispose();
  }
}
