// The ll-analyzer executable.

import { execFile } from "node:child_process";
import * as vscode from "vscode";

import { Problem } from "./messages";
import type { Launch } from "./settings";

const VERSION_TIMEOUT_MS = 10_000;

export interface Program {
  command: string;
  options: { cwd: string; env: NodeJS.ProcessEnv };
}

export interface Outcome {
  status: number;
  stdout: string;
  stderr: string;
}

/** Tries the program first: the client library reports one that cannot start several times, and without advice. */
export async function findProgram(context: vscode.ExtensionContext, launch: Launch): Promise<Program> {
  const bundled = context.asAbsolutePath(process.platform === "win32" ? "dist/ll-analyzer.exe" : "dist/ll-analyzer");
  const program = {
    command: launch.path || bundled,
    // Not the workspace, where a relative path would find the workspace's programs and libraries.
    options: { cwd: context.extensionPath, env: { ...process.env, LL_ANALYZER_LOG: launch.logLevel } },
  };
  const fault = await run(program, ["--version"], AbortSignal.timeout(VERSION_TIMEOUT_MS)).then(
    ({ stdout, stderr }) => (stdout.startsWith("ll-analyzer ") ? undefined : stderr.trim() || "it is another program"),
    (error: unknown) =>
      (error as NodeJS.ErrnoException).code === "ENOENT" ? "it was not found" : (error as Error).message,
  );
  if (fault === undefined) {
    return program;
  }
  const advice = launch.path
    ? "Correct the setting ll-analyzer.server.path, or clear it to use the server inside the extension."
    : "Install the extension's package for this platform, or set ll-analyzer.server.path to a server built here.";
  throw new Problem(`Cannot start the ll-analyzer server "${program.command}": ${fault}. ${advice}`, {
    "Open Settings": () => vscode.commands.executeCommand("workbench.action.openSettings", "ll-analyzer.server.path"),
  });
}

/** Rejects only if the program did not run to its end. */
export function run(program: Program, args: string[], signal: AbortSignal): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const options = { ...program.options, signal, maxBuffer: Infinity };
    execFile(program.command, args, options, (error: (Error & { code?: unknown }) | null, stdout, stderr) => {
      if (error && typeof error.code !== "number") {
        reject(error);
      } else {
        resolve({ status: Number(error?.code ?? 0), stdout, stderr });
      }
    });
  });
}
