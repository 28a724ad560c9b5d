// Which documents the server gets, and how their names and places travel.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

export const BITCODE_SCHEME = "llvm-bitcode";
export const SCHEMES = ["file", "untitled", BITCODE_SCHEME];

export function isIr(document: vscode.TextDocument): boolean {
  return document.languageId === "llvm" && SCHEMES.includes(document.uri.scheme);
}

export function isSame(one: vscode.Uri, other: vscode.Uri | undefined): boolean {
  return one.toString() === other?.toString();
}

export function isOpen(uri: vscode.Uri): boolean {
  return vscode.workspace.textDocuments.some((it) => isSame(it.uri, uri));
}

/** The added `.ll` selects the language, and keeps the editor for `*.bc` from claiming the text as well. */
export function disassemblyOf(bitcode: vscode.Uri): vscode.Uri {
  return bitcode.with({ scheme: BITCODE_SCHEME, path: `${bitcode.path}.ll` });
}

/** The bitcode file behind a disassembly. Any other URI stands for itself. */
export function originOf(uri: vscode.Uri): vscode.Uri {
  return uri.scheme === BITCODE_SCHEME ? uri.with({ scheme: "file", path: uri.path.replace(/\.ll$/, "") }) : uri;
}

/** The server knows a disassembly by its bitcode file, so that it finds sources and writes objects beside that. */
export function toServerUri(uri: vscode.Uri): string {
  return originOf(uri).toString();
}

export function fromServerUri(text: string): vscode.Uri {
  const uri = vscode.Uri.parse(text);
  return uri.scheme === "file" && /\.bc$/i.test(uri.path) && isOpen(disassemblyOf(uri)) ? disassemblyOf(uri) : uri;
}

export function toRange({ start, end }: lsp.Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function toLocation({ uri, range }: lsp.Location): vscode.Location {
  return new vscode.Location(fromServerUri(uri), toRange(range));
}

/** What most of the server's commands take. */
export interface Place {
  uri: string;
  position: lsp.Position;
}

export function placeOf(uri: vscode.Uri, { line, character }: lsp.Position): Place {
  return { uri: toServerUri(uri), position: { line, character } };
}

export function cursorOf(editor: vscode.TextEditor): Place {
  return placeOf(editor.document.uri, editor.selection.active);
}

export const NO_FUNCTION = "Put the cursor in a function definition.";

export function activeIrEditor(): vscode.TextEditor {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isIr(editor.document)) {
    throw new Error("Put the cursor in an LLVM IR file first.");
  }
  return editor;
}

export function requireWritable({ uri }: vscode.TextDocument): void {
  if (uri.scheme === BITCODE_SCHEME) {
    throw new Error("Bitcode is read-only. Extract a function, or save the text as a .ll file, to change it.");
  }
}

export function editorsOf(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter((it) => isSame(it.document.uri, uri));
}

/** Goes to the start of a location in the group that shows it already, or else in `fallback`. */
export async function jumpTo({ uri, range }: vscode.Location, fallback?: vscode.ViewColumn): Promise<void> {
  const viewColumn = editorsOf(uri)[0]?.viewColumn ?? fallback;
  await vscode.window.showTextDocument(uri, { viewColumn, selection: new vscode.Range(range.start, range.start) });
}
