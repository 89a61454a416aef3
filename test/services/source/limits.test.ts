import { expect, test } from "vitest";
import { LIMITS } from "../../../src/domain/limits.ts";
import { mayOverflowParser } from "../../../src/domain/source/script/depth.ts";
import { project } from "./support.ts";

const { exports } = project();

test.each(["(", "{a:", "a=>", "(a=", "`${", "<a>\n", "1+", "a<b,", "a.b()\n.", "!", "a?b:\n"])(
  "%j over and over is too deep to parse in this process",
  (piece) => {
    expect(mayOverflowParser(`x = ${piece.repeat(2000)}`)).toBe(true);
  },
);

test("a long chain of else-if is too deep, and a long flat file is not", () => {
  expect(mayOverflowParser(`if (a) b;\n${"else if (a) b;\n".repeat(2000)}`)).toBe(true);
  expect(mayOverflowParser("const a = f(1) + 2\nlet b: Map<A, B> = [1, 2];\n".repeat(2000))).toBe(false);
});

test("nesting that overflows the parser's stack leaves the process alive", async () => {
  expect(await exports("a.ts", `export const a = ${"[".repeat(200_000)}${"]".repeat(200_000)};`)).toBe("?");
});

test("a file that only might have overflowed is read in full", async () => {
  expect(await exports("a.js", `exports.a = ${"'é' + ".repeat(3000)}1n;\nexports.b = 1;`)).toBe("a b");
});

test("deep nesting in another language is no fault", async () => {
  expect(await exports("a.rs", `pub const A: u8 = ${"(".repeat(5000)}1${")".repeat(5000)};`)).toBe("A");
});

test("the size limit counts bytes", async () => {
  const padded = (filler: string) => `export const a = 1; //${filler.repeat(LIMITS.sourceBytes - 22)}`;
  expect(await exports("a.ts", padded("e"))).toBe("a");
  expect(await exports("a.ts", padded("é"))).toBe("?");
});
