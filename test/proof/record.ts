// Holds the outline from oxc's module record to the one from the syntax tree, on real code. Nothing is run.
//   node test/proof/record.ts DIRECTORY...
import fs from "node:fs";
import path from "node:path";
import { LIMITS } from "../../src/domain/limits.ts";
import { languageOf } from "../../src/domain/source/registry.ts";
import { mayOverflowParser } from "../../src/domain/source/script/depth.ts";
import { decodeSaved } from "../../src/domain/text/text.ts";
import { compareOutlines } from "../support/outlines.ts";

for (const root of process.argv.slice(2)) {
  const counts = { exact: 0, rough: 0, tree: 0, invalid: 0, different: 0 };
  for (const entry of fs.readdirSync(root, { recursive: true, withFileTypes: true })) {
    const file = path.join(entry.parentPath, entry.name);
    if (!entry.isFile() || languageOf(file)?.syntax !== "script" || fs.statSync(file).size > LIMITS.sourceBytes)
      continue;
    const text = decodeSaved(fs.readFileSync(file));
    try {
      if (!mayOverflowParser(text)) counts[compareOutlines(file, text)]++;
    } catch (error) {
      counts.different++;
      process.exitCode = 1;
      console.log(`${file}: ${String(error).slice(0, 600)}`);
    }
  }
  console.log(root, counts);
}
