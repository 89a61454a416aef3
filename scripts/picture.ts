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
  if (!response.ok) throw new Error(response.statusText);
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

interface Style {
  colour: string;
  ground: string | undefined;
  isBold: boolean;
  isInverse: boolean;
}

/** One line of `tmux capture-pane -e` as SVG. A colour lasts into the next line, so `style` is shared. */
function drawLine(line: string, row: number, style: Style): string {
  let [column, svg] = [0, ""];
  for (const [index, piece] of line.split("\u001B[").entries()) {
    const [, codes = "", text = piece] = (index === 0 ? undefined : /^([\d;]*)m(.*)$/.exec(piece)) ?? [];
    for (const [code, layer, rgb] of codes.matchAll(/([34])8;2;(\d+;\d+;\d+)|\d+/g)) {
      if (rgb !== undefined) style[layer === "3" ? "colour" : "ground"] = `rgb(${rgb.replaceAll(";", ",")})`;
      if (code === "0" || code === "39") style.colour = INK;
      if (code === "0" || code === "49") style.ground = undefined;
      if (["0", "1", "22"].includes(code)) style.isBold = code === "1";
      if (["0", "7", "27"].includes(code)) style.isInverse = code === "7";
    }
    const at = (start: number): number => MARGIN + (column + start) * CELL;
    const y = MARGIN + row * LINE;
    const ground = style.isInverse ? style.colour : style.ground;
    if (ground !== undefined && text !== "")
      svg += `<rect x="${at(0)}" y="${y}" width="${visibleWidth(text) * CELL}" height="${LINE}" fill="${ground}"/>`;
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
    const lines = pi.screen("-e", "-N").split("\n");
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
      edit("src/upload.ts", "  return response.url;", '  console.log("DEBUG", response);\n  return response.url;'),
      bash("echo >> package-lock.json"),
    ],
    "3 checkpoints",
  );
  await pi.press("M-u", "3 stand");
  await pi.shows(/not committed +6 files/);
  const runs = browser();
  await pi.press("Enter", "enter diff");
  await pi.press("Down", "> M src/upload.ts");
  await pi.press("Enter", "hunk 1 of 3");
  await pi.press("]", "hunk 2 of 3");
  await pi.press("]", "hunk 3 of 3");
  const diff = browser();
  await pi.press("x", "Undo 1 line");
  const lines = [...runs, ...diff.slice(1), ...browser().slice(1)];
  const style = { colour: INK, ground: undefined, isBold: false, isInverse: false };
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
