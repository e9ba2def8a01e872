// Starts `shadewright lsp` for shader files, and shows its translations.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

interface Translation {
  text: string;
  language: string;
}

const LANGUAGES = ["glsl", "hlsl", "wgsl", "swir"];
const TARGETS = [
  { label: "GLSL", target: "glsl" },
  { label: "HLSL", target: "hlsl" },
  { label: "WGSL", target: "wgsl" },
  { label: "SPIR-V", target: "spv" },
  { label: "Text IR", target: "ir" },
];

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  context.subscriptions.push(
    vscode.commands.registerCommand("shadewright.translate", translate),
    vscode.commands.registerCommand("shadewright.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("shadewright.path") && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const stopped = client;
  client = undefined;
  if (stopped?.isRunning()) {
    await stopped.dispose();
  }
}

async function restart(): Promise<void> {
  await deactivate();
  const settings = vscode.workspace.getConfiguration("shadewright");
  const documentSelector = LANGUAGES.flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  client = new LanguageClient(
    "shadewright",
    "Shadewright",
    { command: settings.get("path", "shadewright"), args: ["lsp"] },
    { documentSelector, initializationOptions: settings, synchronize: { configurationSection: "shadewright" } },
  );
  await client.start();
}

async function translate(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const choice = editor && (await vscode.window.showQuickPick(TARGETS, { placeHolder: "Show this shader as" }));
  if (!editor || !choice || !client) {
    return;
  }
  const place = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
  const params = { ...place, options: { to: choice.target } };
  const { text, language } = await client.sendRequest<Translation>("shadewright/translate", params);
  const known = LANGUAGES.includes(language) ? language : "plaintext";
  const document = await vscode.workspace.openTextDocument({ content: text, language: known });
  await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
}
