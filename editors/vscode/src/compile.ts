// LLVM IR: Compile to Object File

import { basename } from "node:path";
import * as vscode from "vscode";

import { activeFile, compileLargeFile, isWithheld } from "./large-files";
import { type Actions, show, withProgress } from "./messages";
import type { Server } from "./server";

export async function compile(server: Server, uri = activeFile()): Promise<void> {
  if (!uri) {
    throw new Error("Open an LLVM IR file to compile.");
  }
  let output: string | undefined;
  if (uri.scheme === "untitled") {
    output = (await vscode.window.showSaveDialog({ title: "Compile to", filters: { Object: ["o", "obj"] } }))?.fsPath;
    if (output === undefined) {
      return;
    }
  }
  const written = await withProgress(`Compiling ${basename(uri.fsPath)}`, async (token) => {
    if (await isWithheld(uri)) {
      return compileLargeFile(server, uri, token);
    }
    // A tab that still asks whether to open a large file has no document yet.
    await vscode.workspace.openTextDocument(uri);
    return (await server.execute<{ output: string }>("compile", [{ uri: uri.toString(), output }], token)).output;
  });
  const object = vscode.Uri.file(written);
  show("info", `Wrote ${vscode.workspace.asRelativePath(object)}`, waysToReveal(object));
}

function waysToReveal(file: vscode.Uri): Actions {
  if (vscode.workspace.getWorkspaceFolder(file)) {
    return { Reveal: () => vscode.commands.executeCommand("revealInExplorer", file) };
  }
  // The system's file manager cannot show a file on a remote machine.
  return vscode.env.remoteName === undefined
    ? { Reveal: () => vscode.commands.executeCommand("revealFileInOS", file) }
    : { "Copy Path": () => vscode.env.clipboard.writeText(file.fsPath) };
}
