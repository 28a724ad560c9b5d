// LLVM IR: Go to Source, and LLVM IR: Find Instructions for Source Line

import { basename } from "node:path";
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { activeIrEditor, cursorOf, isIr, jumpTo, originOf, toLocation, toServerUri } from "./documents";
import { isWithheld, openFiles } from "./large-files";
import { show } from "./messages";
import type { Server } from "./server";

interface SourceLine {
  file?: string;
  /** Counted from 1. */
  line: number;
}

export async function goToSource(server: Server): Promise<void> {
  await jumpTo(toLocation(await server.execute<lsp.Location>("source", [cursorOf(activeIrEditor())])));
}

function parseSourceLine(text: string): SourceLine | undefined {
  const [, file, line] = /^(?:(.+):)?([1-9]\d{0,8})$/.exec(text.trim()) ?? [];
  return line ? { file, line: Number(line) } : undefined;
}

async function askForSourceLine(): Promise<SourceLine | undefined> {
  const text = await vscode.window.showInputBox({
    title: "Find Instructions for Source Line",
    placeHolder: "file:line, or line",
    validateInput: (value) => (parseSourceLine(value) ? undefined : "Type a line, such as main.c:12 or 12."),
  });
  return text === undefined ? undefined : parseSourceLine(text);
}

async function openIrDocuments(): Promise<vscode.TextDocument[]> {
  // A tab restored from the last session has no document until it is shown.
  for (const uri of openFiles()) {
    if (uri.path.toLowerCase().endsWith(".ll") && !(await isWithheld(uri))) {
      await Promise.allSettled([vscode.workspace.openTextDocument(uri)]);
    }
  }
  return vscode.workspace.textDocuments.filter(isIr);
}

export async function findInstructions(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    throw new Error("Open a source file or an LLVM IR file first.");
  }
  const { document, selection } = editor;
  const documents = isIr(document) ? [document] : await openIrDocuments();
  if (documents.length === 0) {
    throw new Error(`Open the LLVM IR that was compiled from ${basename(document.fileName)} first.`);
  }
  const wanted = isIr(document)
    ? await askForSourceLine()
    : { file: document.fileName, line: selection.active.line + 1 };
  if (!wanted) {
    return;
  }
  const answers = await Promise.all(
    documents.map(({ uri }) => server.execute<lsp.Location[]>("instructions", [{ uri: toServerUri(uri), ...wanted }])),
  );
  const locations = answers.flat().map(toLocation);
  if (locations.length > 0) {
    await vscode.commands.executeCommand("editor.action.showReferences", document.uri, selection.active, locations);
  } else {
    const names = documents.map((it) => basename(originOf(it.uri).path)).join(", ");
    const place = `${wanted.file ? `${basename(wanted.file)}:` : "line "}${String(wanted.line)}`;
    show("info", `No instruction in ${names} comes from ${place}. It may be optimised away, or have no debug info.`);
  }
}
