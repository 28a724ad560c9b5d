// The process of the terminal in which `main` runs. VS Code closes a terminal when its process ends, so this one
// outlives the program, and says how it ended. Its arguments are a `CommandLine` as JSON in Base64, and the number of
// the extension's process.

import { spawn } from "node:child_process";

/** The server's answer to `prepareRun`. */
export interface CommandLine {
  program: string;
  args: string[];
  cwd: string | null;
  env: Record<string, string>;
  guardArgs: string[];
}

const QUIET_MS = 400;
const WATCH_INTERVAL_MS = 500;

/** What was typed or pasted for the program is no request to close, so input is dropped until there is a pause. */
function hold(ending: string): void {
  const drop = (): void => void pause.refresh();
  const pause = setTimeout(() => {
    process.stdout.write(`\n\x1b[0;2m[${ending}. Press any key to close.]\x1b[0m\n`);
    process.stdin.off("data", drop).once("data", () => process.exit());
  }, QUIET_MS);
  process.stdin.setRawMode(true).on("data", drop);
}

/** After a reload, VS Code may keep a terminal's process that no window shows. */
function exitWith(extensionHost: number): void {
  setInterval(() => {
    try {
      process.kill(extensionHost, 0);
    } catch {
      process.exit();
    }
  }, WATCH_INTERVAL_MS);
}

const [encoded = "", extensionHost] = process.argv.slice(2);
const { program, args, cwd, env, guardArgs } = JSON.parse(Buffer.from(encoded, "base64url").toString()) as CommandLine;
const inherited = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
let isStopped = false;

// The terminal sends Ctrl+C and Ctrl+\ to the program as well.
process.on("SIGINT", () => undefined);
process.on("SIGQUIT", () => undefined);
process.on("SIGTERM", () => {
  isStopped = true;
  guard.stdin.end();
});
exitWith(Number(extensionHost));

// It kills the program and all that it has started once its stdin is closed, as that is however this process ends.
const guard = spawn(program, [...guardArgs, String(process.pid)], {
  env: inherited,
  detached: true,
  stdio: ["pipe", "ignore", "ignore"],
});
// It is the same file as the program, whose failure to start is shown.
guard.on("error", () => undefined);

const child = spawn(program, args, { cwd: cwd ?? undefined, env: { ...inherited, ...env }, stdio: "inherit" });
child.on("error", ({ message }) => {
  hold(`Could not start: ${message}`);
});
child.on("exit", (status, signal) => {
  if (isStopped || signal === "SIGINT") {
    hold("Stopped");
  } else {
    hold(signal ? `Ended by ${signal}` : `Exited with status ${String(status)}`);
  }
});
