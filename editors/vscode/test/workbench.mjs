// VS Code (code-server in Chromium) with the packaged extension, on a folder and a profile of its own.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";

const TIMEOUT_MS = 60_000;
const extension = dirname(import.meta.dirname);

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "git.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "telemetry.telemetryLevel": "off",
  "terminal.integrated.gpuAcceleration": "off",
  "workbench.editorLargeFileConfirmation": 1024,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

function onPath(...names) {
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = paths.find((path) => fs.existsSync(path));
  if (!found) {
    throw new Error(`${names[0]} is not on PATH; editors/test.sh installs it`);
  }
  return found;
}

export const fixture = (name) => fs.readFileSync(join(extension, "../fixtures", name), "utf8");

export async function until(what, condition) {
  for (const deadline = Date.now() + TIMEOUT_MS; !(await condition()); await pause(50)) {
    if (Date.now() > deadline) {
      throw new Error(`timed out waiting for ${typeof what === "function" ? what() : what}`);
    }
  }
}

export class Workbench {
  root = fs.mkdtempSync(join(tmpdir(), "ll-analyzer-vscode-"));

  path(name) {
    return join(this.root, "project", name);
  }

  write(name, content) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content.constructor === Object ? JSON.stringify(content) : content);
  }

  /** The user's settings for this machine. */
  configure(settings) {
    this.write("../data/Machine/settings.json", settings);
  }

  async start(userSettings = {}) {
    this.write("sum.ll", fixture("sum.ll"));
    this.write("../data/User/settings.json", { ...QUIET_SETTINGS, ...userSettings });
    const vsix = fs.readdirSync(extension).find((name) => name.endsWith(".vsix"));
    if (!vsix) {
      throw new Error("there is no .vsix; `npm run package` writes it");
    }
    const env = { ...process.env, EXTENSIONS_GALLERY: "{}", LL_ANALYZER_LLVM: "" };
    env.XDG_CONFIG_HOME = env.XDG_DATA_HOME = this.root;
    // code-server runs on the first `node` on PATH, and under one older than its own no extension starts.
    env.PATH = dirname(onPath("code-server")) + delimiter + env.PATH;
    const profile = ["--user-data-dir", join(this.root, "data"), "--extensions-dir", join(this.root, "extensions")];
    execFileSync(onPath("code-server"), [...profile, "--install-extension", join(extension, vsix)], { env });

    const flags = "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy";
    // In a process group of its own, so that its children end with it.
    const options = { env, detached: true, stdio: ["ignore", "pipe", "ignore"] };
    this.server = spawn(onPath("code-server"), [...profile, ...flags.split(" ")], options);
    let address;
    createInterface(this.server.stdout).on(
      "line",
      (line) => (address ??= line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0]),
    );
    await until("code-server to listen", () => address);

    this.browser = await chromium.launch({
      executablePath: onPath("chromium", "chromium-browser", "google-chrome"),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1200, height: 760 } });
    this.page.setDefaultTimeout(TIMEOUT_MS);
    await this.page.goto(`${address}/?folder=${this.path("")}`);
    await this.page.getByRole("treeitem", { name: "sum.ll" }).waitFor();
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Types into the quick pick, once it is open, and chooses a row. */
  async pick(text, typed = text, options = {}) {
    await this.page.locator(".quick-input-box input").fill(typed, options);
    await this.page.locator(".quick-input-list .monaco-list-row:visible", { hasText: text }).first().click(options);
  }

  /** Opens a quick pick by its key, and again if an editor that was still opening has dismissed it. */
  async pickAfter(key, text, typed) {
    await until(`a row with ${text}`, async () => {
      await this.page.keyboard.press(key);
      return this.pick(text, typed, { timeout: 10_000 }).then(
        () => true,
        () => false,
      );
    });
  }

  command(title) {
    return this.pickAfter("F1", title, `>${title}`);
  }

  async open(name) {
    const tab = this.page.locator(".tab.active", { hasText: name });
    // The rows move when a file comes or goes, and the click may then open another.
    await until(`${name} to open`, async () => {
      await this.page.getByRole("treeitem", { name, exact: true }).dblclick();
      return tab.waitFor({ timeout: 5000 }).then(
        () => true,
        () => false,
      );
    });
    await this.page.locator(`.monaco-editor.focused[data-uri$="${name.split(".").at(-1)}"]`).waitFor();
  }

  async goTo(line, column) {
    await this.pickAfter("Control+g", `line ${line}`, `:${line}:${column}`);
    await this.status(`Ln ${line}, Col ${column}`).waitFor();
  }

  async hover() {
    await this.page.keyboard.press("Control+k");
    await this.page.keyboard.press("Control+i");
    return this.page.locator(".monaco-hover:visible");
  }

  status(text) {
    return this.page.locator(".statusbar-item:visible", { hasText: text });
  }

  messages(text = "") {
    return this.page.locator(".notification-toast .notification-list-item", { hasText: text });
  }

  /** The editor whose URI ends so. */
  editor(end) {
    return this.page.locator(`.monaco-editor[data-uri$="${end}"]:visible`);
  }

  /** The lines that an editor shows, from top to bottom, with plain spaces. */
  async text(editor) {
    // Found and read in one step, since a line that is drawn again meanwhile loses its place.
    const lines = await editor.evaluateAll((editors) =>
      editors
        .flatMap((it) => [...it.querySelectorAll(".view-lines > .view-line")])
        .map((it) => [it.offsetTop, it.textContent.replace(/\s/g, " ")]),
    );
    return lines
      .sort(([one], [other]) => one - other)
      .map(([, line]) => line)
      .join("\n");
  }

  /** Waits until an editor shows the text, and answers all that it shows. */
  async shows(editor, part) {
    let text;
    await until(
      () => `${JSON.stringify(part)} in:\n${text}`,
      async () => (text = await this.text(editor)).includes(part),
    );
    return text;
  }

  /** Opens a new file as the only one. Its name keeps it clear of unsaved changes that other tests leave. */
  async openAlone(name, content) {
    await this.command("View: Close Editors in Other Groups");
    // Closing moves the focus, which would dismiss the next quick pick.
    await until("one group", async () => (await this.page.locator(".editor-group-container").count()) === 1);
    this.write(name, content);
    await this.pickAfter("Control+p", name, this.path(name));
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
    return this.editor(name);
  }

  type(text) {
    return this.page.keyboard.type(text);
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
    }
  }

  async clearMessages() {
    if ((await this.messages().count()) === 0) {
      return;
    }
    await this.command("Notifications: Clear All Notifications");
    await until("the messages to go", async () => (await this.messages().count()) === 0);
  }
}
