// The language server's life: starting, following the settings, stopping.

import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { fromServerUri, SCHEMES, toServerUri } from "./documents";
import { Problem, show, showError } from "./messages";
import { findProgram, type Program, run, type Outcome } from "./program";
import * as settings from "./settings";
import type { Status, StatusItem } from "./status-item";

class Client extends lsp.LanguageClient {
  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { statusNotification: true, runInTerminal: true };
  }
}

export class Server {
  private launch = settings.launch();
  /** Each start waits for the one before, so two servers never run at once. */
  private client: Promise<Client | undefined> = Promise.resolve(undefined);
  private wasStarted = false;
  private readonly reconfigured = new vscode.EventEmitter<void>();
  /** The server has started, or has new settings, so it may answer differently. */
  readonly onDidReconfigure = this.reconfigured.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: StatusItem,
  ) {
    const apply = (): void => void this.applySettings().catch(showError);
    context.subscriptions.push(
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration(settings.SECTION)) {
          apply();
        }
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(apply),
    );
  }

  startOnce(): void {
    if (!this.wasStarted) {
      this.restart().catch(showError);
    }
  }

  async restart(): Promise<void> {
    this.wasStarted = true;
    const launch = (this.launch = settings.launch());
    const started = this.stop().then(() => this.start(launch));
    this.client = started;
    await started;
  }

  async stop(): Promise<void> {
    const client = await this.client.catch(() => undefined);
    // The library kills a server that does not answer, and logs why.
    await client?.dispose().catch(() => undefined);
  }

  private async runningClient(): Promise<Client> {
    this.startOnce();
    const client = await this.client;
    if (!client?.isRunning()) {
      throw new Problem("The ll-analyzer server is not running.", { "Restart Server": () => this.restart() });
    }
    return client;
  }

  /** Runs one of the server's `ll-analyzer.*` commands. */
  async execute<T>(name: string, args: unknown[], token?: vscode.CancellationToken): Promise<T> {
    const client = await this.runningClient();
    // Given a token, the server does not open a second progress display beside the caller's.
    const params = { command: `ll-analyzer.${name}`, arguments: args, workDoneToken: crypto.randomUUID() };
    return (await client.sendRequest(lsp.ExecuteCommandRequest.type, params, token)) as T;
  }

  async symbols(uri: vscode.Uri, token: vscode.CancellationToken): Promise<lsp.DocumentSymbol[]> {
    const client = await this.runningClient();
    const params = { textDocument: { uri: toServerUri(uri) } };
    return ((await client.sendRequest(lsp.DocumentSymbolRequest.type, params, token)) ?? []) as lsp.DocumentSymbol[];
  }

  /** The server has a file that VS Code withholds, as it is on disk, for as long as `work` takes. */
  async withSavedFile(file: vscode.Uri, work: () => Promise<void>): Promise<void> {
    const client = await this.runningClient();
    const uri = toServerUri(file);
    const textDocument = { uri, languageId: "llvm", version: 0, text: await readFile(file.fsPath, "utf8") };
    await client.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
    try {
      await work();
    } finally {
      await client.sendNotification(lsp.DidCloseTextDocumentNotification.type, { textDocument: { uri } });
    }
  }

  /** Runs the command line with the editor's choice of LLVM. */
  async runCommandLine(args: string[], token: vscode.CancellationToken): Promise<Outcome> {
    const abort = new AbortController();
    token.onCancellationRequested(() => {
      abort.abort();
    });
    const llvm = settings.llvm();
    return run(
      await findProgram(this.context, settings.launch()),
      llvm ? [...args, `--llvm=${llvm}`] : args,
      abort.signal,
    );
  }

  private async applySettings(): Promise<void> {
    if (!this.wasStarted) {
      return;
    }
    if (!isDeepStrictEqual(this.launch, settings.launch())) {
      return this.restart();
    }
    const client = await this.client.catch(() => undefined);
    if (client?.isRunning()) {
      const params = { settings: { [settings.SECTION]: settings.forServer() } };
      await client.sendNotification(lsp.DidChangeConfigurationNotification.type, params);
      this.reconfigured.fire();
    }
  }

  private async start(launch: settings.Launch): Promise<Client> {
    this.status.update("starting");
    try {
      const client = this.createClient(await findProgram(this.context, launch));
      await client.start();
      return client;
    } catch (error) {
      this.status.update("stopped");
      this.log.error(String(error));
      throw error;
    }
  }

  private createClient(program: Program): Client {
    // The library's default marks every line on stderr as an error.
    const copyToLog = (input: Readable): void => {
      createInterface({ input }).on("line", (line) => {
        this.log.info(line);
      });
    };
    const client = new Client(
      settings.SECTION,
      "ll-analyzer",
      { ...program, args: ["--stdio"] },
      {
        documentSelector: SCHEMES.map((scheme) => ({ scheme, language: "llvm" })),
        uriConverters: { code2Protocol: toServerUri, protocol2Code: fromServerUri },
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        stdioOptions: { stdout: copyToLog, stderr: copyToLog },
        middleware: { workspace: { configuration: ({ items }) => items.map(() => settings.forServer()) } },
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState === lsp.State.Running) {
        this.reconfigured.fire();
      } else {
        this.status.update(newState === lsp.State.Starting ? "starting" : "stopped");
      }
    });
    client.onNotification("ll-analyzer/status", (status: Status) => {
      this.status.update(status);
    });
    // The library's handler would let a path in the message become a link.
    client.onNotification(lsp.ShowMessageNotification.type, ({ type, message }) => {
      show(type === lsp.MessageType.Error ? "error" : type === lsp.MessageType.Warning ? "warning" : "info", message);
    });
    return client;
  }
}
