// The refactorings that are commands. The server applies the edit itself.

import * as vscode from "vscode";

import { activeIrEditor, cursorOf, requireWritable } from "./documents";
import { show } from "./messages";
import type { Server } from "./server";

/** Each is both the server's name for the action and the end of the command's id. */
export const REFACTORINGS = [
  "renumber",
  "nameValues",
  "addAttribute",
  "removeUnused",
  "removeUnusedDeclarations",
  "removeUnusedAttributes",
  "removeUnusedMetadata",
  "mergeMetadata",
  "stripDebugInfo",
  "opaquePointers",
] as const;

export async function refactor(server: Server, action: (typeof REFACTORINGS)[number]): Promise<void> {
  const editor = activeIrEditor();
  requireWritable(editor.document);
  let value: string | undefined;
  if (action === "addAttribute") {
    value = await vscode.window.showInputBox({
      title: "Add Function Attribute",
      placeHolder: 'noinline, memory(read) or "key"="value"',
    });
    if (!value?.trim()) {
      return;
    }
  }
  const { message } = await server.execute<{ message: string }>("refactor", [{ ...cursorOf(editor), action, value }]);
  show("info", message);
}
