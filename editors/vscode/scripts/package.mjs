// @ts-check
// Writes ll-analyzer-<platform>.vsix for this machine, with the server inside.

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const extension = resolve(import.meta.dirname, "..");
const repository = resolve(extension, "../..");
const dist = join(extension, "dist");
const program = process.platform === "win32" ? "ll-analyzer.exe" : "ll-analyzer";
// npm moves to the package's folder, but a relative path means where the user stood.
const invokedIn = process.env.INIT_CWD ?? ".";

/** @returns {string} the path of the program */
function buildServer() {
  const { CARGO_TARGET_DIR } = process.env;
  const env = { ...process.env, ...(CARGO_TARGET_DIR && { CARGO_TARGET_DIR: resolve(invokedIn, CARGO_TARGET_DIR) }) };
  const options = { cwd: repository, env };
  execFileSync("cargo", ["build", "--release", "--locked", "--package", "ll-analyzer"], {
    ...options,
    stdio: "inherit",
  });
  const metadata = execFileSync("cargo", ["metadata", "--no-deps", "--format-version", "1"], options);
  return join(JSON.parse(metadata.toString()).target_directory, "release", program);
}

/** @returns {string} VS Code's name for this platform */
function platform() {
  const system = existsSync("/etc/alpine-release") ? "alpine" : process.platform;
  return `${system}-${process.arch === "arm" ? "armhf" : process.arch}`;
}

/**
 * The licences of the bundled packages ask for their text to travel with the code.
 * @param {string[]} inputs the files that went into the bundle
 * @returns {string}
 */
function notices(inputs) {
  const packages = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []));
  const texts = [...packages].sort().flatMap((folder) =>
    readdirSync(join(extension, folder))
      .filter((name) => /^licen[cs]e/i.test(name))
      .map(
        (name) => `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(join(extension, folder, name), "utf8")}`,
      ),
  );
  return [...texts, readFileSync(join(import.meta.dirname, "viz-notice.txt"), "utf8")].join("\n\n");
}

const server = process.env.LL_ANALYZER_SERVER ? resolve(invokedIn, process.env.LL_ANALYZER_SERVER) : buildServer();

rmSync(dist, { recursive: true, force: true });
const common = /** @type {const} */ ({ absWorkingDir: extension, bundle: true, minify: true, metafile: true });
const bundles = await Promise.all([
  build({
    ...common,
    entryPoints: ["src/extension.ts", "src/launcher.ts", "src/views/graphviz-thread.mts"],
    entryNames: "[name]",
    outdir: dist,
    platform: "node",
    // The extension runs on the Node.js inside VS Code, which is 20 in VS Code 1.91. `@types/node` matches it.
    target: "node20",
    external: ["vscode"],
  }),
  build({
    ...common,
    entryPoints: ["webview/main.ts", "webview/style.css"],
    outdir: join(dist, "webview"),
    target: "es2022",
  }),
]);
const inputs = bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync(join(dist, "third-party-notices.txt"), notices(inputs));
copyFileSync(server, join(dist, program));
copyFileSync(join(repository, "LICENSE"), join(extension, "LICENSE"));

await createVSIX({
  cwd: extension,
  packagePath: join(extension, `ll-analyzer-${platform()}.vsix`),
  target: platform(),
  dependencies: false,
  allowMissingRepository: true,
});
