// Pass dumps: telling them by their content, and LLVM IR: Diff with Previous Dump

import * as vscode from "vscode";

import { activeIrEditor, cursorOf } from "./documents";
import { plain, showError } from "./messages";
import type { Server } from "./server";
import type { ViewTexts } from "./views/view-texts";

const HEADER = /^(?:; )?\*\*\* IR Dump /m;
/** A compiler's warnings may come before the first dump. */
const START = new vscode.Range(0, 0, 500, 0);
const UNCLAIMED_LANGUAGES = ["plaintext", "log"];

export function recogniseDumps(): vscode.Disposable {
  // Each only once, so that the user can choose another language.
  const recognised = new WeakSet<vscode.TextDocument>();
  const examine = (document: vscode.TextDocument): void => {
    const isCandidate =
      UNCLAIMED_LANGUAGES.includes(document.languageId) && ["file", "untitled"].includes(document.uri.scheme);
    if (isCandidate && !recognised.has(document) && HEADER.test(document.getText(START))) {
      recognised.add(document);
      vscode.languages.setTextDocumentLanguage(document, "llvm").then(undefined, showError);
    }
  };
  vscode.workspace.textDocuments.forEach(examine);
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(examine),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
      if (contentChanges.some(({ text }) => HEADER.test(text))) {
        examine(document);
      }
    }),
  );
}

interface Dump {
  title: string;
  text: string;
}

export async function diffWithPreviousDump(server: Server, texts: ViewTexts): Promise<void> {
  const place = cursorOf(activeIrEditor());
  const { before, after } = await server.execute<{ before: Dump; after: Dump }>("previousDump", [place]);
  await vscode.commands.executeCommand(
    "vscode.diff",
    texts.snapshot("before.ll", before.text),
    texts.snapshot("after.ll", after.text),
    plain(`${before.title} ↔ ${after.title}`),
    { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true, preview: true },
  );
}
