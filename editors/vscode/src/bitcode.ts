// A `.bc` file opens as its disassembly. VS Code lets only a custom editor claim a binary file, and only a text editor
// has language features, so the first hands over to the second.

import { open } from "node:fs/promises";
import { basename, dirname } from "node:path";
import * as vscode from "vscode";

import { BITCODE_SCHEME, disassemblyOf, originOf, toServerUri } from "./documents";
import { SYNC_LIMIT } from "./large-files";
import { show, showError } from "./messages";
import type { Server } from "./server";

/** Bare bitcode, and the wrapper that Apple's targets put around it. */
const MAGIC_NUMBERS = ["4243c0de", "dec0170b"];

/** `.bc` is also the extension of programs for the calculator. */
async function isBitcode(uri: vscode.Uri): Promise<boolean> {
  if (uri.scheme !== "file") {
    return false;
  }
  const file = await open(uri.fsPath);
  try {
    return MAGIC_NUMBERS.includes((await file.read(Buffer.alloc(4), 0, 4, 0)).buffer.toString("hex"));
  } finally {
    await file.close();
  }
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

class Disassemblies implements vscode.FileSystemProvider {
  private readonly changes = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changes.event;

  constructor(private readonly server: Server) {}

  stat(uri: vscode.Uri): Thenable<vscode.FileStat> {
    return vscode.workspace.fs.stat(originOf(uri));
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const answer = this.server.execute<{ text: string }>("disassemble", [{ uri: toServerUri(uri) }]);
    // The editor only says that there was an error.
    answer.catch(showError);
    const { text } = await answer;
    if (text.length > SYNC_LIMIT) {
      const name = basename(originOf(uri).fsPath);
      show("warning", `${name} is over 50 MB as text, so VS Code gives it no language features. Neovim does.`);
    }
    return Buffer.from(text);
  }

  watch(uri: vscode.Uri): vscode.Disposable {
    // A name can hold characters that a pattern would read as wildcards.
    const folder = vscode.Uri.file(dirname(originOf(uri).fsPath));
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(folder, "*.bc"));
    const report = (file: vscode.Uri): void => {
      this.changes.fire([{ type: vscode.FileChangeType.Changed, uri: disassemblyOf(file) }]);
    };
    return vscode.Disposable.from(watcher, watcher.onDidChange(report), watcher.onDidCreate(report));
  }

  readDirectory = (): [] => [];
  createDirectory = refuse;
  writeFile = refuse;
  delete = refuse;
  rename = refuse;
}

async function handOver(uri: vscode.Uri, panel: vscode.WebviewPanel): Promise<void> {
  const options = { viewColumn: panel.viewColumn, preview: false };
  const text = (await isBitcode(uri)) ? disassemblyOf(uri) : uri;
  await vscode.commands.executeCommand("vscode.openWith", text, "default", options);
  panel.dispose();
}

export function openBitcodeAsText(server: Server): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(BITCODE_SCHEME, new Disassemblies(server), {
      isCaseSensitive: true,
      isReadonly: new vscode.MarkdownString(
        "This is the disassembly of a bitcode file. Save it as a `.ll` file to edit.",
      ),
    }),
    vscode.window.registerCustomEditorProvider("ll-analyzer.bitcode", {
      openCustomDocument: (uri) => ({ uri, dispose: () => undefined }),
      resolveCustomEditor: ({ uri }, panel) => {
        // Not awaited: VS Code reports an editor that closes before it has opened as a failure.
        handOver(uri, panel).catch(showError);
      },
    }),
  );
}
