// The read-only documents of the views.

import * as vscode from "vscode";

const SCHEME = "llvm-view";

export function viewUri(path: string): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}` });
}

export class ViewTexts implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changes = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changes.event;
  private readonly listeners = [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
      if (uri.scheme === SCHEME && uri.query && isClosed) {
        this.texts.delete(uri.toString());
      }
    }),
  ];

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.texts.get(uri.toString()) ?? "";
  }

  set(uri: vscode.Uri, text: string): void {
    if (this.texts.get(uri.toString()) !== text) {
      this.texts.set(uri.toString(), text);
      this.changes.fire(uri);
    }
  }

  hasArrivedIn(document: vscode.TextDocument): boolean {
    return document.getText().replaceAll("\r\n", "\n") === this.texts.get(document.uri.toString());
  }

  /** A document that never changes, and is forgotten when it closes. */
  snapshot(name: string, text: string): vscode.Uri {
    const uri = viewUri(name).with({ query: crypto.randomUUID() });
    this.set(uri, text);
    return uri;
  }

  dispose(): void {
    vscode.Disposable.from(this.changes, ...this.listeners).dispose();
  }
}
