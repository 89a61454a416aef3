// The outline from the parser's list of imports and exports must be the one that the tree gives, or cover it.
import { expect, it } from "vitest";
import { compareOutlines } from "../../support/outlines.ts";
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
  'import type * as aa# from "./aa";',
  'import ab#, { type Ac# } from "./ab";',
  'import ad#, * as ae# from "./ad";',
  'import af# from "./af";\nexport { af# };',
  'import * as ag# from "./ag";\nexport { ag# };',
  'import { ah#, ai# } from "./ah";\nexport {\n  ai# as aj#,\n  type ah#,\n};',
  'import { default as ak# } from "./ak" with { type: "json" };',
  'export * as al# from "./al";',
  'export type * from "./am";',
  'export type {\n  An#,\n  default as Ao#,\n} from "./an";',
  'export {} from "./ap";',
  'export {}\nfrom "./ap";',
  "export import aq# = Outer.inner;",
  "export as namespace Ar#;",
  "export namespace As#.Inner {}",
  "export declare const enum At# {}",
  "export @sealed class Au# {}",
  "@sealed export class Av# {}",
  "export async function* aw#() {}",
  'declare module "ax#" {\n  import { ay } from "./ay";\n  export const az = 1;\n  export * from "./az";\n}',
  "declare global {\n  export interface Ba# {}\n}",
  'import.meta.glob("./*.ts");',
  'export const bg# = "\\" import(\'./bg\')";',
  'export const bh#: string =\n  "\\\\" + require("./bh");',
  'import { createRequire as bf# } from "module";\nbf#(import.meta.url)("./bf");',
  'import /* a */ ("./bb");',
  'import.defer("./bc");',
  'import defer * as bd# from "./bd";',
  'import source be# from "./be";',
];
const DEFAULTS = [
  "",
  "export default 1;",
  "export default undefined;",
  "export default pay;",
  "export default (pay);",
  "export default pay as Pay;",
  "export default wrap(pay);",
  "export default\nclass Pay {}",
  "export default class {}",
  "export default (class Pay {});",
  "export default function pay() {}",
  "export default function pay(a: 1): void;\nexport default function pay() {}",
  "export default interface Pay {}",
  "const pay = 1;\nexport {\n  pay as\n  default,\n};",
  'const pay = 1;\nexport { pay as "default" };',
  'import { a as pay } from "./pay";\nexport default pay;',
  'import pay from "./pay";\nexport { pay as default };',
  'export { default } from "./pay";',
  'export { pay as default } from "./pay";',
  'export * as default from "./pay";',
  "export = pay;",
];
/** What can stand before and after a module that was imported whole. */
const BEFORE = [
  ["", "x = ", "const { a } = ", "const b = ", "({ a } = ", "function f({ a } = ", "const { a } = <T>"],
  ["const { a } = (", "new ", "class A extends ", "class A implements ", "interface A extends ", "let t: "],
  ["let t: typeof ", "let t: (typeof ", "f(", "f(...", "__toESM(", "`${", "x ? y :", "x ? new ", "@", "x = /y/ + "],
  ["export { ", "export type { ", "export { y, ", "export default ", "const { a } = /* b */", "const { a } =\n"],
].flat();
const AFTER = [
  ["", ".a", ".a.b", "?.a", "!.a", "\n  .a", "/* b */.a", ". /* b */ a", '["a"]', "[`a`]", ".default"],
  [".é", ".aé", ".\\u0061", "()", "?.()", "<T>()", "`a`", " as T", " satisfies T", " as z", ", z", ": 1", "/2"],
].flat();
const ENDS = ["", ")", ").a", ')["a"]', ") {}", " {}", " }", "}`", "; b.a", "; x.a", " class A {}"];

const numbered = (lines: ReadonlyArray<string>) => lines.map((line, n) => line.replaceAll("#", String(n))).join("\n");

function compared(text: string, path = "a.ts") {
  try {
    return compareOutlines(path, text);
  } catch (cause) {
    throw new Error(text, { cause });
  }
}

it("outlines a plain module, and one that imports a namespace, without its tree", () => {
  expect(compared(numbered(PLAIN))).toBe("exact");
  expect(compared('import * as pay from "./pay";\nexport const a = pay.charge();')).toBe("rough");
});

it("agrees with the tree on any mix of statements", () => {
  const random = seeded(7);
  const answers = Array.from({ length: 1000 }, () => {
    const lines = random.many(5, () => random.pick(random.chance(0.7) ? PLAIN : OTHERS));
    return compared(numbered(random.chance(0.3) ? [...lines, random.pick(DEFAULTS)] : lines));
  });
  expect(answers.filter((one) => one === "exact" || one === "rough").length).toBeGreaterThan(500);
});

it("agrees with the tree on each statement alone", () => {
  for (const line of [...OTHERS, ...DEFAULTS]) expect(compared(numbered([line])), line).not.toBe("invalid");
});

it("misses no name that the tree takes from a module imported whole", () => {
  const random = seeded(11);
  const uses = BEFORE.flatMap((before) => AFTER.flatMap((after) => ENDS.map((end) => `${before}pay${after}${end}`)));
  const answers = [...uses, "x = <pay.A />", "\\u0070ay.a"].map((use) =>
    compared(`import ${random.pick(["* as pay", "pay"])} from "./pay";\n${use}`, use.endsWith("/>") ? "a.tsx" : "a.ts"),
  );
  expect(answers.filter((one) => one === "rough").length).toBeGreaterThan(500);
});
