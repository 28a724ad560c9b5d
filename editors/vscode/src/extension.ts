import * as vscode from "vscode";

import { openBitcodeAsText } from "./bitcode";
import { compile, compileFunction } from "./compile";
import { isIr, type Place } from "./documents";
import { diffWithPreviousDump, recogniseDumps } from "./dumps";
import { extractFunction } from "./extract";
import { LargeFiles } from "./large-files";
import { showError } from "./messages";
import { refactor, REFACTORINGS } from "./refactor";
import { Runner } from "./run";
import { selectLlvm } from "./select-llvm";
import { Server } from "./server";
import { findInstructions, goToSource } from "./source";
import { StatusItem } from "./status-item";
import { AssemblyView } from "./views/assembly";
import { GraphView } from "./views/graph";
import { OptimizedView } from "./views/optimized";
import { ViewTexts } from "./views/view-texts";

let running: Server | undefined;

/** A button passes the URI of its editor, a code lens a `Place`, and the palette nothing. */
const asUri = (argument: unknown): vscode.Uri | undefined => (argument instanceof vscode.Uri ? argument : undefined);
const asPlace = (argument: unknown): Place | undefined =>
  argument instanceof Object && "position" in argument ? (argument as Place) : undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("ll-analyzer", { log: true });
  const status = new StatusItem();
  const server = (running = new Server(context, log, status));
  const largeFiles = new LargeFiles(server);
  const runner = new Runner(context, server);
  const texts = new ViewTexts();
  const assembly = new AssemblyView(server, texts);
  const optimized = new OptimizedView(server, texts, context.globalState);
  const graph = new GraphView(context, server);
  context.subscriptions.push(assembly, optimized, graph, texts, largeFiles, status, log);
  context.subscriptions.push(openBitcodeAsText(server), recogniseDumps());

  // The client library registers the server's own commands, so these ids must differ from those.
  const commands: Record<string, (argument: unknown) => unknown> = {
    compileToObject: (argument) => compile(server, asUri(argument), { emit: "obj" }),
    compileFile: () => compile(server),
    compileFunction: () => compileFunction(server),
    showAssembly: () => assembly.show(),
    showOptimized: () => optimized.show(),
    applyOptimized: () => optimized.apply(),
    showGraph: graph.show.bind(graph),
    extractFunction: (argument) => extractFunction(server, asUri(argument)),
    runMain: (argument) => runner.run(asPlace(argument)),
    runMainWithArguments: () => runner.runWithArguments(),
    stopProgram: () => runner.stop(),
    diffWithPreviousDump: () => diffWithPreviousDump(server, texts),
    ...Object.fromEntries(REFACTORINGS.map((action) => [action, () => refactor(server, action)])),
    goToSource: () => (assembly.hasFocus ? assembly.goToSource() : goToSource(server)),
    findInstructions: () => findInstructions(server),
    checkLargeFile: (argument) => largeFiles.check(asUri(argument)),
    selectLlvm: () => selectLlvm(server),
    restartServer: () => server.restart(),
    showLog: log.show.bind(log, undefined, true),
  };
  for (const [name, run] of Object.entries(commands)) {
    const handler = (argument: unknown): Promise<unknown> => Promise.resolve(argument).then(run).catch(showError);
    context.subscriptions.push(vscode.commands.registerCommand(`ll-analyzer.${name}`, handler));
  }

  // Any plain text activates the extension, since it may be a pass dump. Only IR starts the server.
  const startFor = (document: vscode.TextDocument): void => {
    if (isIr(document)) {
      server.startOnce();
    }
  };
  vscode.workspace.textDocuments.forEach(startFor);
  context.subscriptions.push(vscode.workspace.onDidOpenTextDocument(startFor));
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
