// LLVM IR: Extract Function

import { basename } from "node:path";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { activeIrEditor, cursorOf, NO_FUNCTION, type Place, placeOf } from "./documents";
import { activeFile, isWithheld } from "./large-files";
import { plain, withProgress } from "./messages";
import type { Server } from "./server";

async function extractAt(server: Server, place: Place): Promise<void> {
  const answer = await server.execute<{ text: string } | null>("extract", [place]);
  if (!answer) {
    throw new Error(NO_FUNCTION);
  }
  const document = await vscode.workspace.openTextDocument({ language: "llvm", content: answer.text });
  await vscode.window.showTextDocument(document);
}

/** In the outline, only a function with a body has blocks below it. */
function definitions(symbols: lsp.DocumentSymbol[]): lsp.DocumentSymbol[] {
  return symbols.flatMap((symbol) => {
    const children = symbol.children ?? [];
    return symbol.kind === lsp.SymbolKind.Function && children.length > 0 ? [symbol] : definitions(children);
  });
}

/** VS Code does not tell where the cursor is in such a file, so the user picks the function by name. */
async function extractFromLargeFile(server: Server, uri: vscode.Uri): Promise<void> {
  await server.withSavedFile(uri, async () => {
    const symbols = await withProgress(`Reading ${basename(uri.fsPath)}`, (token) => server.symbols(uri, token));
    const items = definitions(symbols).map(({ name, detail, selectionRange }) => ({
      label: plain(name),
      description: plain(detail ?? ""),
      position: selectionRange.start,
    }));
    const options = { placeHolder: "Select the function to extract", matchOnDescription: true };
    const item = await vscode.window.showQuickPick(items, options);
    if (item) {
      await extractAt(server, placeOf(uri, item.position));
    }
  });
}

export async function extractFunction(server: Server, uri = activeFile()): Promise<void> {
  await (uri && (await isWithheld(uri))
    ? extractFromLargeFile(server, uri)
    : extractAt(server, cursorOf(activeIrEditor())));
}
