import { expect, it } from "@effect/vitest";
import { mergeBytes } from "../../../src/domain/checkpoints/undo/merge.ts";
import { many, pick, runs } from "../../support/arbitrary.ts";

function merged(...texts: [string, string, string]) {
  const [base, ours, theirs] = texts.map((text) => Buffer.from(text, "latin1"));
  const bytes = mergeBytes(base!, ours!, theirs!);
  return bytes && Buffer.from(bytes).toString("latin1");
}

it("keeps line ends, a missing last one, and bytes that are not UTF-8", () => {
  expect(merged("a\r\n\xff\nc", "A\r\n\xff\nc", "a\r\n\xff\n\xfe")).toBe("A\r\n\xff\n\xfe");
});

it("takes a change that both sides made once", () => {
  expect(merged("a\nb\nc\n", "A\nb\nC\n", "A\nb\nc\n")).toBe("A\nb\nC\n");
});

it.for([
  ["the same line", "a\nb\n", "1\nb\n", "2\nb\n"],
  ["lines that touch", "a\nb\n", "1\nb\n", "a\n2\n"],
  ["insertions at one place", "a\n", "a\n1\n", "a\n2\n"],
  ["binary content", "\0\nb\nc\n", "\0\0\nb\nc\n", "\0\nb\nC\n"],
] as const)("refuses %s", ([, base, ours, theirs]) => {
  expect(merged(base, ours, theirs)).toBeUndefined();
});

/** For each old line: it stays, or so many new lines take its place. */
const fates = many(6, pick([...Array<"stays">(16).fill("stays"), 0, 1, 2, 3, 4, 5, 6]));

it.prop(
  "joins any edits on the two sides of an untouched line, in either order",
  { above: fates, beneath: fates },
  ({ above, beneath }) => {
    let serial = 0;
    const lines = (length: number) => Array.from({ length }, () => `${serial++}\n`);
    const edit = (side: typeof above) => {
      const old = lines(side.length);
      return {
        old: old.join(""),
        edited: side.flatMap((fate, index) => (fate === "stays" ? old[index] : lines(fate))).join(""),
      };
    };
    const top = edit(above);
    const bottom = edit(beneath);
    const base = `${top.old}-\n${bottom.old}`;
    const ours = `${top.edited}-\n${bottom.old}`;
    const theirs = `${top.old}-\n${bottom.edited}`;
    expect([merged(base, ours, theirs), merged(base, theirs, ours)]).toEqual(
      Array(2).fill(`${top.edited}-\n${bottom.edited}`),
    );
  },
  runs(300),
);

it("ends on large texts that have nothing in common", () => {
  const text = (prefix: string) => Array.from({ length: 60_000 }, (_, n) => `${prefix}${n}\n`).join("");
  expect(merged(text("a"), text("b"), text("c"))).toBeUndefined();
});
