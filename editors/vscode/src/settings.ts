// In an untrusted workspace, VS Code itself withholds the workspace's values of the `restrictedConfigurations`.

import { homedir } from "node:os";
import * as vscode from "vscode";

export const SECTION = "ll-analyzer";

function section(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration(SECTION);
}

function expand(value: string): string {
  const variable = "${workspaceFolder}";
  if (!value.startsWith(variable)) {
    return value.replace(/^~(?=$|[/\\])/, () => homedir());
  }
  // Even the user's own setting must not reach into a folder that they do not trust.
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return folder ? folder.uri.fsPath + value.slice(variable.length) : "";
}

function expandedPath(key: string): string {
  return expand(String(section().get<string | number | null>(key) ?? "").trim());
}

function sourceFolders(): Record<string, string> {
  const entries = Object.entries(section().get<Record<string, unknown> | null>("sourceFolders") ?? {});
  return Object.fromEntries(
    entries.flatMap(([recorded, value]) => {
      const local = typeof value === "string" && expand(value);
      return local ? [[recorded, local]] : [];
    }),
  );
}

export function llvm(): string {
  return expandedPath("llvm");
}

/** Writes where the value in force comes from, or the choice would have no effect. */
export async function setLlvm(choice: string): Promise<void> {
  const isInWorkspace = vscode.workspace.isTrusted && section().inspect("llvm")?.workspaceValue !== undefined;
  await section().update("llvm", isInWorkspace ? choice : choice || undefined, !isInWorkspace);
}

export interface CompileOptions {
  emit: "" | "obj" | "asm" | "bc" | "ll";
  optimization: string;
  passes: string;
  target: string;
  cpu: string;
  features: string;
  relocationModel: string;
}

/** A setting's default must not win over `ll-analyzer.toml`. */
function isSet(key: string): boolean {
  const { globalValue, workspaceValue } = section().inspect(key) ?? {};
  return (workspaceValue ?? globalValue) !== undefined || section().get(key) !== section().inspect(key)?.defaultValue;
}

export function compileOptions(): CompileOptions {
  // Key by key, since a workspace can put any key into the section, and these become flags.
  const get = (key: keyof CompileOptions): string =>
    String((isSet(`compile.${key}`) ? section().get<string | number | null>(`compile.${key}`) : "") ?? "");
  return {
    emit: (["obj", "asm", "bc", "ll"] as const).find((it) => it === get("emit")) ?? "",
    optimization: get("optimization"),
    passes: get("passes"),
    target: get("target"),
    cpu: get("cpu"),
    features: get("features"),
    relocationModel: get("relocationModel"),
  };
}

/** The section as the server gets it. */
export function forServer(): object {
  return {
    ...(JSON.parse(JSON.stringify(section())) as object),
    llvm: llvm(),
    sourceFolders: sourceFolders(),
    compile: compileOptions(),
  };
}

/** The settings that only a new server process can take. */
export interface Launch {
  path: string;
  logLevel: string;
}

export function launch(): Launch {
  return { path: expandedPath("server.path"), logLevel: section().get("server.logLevel", "info") };
}
