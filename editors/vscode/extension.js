// Starts `treegen lsp` for rule files, and shows the page of `treegen show --serve` beside one.

const { spawn } = require("node:child_process");
const { basename } = require("node:path");
const { createInterface } = require("node:readline");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
const pictures = new Map(); // the open panels, by the path of their rule file

function treegen(...words) {
  const [command, ...first] = vscode.workspace.getConfiguration("treegen").get("command");
  return { command, args: [...first, ...words] };
}

async function reportFailure(problem) {
  const message = `treegen did not start (${problem.message ?? problem}). Install it, or say where it is.`;
  if (await vscode.window.showErrorMessage(message, "Open Settings")) {
    vscode.commands.executeCommand("workbench.action.openSettings", "treegen.command");
  }
}

async function stopServer() {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) await stopping.dispose();
}

async function startServer(watcher) {
  await stopServer();
  if (!vscode.workspace.isTrusted) return;
  client = new LanguageClient("treegen", "treegen", treegen("lsp"), {
    documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "treegen" })),
    synchronize: { fileEvents: watcher },
  });
  await client.start().catch((problem) => void reportFailure(problem));
}

// The server's address is the first line that it prints.
function addressOf(server) {
  return new Promise((resolve, reject) => {
    let complaint = "";
    server.stderr.setEncoding("utf8").on("data", (text) => (complaint = (complaint + text).slice(0, 2000)));
    server.on("error", reject);
    server.on("close", () => reject(new Error(complaint.trim())));
    createInterface({ input: server.stdout }).once("line", resolve);
  });
}

function framed(address) {
  const { origin, href } = new URL(address);
  return `<!DOCTYPE html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; frame-src ${origin}">
<iframe src="${href}" allow="clipboard-write" style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"></iframe>`;
}

async function showPicture(uri = vscode.window.activeTextEditor?.document.uri) {
  if (uri?.scheme !== "file" || !vscode.workspace.isTrusted) {
    return vscode.window.showWarningMessage("The live picture needs a saved rule file in a trusted folder.");
  }
  if (pictures.has(uri.fsPath)) return pictures.get(uri.fsPath).reveal();
  const panel = vscode.window.createWebviewPanel(
    "treegen.picture",
    basename(uri.fsPath),
    { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
    { enableScripts: true, enableForms: true, retainContextWhenHidden: true },
  );
  const { command, args } = treegen("show", uri.fsPath, "--serve");
  const cwd = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath; // as for the language server
  const server = spawn(command, args, { cwd, stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
  pictures.set(uri.fsPath, panel);
  panel.onDidDispose(() => {
    pictures.delete(uri.fsPath);
    server.kill();
  });
  try {
    const address = await vscode.env.asExternalUri(vscode.Uri.parse(await addressOf(server)));
    panel.webview.html = framed(address.toString(true));
  } catch (problem) {
    if (server.killed) return; // the panel was closed first
    panel.dispose();
    if (problem.code) reportFailure(problem);
    else vscode.window.showErrorMessage(problem.message);
  }
}

exports.activate = (context) => {
  const watcher = vscode.workspace.createFileSystemWatcher("**/{*.tgen,treegen.toml}");
  const restart = () => startServer(watcher);
  context.subscriptions.push(
    watcher,
    vscode.commands.registerCommand("treegen.showPicture", showPicture),
    vscode.commands.registerCommand("treegen.restart", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("treegen.command") && restart()),
  );
  return restart();
};

exports.deactivate = () => {
  for (const panel of [...pictures.values()]) panel.dispose();
  return stopServer();
};
