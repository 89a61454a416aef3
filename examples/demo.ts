// Runs real pi with pi-belay and a scripted model in a copy of ./shop, and prints what happens.
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { styleText } from "node:util";
import { layOut } from "../src/domain/text/layout.ts";
import { bash, edit, type Outcome, read, write } from "../test/support/calls.ts";
import { CHECKOUT, type ProcessStep, startPiProcess } from "../test/support/pi-process.ts";

const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "belay-demo-")));
const directory = path.join(home, "shop");
fs.cpSync(path.join(import.meta.dirname, "shop"), directory, { recursive: true });

function hashOfProject(): string {
  const hash = createHash("sha256");
  for (const name of fs.readdirSync(directory, { recursive: true, encoding: "utf8" }).sort()) {
    const stats = fs.lstatSync(path.join(directory, name));
    hash.update(`${name} ${stats.mode}\0`).update(stats.isFile() ? fs.readFileSync(path.join(directory, name)) : "");
  }
  return hash.digest("hex").slice(0, 12);
}

const heading = (text: string): void => console.log(`\n${styleText("bold", text)}`);
const action = (who: string, text: string): void => console.log(`  ${styleText("dim", who.padEnd(6))}${text}`);
function quote(text: string): void {
  for (const line of layOut(text.split("\n"), 70)) console.log(styleText("yellow", `        ${line}`.trimEnd()));
}

const pi = await startPiProcess({ directory, home, extensions: [CHECKOUT] });

/** Prints each step and our part of its result, and fails unless the last result matches `expected`. */
async function scene(
  title: string,
  prompt: string,
  steps: ReadonlyArray<ProcessStep>,
  expected: RegExp,
): Promise<void> {
  heading(title);
  const outcomes: Array<Outcome> = await pi.run(prompt, steps);
  const last = outcomes.at(-1)?.text ?? "";
  for (const step of steps.flat()) {
    if (typeof step === "string") {
      action("you", step);
      continue;
    }
    action("agent", `${step.tool} ${String(step.input["path"] ?? step.input["command"])}`);
    const ours = /^(?:gate|edit-guard|rules):[^]*/m.exec(outcomes.shift()?.text ?? "");
    if (ours !== null) quote(ours[0]);
  }
  if (!expected.test(last)) throw new Error(`Expected ${expected}, and got: ${last}`);
}

try {
  const [charge, cart] = ["src/pay/charge.ts", "src/cart.ts"];
  await scene(
    "1. A rule arrives with the first file that it is about",
    "Look at payments",
    [read(charge)],
    /whole cents/,
  );
  await scene(
    "2. A gate refuses a new export",
    "Show the fee",
    [edit(charge, "function fee", "export function fee")],
    /^gate:/,
  );
  await scene(
    "3. A stale write is stopped",
    "Simplify the cart",
    [read(cart), `echo '// Free over $50?' >> ${cart}`, write(cart, "export const total = 0;\n")],
    /changed since you read it/,
  );
  const rates = read("src/pay/rates.ts");
  await scene("4. A loop is broken", "Check the rates", [rates, rates, rates], /identical/);

  const before = hashOfProject();
  const tidy = [edit(charge, "Math.round", "Math.ceil"), bash(`rm ${cart} && echo done > NOTES.txt`)];
  await scene("5. /undo takes a run back", "Tidy up", tidy, /no output/);
  const changed = hashOfProject();
  action("you", "/undo --yes");
  quote(await pi.command("/undo --yes"));
  const after = hashOfProject();
  console.log(`\n  Hash of the project: ${before} before, ${changed} after the run,\n  ${after} after /undo.`);
  if (after !== before || changed === before) throw new Error("The project was not restored.");
} finally {
  await pi.stop();
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
