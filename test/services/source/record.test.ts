// The outline from the parser's list of imports and exports must be the one that the tree gives.
import { parseSync } from "oxc-parser";
import { expect, it } from "vitest";
import { scriptOutline } from "../../../src/domain/source/script/outline.ts";
import { recordOutline } from "../../../src/domain/source/script/record.ts";
import { seeded } from "../../support/random.ts";

const PLAIN = [
  'import { a# } from "./a";',
  'import {\n  type T#,\n  b# as c#,\n} from "pkg";',
  'import type { U# } from "./u";',
  'import "./effect";',
  "export const d# = 1,\n  { e#, f: [g#] } = source;",
  "export function h#() {}",
  "export abstract class I# {}",
  "export type J# = 1;\nexport interface K# {}",
  "export enum L# {}",
  'const m# = 1;\nexport { m# as "n #" };',
  "// export const no# = require('x');",
  "/* import x from 'y'; é😀 */ let o#;",
];
const OTHERS = [
  'import p# from "./p";',
  'import * as q# from "./q";',
  'import {} from "./nothing";',
  'import r# = require("./r");',
  'export * from "./all";',
  'export { s# } from "./s";',
  'import { t# } from "./t";\nexport { t# };',
  "export namespace V# { export const w = 1; }",
  "export declare function x#(a: 1): void;\nexport declare function x#(a: 2): void;",
  "export {};",
  'const y# = await import("./y");',
  'type Z# = import("./z").Z;',
  'const required# = require("./required");',
  "module.exports.common# = 1;",
  'const text# = "export const not = 1";',
];

function both(text: string) {
  const { program, module, comments, errors } = parseSync("a.ts", text, { sourceType: "module" });
  expect(errors).toEqual([]);
  return { quick: recordOutline({ module, comments }, text), full: scriptOutline({ program, complete: true }, text) };
}

const numbered = (lines: ReadonlyArray<string>) => lines.map((line, n) => line.replaceAll("#", String(n))).join("\n");

it("outlines a plain module without its tree", () => {
  const { quick, full } = both(numbered(PLAIN));
  expect(quick).toEqual(full);
  expect(quick?.exports.map(({ name }) => name)).toEqual(["d4", "e4", "g4", "h5", "I6", "J7", "K7", "L8", "n 9"]);
});

it("agrees with the tree wherever it gives an answer", () => {
  const random = seeded(7);
  for (let trial = 0; trial < 1000; trial++) {
    const text = numbered(random.many(6, () => random.pick(random.chance(0.8) ? PLAIN : OTHERS)));
    const { quick, full } = both(text);
    expect(quick ?? full, text).toEqual(full);
  }
});
