// The process of the terminal in which `main` runs. VS Code closes a terminal when its process ends, so this one
// outlives the program, and says how it ended. Its argument is a `CommandLine` as JSON in Base64.

import { spawn } from "node:child_process";

export interface CommandLine {
  program: string;
  args: string[];
  cwd: string | null;
}

function hold(ending: string): void {
  process.stdout.write(`\n\x1b[0;2m[${ending}. Press any key to close.]\x1b[0m\n`);
  process.stdin.setRawMode(true).once("data", () => process.exit());
}

const { program, args, cwd } = JSON.parse(Buffer.from(process.argv[2] ?? "", "base64url").toString()) as CommandLine;
const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
const child = spawn(program, args, { cwd: cwd ?? undefined, env, stdio: "inherit" });
child.on("error", ({ message }) => {
  hold(`Could not start: ${message}`);
});
child.on("exit", (status, signal) => {
  const isStopped = child.killed || signal === "SIGINT";
  hold(isStopped ? "Stopped" : signal ? `Ended by ${signal}` : `Exited with status ${String(status)}`);
});

// The terminal sends Ctrl+C to the program as well.
process.on("SIGINT", () => undefined);
process.on("SIGTERM", () => child.kill("SIGKILL"));
process.on("SIGHUP", () => {
  child.kill("SIGKILL");
  process.exit();
});
