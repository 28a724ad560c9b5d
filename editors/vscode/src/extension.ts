import * as vscode from "vscode";

import { compile } from "./compile";
import { LargeFiles } from "./large-files";
import { showError } from "./messages";
import { selectLlvm } from "./select-llvm";
import { Server } from "./server";
import { findInstructions, goToSource } from "./source";
import { StatusItem } from "./status-item";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("ll-analyzer", { log: true });
  const status = new StatusItem();
  const server = (running = new Server(context, log, status));
  const largeFiles = new LargeFiles(server);

  // The client library registers the server's own commands, so these ids must differ from those.
  const commands: Record<string, (uri?: vscode.Uri) => Promise<unknown>> = {
    compileToObject: (uri) => compile(server, uri),
    goToSource: () => goToSource(server),
    findInstructions: () => findInstructions(server),
    checkLargeFile: (uri) => largeFiles.check(uri),
    selectLlvm: () => selectLlvm(server),
    restartServer: () => server.restart(),
  };
  for (const [name, run] of Object.entries(commands)) {
    const handler = (argument: unknown): Promise<unknown> =>
      run(argument instanceof vscode.Uri ? argument : undefined).catch(showError);
    context.subscriptions.push(vscode.commands.registerCommand(`ll-analyzer.${name}`, handler));
  }
  const showLog = vscode.commands.registerCommand("ll-analyzer.showLog", () => {
    log.show(true);
  });
  context.subscriptions.push(showLog, largeFiles, status, log);

  server.restart().catch(showError);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
