// File names and the server's words pass through here, since VS Code reads markup in what looks like plain text.

import * as vscode from "vscode";

/** A zero-width space breaks up `[label](command:…)` and `$(icon)`. */
export function plain(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u200b(");
}

/** Buttons by their label. */
export type Actions = Record<string, () => unknown>;

const SHOW = {
  error: vscode.window.showErrorMessage,
  warning: vscode.window.showWarningMessage,
  info: vscode.window.showInformationMessage,
};

export function show(severity: keyof typeof SHOW, message: string, actions: Actions = {}): void {
  Promise.resolve(SHOW[severity](plain(message), ...Object.keys(actions)))
    .then((label) => label && actions[label]?.())
    .catch(showError);
}

/** An error that the user can do something about. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly actions: Actions,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
  if (!(error instanceof vscode.CancellationError)) {
    show("error", messageOf(error), error instanceof Problem ? error.actions : {});
  }
}

/** Work that fails after the user has cancelled it throws a `CancellationError`, which is never shown. */
export async function withProgress<T>(
  title: string,
  work: (token: vscode.CancellationToken) => Promise<T>,
): Promise<T> {
  const options = { title: plain(title), location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, (_, token) =>
    work(token).catch((error: unknown) => {
      throw token.isCancellationRequested ? new vscode.CancellationError() : error;
    }),
  );
}
