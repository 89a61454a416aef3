// Writes docs/browser.svg, the README's picture, from pi's terminal UI in tmux.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { visibleWidth } from "@earendil-works/pi-tui";
import { bash, edit, read, write } from "../test/support/calls.ts";
import { CHECKOUT } from "../test/support/pi-process.ts";
import { put } from "../bench/project.ts";
import { startTerminal } from "../test/support/terminal.ts";

const [COLUMNS, CELL, LINE, MARGIN] = [80, 9, 19, 14];
const [PAPER, INK] = ["#18181e", "#d4d4d4"];

const FILES = {
  "src/upload.ts": `import { send } from "./http.ts";

export async function upload(file: Blob): Promise<string> {
  const response = await send("/files", file);
  return response.url;
}
`,
  "src/cart.ts": "export class Cart {\n  items = [];\n  total = 0;\n}\n",
  "src/price.ts": "export const cents = (n: number) => Math.floor(n * 100);\n",
  "package-lock.json": "{}\n",
};
const RETRY = `export async function retry<A>(times: number, work: () => Promise<A>) {
  for (let left = times; ; left--) {
    try {
      return await work();
    } catch (error) {
      if (left === 1) throw error;
    }
  }
}
`;

/** One line of `tmux capture-pane -e` as SVG. A colour lasts into the next line, so `style` is shared. */
function drawLine(line: string, row: number, style: { colour: string; isBold: boolean; isInverse: boolean }): string {
  let [column, svg] = [0, ""];
  for (const [index, piece] of line.split("\u001B[").entries()) {
    const [, codes = "", text = piece] = (index === 0 ? undefined : /^([\d;]*)m(.*)$/.exec(piece)) ?? [];
    for (const [code, rgb] of codes.matchAll(/38;2;(\d+;\d+;\d+)|48;2;\d+;\d+;\d+|\d+/g)) {
      if (rgb !== undefined) style.colour = `rgb(${rgb.replaceAll(";", ",")})`;
      if (code === "0" || code === "39") style.colour = INK;
      if (["0", "1", "22"].includes(code)) style.isBold = code === "1";
      if (["0", "7", "27"].includes(code)) style.isInverse = code === "7";
    }
    const at = (start: number): number => MARGIN + (column + start) * CELL;
    const y = MARGIN + row * LINE;
    if (style.isInverse)
      svg += `<rect x="${at(0)}" y="${y}" width="${visibleWidth(text) * CELL}" height="${LINE}" fill="${style.colour}"/>`;
    // Each word has its own place, so that no viewer's font or handling of spaces moves a column.
    for (const { 0: word, index: start } of text.matchAll(/\S+/g)) {
      const escaped = word.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
      const look = `fill="${style.isInverse ? PAPER : style.colour}"${style.isBold ? ' font-weight="bold"' : ""}`;
      svg += `<text x="${at(start)}" y="${y + 14}" textLength="${visibleWidth(word) * CELL}" ${look}>${escaped}</text>`;
    }
    column += visibleWidth(text);
  }
  return svg;
}

const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "belay-picture-")));
const directory = path.join(base, "shop");
for (const [name, text] of Object.entries(FILES)) put(directory, name, text);
put(base, "home/.pi/agent/settings.json", '{ "theme": "dark" }');
const pi = await startTerminal({ directory, home: path.join(base, "home"), extension: CHECKOUT, size: [COLUMNS, 30] });
try {
  /** From the browser's first rule to its last. */
  const browser = (): Array<string> => {
    const lines = pi.screen("-e").split("\n");
    const isRule = (line: string): boolean => line.includes("────");
    return lines.slice(lines.findIndex(isRule), lines.findLastIndex(isRule) + 1);
  };
  await pi.run("Fix the rounding test", [read("src/price.ts"), edit("src/price.ts", "floor", "round")], "1 checkpoint");
  await pi.run(
    "Rename Cart to Basket",
    [bash("sed s/Cart/Basket/ src/cart.ts > src/basket.ts; rm src/cart.ts")],
    "2 checkpoints",
  );
  await pi.run(
    "Add retries to the upload",
    [
      write("src/retry.ts", RETRY),
      read("src/upload.ts"),
      edit("src/upload.ts", 'send("/files", file)', 'retry(3, () => send("/files", file))'),
      edit("src/upload.ts", '"./http.ts";\n', '"./http.ts";\nimport { retry } from "./retry.ts";\n'),
      bash("echo >> package-lock.json"),
    ],
    "3 checkpoints",
  );
  await pi.press("M-u", "3 stand");
  await pi.press("Down", "> 2");
  await pi.press("o", "Undo checkpoint 2?");
  await pi.press("Enter", "Undid");
  await pi.press("Enter", /4 files \+12 -2[^]*1 undone|1 undone[^]*4 files \+12 -2/);
  await pi.press("Up", "src/upload.ts +2 -1");
  const runs = browser();
  await pi.press("Enter", "enter diff");
  await pi.press("Down", "> M src/upload.ts");
  await pi.press("Enter", "response.url");
  const lines = [...runs, ...browser().slice(1)];
  const style = { colour: INK, isBold: false, isInverse: false };
  const [width, height] = [COLUMNS * CELL + 2 * MARGIN, lines.length * LINE + 2 * MARGIN];
  const svg = [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="ui-monospace, Menlo, Consolas, monospace" font-size="15">`,
    `<rect width="100%" height="100%" rx="8" fill="${PAPER}"/>`,
    ...lines.map((line, row) => drawLine(line, row, style)),
    "</svg>\n",
  ];
  fs.writeFileSync(path.join(CHECKOUT, "docs/browser.svg"), svg.join("\n"));
} finally {
  await pi.stop();
  fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 });
}
