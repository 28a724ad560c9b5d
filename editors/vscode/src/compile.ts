// LLVM IR: Compile to Object File, Compile File and Compile Current Function

import { basename } from "node:path";
import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import { activeIrEditor, cursorOf, originOf, toServerUri } from "./documents";
import { activeFile, compileLargeFile, isWithheld } from "./large-files";
import { type Actions, show, withProgress } from "./messages";
import type { Server } from "./server";
import type { CompileOptions } from "./settings";

export function compileFunction(server: Server): Promise<void> {
  const editor = activeIrEditor();
  return compile(server, editor.document.uri, {}, cursorOf(editor).position);
}

/** `options` win over the settings. With a `position`, only the function there is compiled. */
export async function compile(
  server: Server,
  uri = activeFile(),
  options: Partial<CompileOptions> = {},
  position?: lsp.Position,
): Promise<void> {
  if (!uri) {
    throw new Error("Open an LLVM IR file to compile.");
  }
  let output: string | undefined;
  if (uri.scheme === "untitled") {
    const filters = options.emit === "obj" ? { Object: ["o", "obj"] } : undefined;
    output = (await vscode.window.showSaveDialog({ title: "Compile to", filters }))?.fsPath;
    if (output === undefined) {
      return;
    }
  }
  const written = await withProgress(`Compiling ${basename(originOf(uri).fsPath)}`, async (token) => {
    if (await isWithheld(uri)) {
      return compileLargeFile(server, uri, options, token);
    }
    // A tab that still asks whether to open a large file has no document yet.
    await vscode.workspace.openTextDocument(uri);
    const request = { uri: toServerUri(uri), output, options, position };
    return (await server.execute<{ output: string }>("compile", [request], token)).output;
  });
  const file = vscode.Uri.file(written);
  show("info", `Wrote ${vscode.workspace.asRelativePath(file)}`, waysToReveal(file));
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
