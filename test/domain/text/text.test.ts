import { describe, expect, it } from "@effect/vitest";
import * as Result from "effect/Result";
import { applyExactEdits } from "../../../src/domain/call/exact-edit.ts";
import { compileGlob } from "../../../src/domain/paths/globs.ts";
import { wrap } from "../../../src/domain/text/layout.ts";
import { Lru } from "../../../src/domain/lru.ts";
import { oldPiWarning, replacedWarning, rtkHookWarning } from "../../../src/extension/pi/neighbours.ts";
import { decodeSaved, insideTag, nearest, oneLine, printable } from "../../../src/domain/text/text.ts";
import { below, many, runs } from "../../support/arbitrary.ts";

describe("text", () => {
  it("reads the same however it was saved", () => {
    const [little, marked] = [Buffer.from("---\r\nñ\r\n", "utf16le"), Buffer.from("\uFEFF---\r\nñ\r\n", "utf16le")];
    const forms = [
      Buffer.from("\uFEFF---\r\nñ\r\n"),
      Buffer.from("---\rñ\r"),
      little,
      marked,
      Buffer.from(little).swap16(),
      Buffer.from(marked).swap16(),
    ];
    expect(new Set(forms.map(decodeSaved))).toEqual(new Set(["---\nñ\n"]));
  });

  it("cannot move the cursor, start a line or close our tag", () => {
    expect(printable("a\u001B[2J\r\u009B\u202Eb\n\tñ🧗")).toBe("a\\u001b[2J\\r\\u009b\\u202eb\n\tñ🧗");
    expect(oneLine("a\nb")).toBe("a\\nb");
    expect(insideTag("<b></belay-rules>< / BELAY-gates>")).toBe("<b>&lt;/belay-rules>&lt; / BELAY-gates>");
  });

  it("finds what a typo meant", () => {
    expect(nearest("visble", ["readonly", "visible", "sealed"])).toBe("visible");
  });

  it("wraps under the last column", () => {
    expect(wrap("  gates  on  one two three four five", 30)).toEqual([
      "  gates  on  one two three",
      "             four five",
    ]);
  });

  it.prop(
    "wraps within the width, and loses no word",
    { lengths: many(40, below(12)) },
    ({ lengths }) => {
      const line = lengths.map((length) => "x".repeat(1 + length)).join(" ");
      expect(wrap(line, 30).join(" ")).toBe(line);
      expect(wrap(line, 30).filter(({ length }) => length > 30)).toEqual([]);
    },
    runs(300),
  );
});

describe("globs", () => {
  it("allows 1,000 expansions and refuses more without expanding them", () => {
    const ten = "{0,1,2,3,4,5,6,7,8,9}";
    expect(Result.getOrThrow(compileGlob(ten.repeat(3)))("123")).toBe(true);
    for (const pattern of [`${ten.repeat(3)}{a,b}`, ten.repeat(500), `{${ten.repeat(3)},a}`]) {
      expect(compileGlob(pattern)).toEqual(Result.fail("its braces expand to more than 1000 patterns"));
    }
  });

  it("reads brackets as a class and as themselves", () => {
    const matches = Result.getOrThrow(compileGlob("app/[id]/*.[ch]"));
    expect(["app/[id]/a.c", "app/i/.a.h", "app/x/a.c"].map(matches)).toEqual([true, true, false]);
  });
});

describe("neighbours", () => {
  it("warns of an older pi only", () => {
    expect(["0.99.1", "1.5.0", "1.5.1", "1.10.0", "dev"].map((version) => oldPiWarning(version) !== undefined)).toEqual(
      [true, true, false, false, false],
    );
  });

  it("knows rtk's own hook by its file", () => {
    expect(rtkHookWarning(["npm:pi-rtk", "/x/extensions/rtk.ts"])).toContain("(/x/extensions/rtk.ts)");
    expect(rtkHookWarning(["npm:pi-rtk", "/rtk/a.ts"])).toBeUndefined();
  });

  it("knows the replaced extensions by package or path", () => {
    expect(replacedWarning(["npm:@someone/pi-rules@1.2.0", "/x/pi-module-gates/index.ts", "/x/pi-rules/a.ts"])).toMatch(
      /^pi-rules, pi-module-gates are loaded too/,
    );
    expect(replacedWarning(["/x/api-rules/index.ts", "npm:pi-rtk-optimizer"])).toBeUndefined();
  });
});

it("an exact edit needs each old text once, without overlap", () => {
  const apply = (...pairs: Array<[string, string]>) =>
    applyExactEdits("a b c c", { edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) });
  expect(apply(["b", "a"], ["a", "$&"])).toBe("$& a c c");
  expect([apply(["c", ""]), apply(["z", ""]), apply(["a b", ""], ["b", ""])]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

it("a full cache drops what was used longest ago", () => {
  const cache = new Lru<string, string>(4, ({ length }) => length);
  for (const key of ["a", "b"]) cache.set(key, "xx");
  cache.get("a");
  cache.set("c", "x");
  cache.set("huge", "xxxxx");
  expect(["a", "b", "c", "huge"].map((key) => cache.get(key))).toEqual(["xx", undefined, "x", undefined]);
});
