// LLVM IR: Show Control-Flow Graph

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { activeIrEditor, jumpTo, toRange } from "../documents";
import { messageOf, showError } from "../messages";
import type { Server } from "../server";
import { Follower, type FunctionAnswer, type Shown, type View } from "./follower";
import { Layouter } from "./graph-layout";
import type { Drawing, FromWebview, ToWebview } from "./graph-messages";

interface Graph extends FunctionAnswer {
  blocks: {
    name: string;
    range: lsp.Range;
    lines: string[];
    moreLines: number;
    reachable: boolean;
    loopHeader: boolean;
  }[];
  edges: { from: number; to: number; label: string; share: string | null; back: boolean }[];
}

// These follow the style sheet.
const CHARACTER_WIDTH = 7.3;
const LINE_HEIGHT = 16;
const PADDING = { x: 18, y: 16 };
/** Widths grow in steps, so that most keys do not move the blocks. */
const COLUMN_STEP = 8;
const MOST_COLUMNS = 48;
const MOST_LABEL_COLUMNS = 24;

function sizeOf(lines: string[]): { width: number; height: number } {
  const columns = Math.ceil(Math.max(1, ...lines.map((line) => line.length)) / COLUMN_STEP) * COLUMN_STEP;
  return {
    width: Math.min(columns, MOST_COLUMNS) * CHARACTER_WIDTH + PADDING.x,
    height: lines.length * LINE_HEIGHT + PADDING.y,
  };
}

/** The cases of a `switch` that go to one block are one arrow, so their labels do not cover each other. */
function joinedEdges({ edges }: Graph): (Omit<Graph["edges"][number], "share"> & { share: number | null })[] {
  const groups = new Map<string, { first: Graph["edges"][number]; labels: string[]; percent: number }>();
  for (const edge of edges) {
    const key = [edge.from, edge.to].join();
    const group = groups.get(key) ?? { first: edge, labels: [], percent: 0 };
    group.labels.push(edge.label);
    group.percent += parseFloat(edge.share ?? "") || 0;
    groups.set(key, group);
  }
  return [...groups.values()].map(({ first, labels, percent }) => {
    const label = labels.filter(Boolean).join(", ");
    const cut = label.length > MOST_LABEL_COLUMNS ? `${label.slice(0, MOST_LABEL_COLUMNS)}…` : label;
    const share = first.share !== null && labels.length > 1 ? `${String(Number(percent.toFixed(1)))}%` : first.share;
    return { ...first, label: `${cut} ${share ?? ""}`.trim(), share: share === null ? null : percent / 100 };
  });
}

async function drawingOf(graph: Graph, layouter: Layouter): Promise<Drawing> {
  const blocks = graph.blocks.map(({ name, lines, moreLines, reachable, loopHeader }) => {
    const more = moreLines > 0 ? [`… ${String(moreLines)} more`] : [];
    return { name, lines: [...lines, ...more], reachable, loopHeader };
  });
  const edges = joinedEdges(graph);
  const { boxes, routes, ...size } = await layouter.place({
    blocks: blocks.map(({ name, lines }) => sizeOf([name, ...lines])),
    edges: edges.map(({ from, to, label }) => ({
      from,
      to,
      labelWidth: label ? Math.ceil((label.length + 2) * CHARACTER_WIDTH) : 0,
    })),
  });
  return {
    ...size,
    function: graph.function,
    blocks: zip(blocks, boxes),
    edges: zip(edges, routes),
  };
}

function zip<Left, Right>(left: Left[], right: Right[]): (Left & Right)[] {
  return left.flatMap((item, index) => (right[index] ? [{ ...item, ...right[index] }] : []));
}

/** Nothing from the file is in here: it arrives in messages, and is only ever set as text. */
function page(webview: vscode.Webview, folder: vscode.Uri): string {
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name)).toString();
  const nonce = crypto.randomUUID();
  return `<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy"
          content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
        <link rel="stylesheet" href="${address("style.css")}">
      </head>
      <body>
        <header>
          <span id="title"></span>
          <button id="zoom-out" title="Zoom out (-)" aria-label="Zoom out">−</button>
          <button id="zoom-in" title="Zoom in (+)" aria-label="Zoom in">+</button>
          <button id="fit" title="Show the whole graph (0)">Fit</button>
          <button id="locate" title="Show the cursor's block (.)">Cursor</button>
        </header>
        <p id="problem" role="status"></p>
        <main id="viewport" tabindex="0" aria-label="Control-flow graph"><div id="canvas"></div></main>
        <script nonce="${nonce}" src="${address("main.js")}"></script>
      </body>
    </html>`;
}

class GraphPanel implements View {
  readonly panel: vscode.WebviewPanel;
  private readonly follower: Follower<Graph>;
  private readonly layouter: Layouter;
  /** What the webview has, which lags behind the follower during a layout. */
  private drawn: Shown<Graph> | undefined;
  private wanted: Graph | undefined;
  private layoutProblem: string | undefined;

  constructor(context: vscode.ExtensionContext, server: Server) {
    const folder = vscode.Uri.joinPath(context.extensionUri, "dist", "webview");
    this.follower = new Follower(server, "cfg", this);
    this.layouter = new Layouter(context.asAbsolutePath("dist/graphviz-thread.js"));
    this.panel = vscode.window.createWebviewPanel(
      "ll-analyzer.graph",
      "Control-Flow Graph",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, enableForms: false, localResourceRoots: [folder], retainContextWhenHidden: true },
    );
    this.panel.webview.html = page(this.panel.webview, folder);
    this.panel.webview.onDidReceiveMessage(this.receive.bind(this));
    this.panel.onDidChangeViewState(() => {
      this.follower.setActive(this.panel.visible);
    });
    this.panel.onDidDispose(() => {
      this.wanted = undefined;
      this.follower.dispose();
      this.layouter.dispose();
    });
    this.follower.setActive(true);
  }

  draw(): void {
    const { shown } = this.follower;
    if (shown && shown.answer !== this.wanted) {
      void this.layOut(shown);
    }
    this.postStatus();
  }

  markCursor(): void {
    if (this.drawn?.answer === this.follower.current?.answer) {
      this.post({ kind: "cursor", block: this.cursorBlock() });
    }
  }

  private async layOut(shown: Shown<Graph>): Promise<void> {
    this.wanted = shown.answer;
    this.layoutProblem = undefined;
    const outcome = await drawingOf(shown.answer, this.layouter).catch(messageOf);
    if (this.wanted !== shown.answer) {
      return;
    }
    if (typeof outcome === "string") {
      this.layoutProblem = outcome;
    } else {
      this.drawn = shown;
      this.post({ kind: "drawing", drawing: outcome, block: this.cursorBlock() });
    }
    this.postStatus();
  }

  /** -1 outside the function. A blank line belongs to the block above it. */
  private cursorBlock(): number {
    const cursor = this.follower.editor?.selection.active;
    const graph = this.drawn?.answer;
    if (!cursor || !graph || !toRange(graph.range).contains(cursor)) {
      return -1;
    }
    const next = graph.blocks.findIndex(({ range }) => range.start.line > cursor.line);
    return next < 0 ? graph.blocks.length - 1 : Math.max(0, next - 1);
  }

  private receive(message: FromWebview): void {
    if (message.kind === "ready") {
      // Also after a move to another window, which loads the page again.
      this.wanted = undefined;
      this.draw();
      return;
    }
    const block = this.drawn?.answer.blocks[message.block];
    if (this.drawn && block) {
      const location = new vscode.Location(this.drawn.document.uri, toRange(block.range));
      jumpTo(location, this.follower.editor?.viewColumn ?? vscode.ViewColumn.One).catch(showError);
    }
  }

  private postStatus(): void {
    const isLayingOut = this.wanted !== this.drawn?.answer && this.layoutProblem === undefined;
    const problem = this.follower.problem ?? this.layoutProblem ?? "";
    this.post({ kind: "status", problem, isBusy: this.follower.isBusy || isLayingOut });
  }

  private post(message: ToWebview): void {
    void this.panel.webview.postMessage(message);
  }
}

export class GraphView implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
  ) {}

  show(): void {
    const { viewColumn } = activeIrEditor();
    if (this.panel) {
      this.panel.reveal(this.panel.viewColumn === viewColumn ? vscode.ViewColumn.Beside : undefined, true);
    } else {
      this.panel = new GraphPanel(this.context, this.server).panel;
      this.panel.onDidDispose(() => (this.panel = undefined));
    }
  }

  dispose(): void {
    this.panel?.dispose();
  }
}
