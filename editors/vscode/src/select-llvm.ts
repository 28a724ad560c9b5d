// LLVM IR: Select LLVM

import * as vscode from "vscode";

import { plain } from "./messages";
import type { Server } from "./server";
import { setLlvm } from "./settings";

interface Installation {
  version: number | null;
  library: string;
  inUse: boolean;
}

interface Item extends vscode.QuickPickItem {
  /** The value for the setting; without one, the user is asked for a path. */
  choice?: string;
}

function itemFor({ version, library, inUse }: Installation, _: number, all: Installation[]): Item {
  // A version outlives an upgrade, which a path may not, but it selects only the first of its kind. The one in use
  // comes last when it is the user's own, which no version would find.
  const isFirst = all.find((it) => it.version === version)?.library === library;
  const mayBeOwn = inUse && all.at(-1)?.library === library;
  return {
    label: `LLVM${version === null ? "" : ` ${String(version)}`}${inUse ? " (in use)" : ""}`,
    description: plain(library),
    choice: version !== null && isFirst && !mayBeOwn ? String(version) : library,
  };
}

async function askForFolder(): Promise<string | undefined> {
  const title = "Select an LLVM installation or build folder";
  return (await vscode.window.showOpenDialog({ title, canSelectFolders: true, canSelectFiles: false }))?.[0]?.fsPath;
}

export async function selectLlvm(server: Server): Promise<void> {
  const installations = await server.execute<Installation[]>("listLlvm", []);
  const items: Item[] = [
    { label: "Automatic", description: "the newest found", choice: "" },
    ...installations.map(itemFor),
    { label: "Browse…", description: "an installation or build folder" },
    { label: "None", description: "only ll-analyzer's own checks, and no compiling", choice: "none" },
  ];
  const placeHolder = "Select the LLVM that checks and compiles";
  const item = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  const choice = item && (item.choice ?? (await askForFolder()));
  if (choice !== undefined) {
    await setLlvm(choice);
  }
}
