// LLVM IR: Show Assembly

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { activeIrEditor, editorsOf, fromServerUri, isSame, jumpTo, toLocation, toRange } from "../documents";
import type { Server } from "../server";
import type { FunctionAnswer } from "./follower";
import { TextView } from "./text-view";
import { type ViewTexts, viewUri } from "./view-texts";

/** Where one line of assembly comes from. */
interface Origin {
  line: number;
  source: lsp.Location | null;
  label: string;
  ir: lsp.Range[];
}

interface Assembly extends FunctionAnswer {
  text: string;
  lines: Origin[];
}

export class AssemblyView extends TextView<Assembly> {
  private readonly linked = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.wordHighlightStrongForeground"),
  });
  private readonly hintsChanged = new vscode.EventEmitter<void>();

  constructor(
    server: Server,
    private readonly texts: ViewTexts,
  ) {
    super(server, "assembly", viewUri("assembly.llvm-asm"));
    const selector = { scheme: this.uri.scheme, language: "llvm-assembly" };
    this.disposables.push(
      this.linked,
      this.hintsChanged,
      vscode.window.onDidChangeTextEditorSelection(this.markLinks.bind(this)),
      vscode.languages.registerInlayHintsProvider(selector, {
        onDidChangeInlayHints: this.hintsChanged.event,
        provideInlayHints: (document, range) => this.hints(document, range),
      }),
      vscode.languages.registerDefinitionProvider(selector, {
        provideDefinition: (_, { line }) => this.instructionsOf(line),
      }),
    );
    this.write();
  }

  async show(): Promise<void> {
    activeIrEditor();
    await vscode.window.showTextDocument(this.uri, this.placement);
  }

  get hasFocus(): boolean {
    return isSame(this.uri, vscode.window.activeTextEditor?.document.uri);
  }

  /** LLVM IR: Go to Source, from the assembly. */
  async goToSource(): Promise<void> {
    const origin = this.originOf(vscode.window.activeTextEditor?.selection.active.line ?? 0);
    if (!origin?.source) {
      throw new Error(origin ? `The source of ${origin.label} was not found.` : "This line has no debug info.");
    }
    await jumpTo(toLocation(origin.source), this.follower.editor?.viewColumn);
  }

  protected write(): void {
    const answer = this.follower.shown?.answer;
    this.texts.set(this.uri, this.heading(answer ? `@${answer.function}` : "Assembly") + (answer?.text ?? ""));
  }

  protected override decorate(): void {
    super.decorate();
    this.hintsChanged.fire();
    this.markLinks();
  }

  private get origins(): Origin[] {
    return this.follower.shown?.answer.lines ?? [];
  }

  private originOf(viewLine: number): Origin | undefined {
    return this.origins.find(({ line }) => line + this.headingHeight === viewLine);
  }

  private instructionsOf(viewLine: number): vscode.Location[] {
    const { current } = this.follower;
    const ranges = this.originOf(viewLine)?.ir ?? [];
    return current ? ranges.map((range) => new vscode.Location(current.document.uri, toRange(range))) : [];
  }

  /** The source line, wherever it changes. */
  private hints(document: vscode.TextDocument, range: vscode.Range): vscode.InlayHint[] {
    if (!this.texts.hasArrivedIn(document)) {
      return [];
    }
    return this.origins.flatMap(({ line, label, source }, index, all) => {
      const viewLine = line + this.headingHeight;
      const isInRange = range.start.line <= viewLine && viewLine <= range.end.line;
      if (!isInRange || label === all[index - 1]?.label) {
        return [];
      }
      const part = Object.assign(new vscode.InlayHintLabelPart(label), source && { location: toLocation(source) });
      return Object.assign(new vscode.InlayHint(document.lineAt(viewLine).range.end, [part]), { paddingLeft: true });
    });
  }

  /** What belongs with the cursor's line, whether that is assembly, IR or source. */
  private originsAt({ document, selection }: vscode.TextEditor): Origin[] {
    const { current } = this.follower;
    const { line } = selection.active;
    if (!current || editorsOf(this.uri).length === 0) {
      return [];
    }
    if (isSame(document.uri, this.uri)) {
      return [this.originOf(line) ?? []].flat();
    }
    return this.origins.filter(({ ir, source }) =>
      document === current.document
        ? ir.some(({ start, end }) => start.line <= line && line <= end.line)
        : source?.range.start.line === line && isSame(fromServerUri(source.uri), document.uri),
    );
  }

  private markLinks(): void {
    const active = vscode.window.activeTextEditor;
    const origins = active ? this.originsAt(active) : [];
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges = editor === active ? [] : origins.flatMap((origin) => this.rangesIn(editor.document, origin));
      editor.setDecorations(this.linked, ranges);
      if (ranges[0] && !ranges.some((range) => editor.visibleRanges.some((it) => it.contains(range.start)))) {
        editor.revealRange(ranges[0], vscode.TextEditorRevealType.InCenter);
      }
    }
  }

  private rangesIn(document: vscode.TextDocument, { line, ir, source }: Origin): vscode.Range[] {
    if (isSame(document.uri, this.uri)) {
      return [new vscode.Range(line + this.headingHeight, 0, line + this.headingHeight, 0)];
    }
    if (document === this.follower.shown?.document) {
      return ir.map(toRange);
    }
    return source && isSame(fromServerUri(source.uri), document.uri) ? [toRange(source.range)] : [];
  }
}
