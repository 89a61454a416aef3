import { expect, it } from "vitest";
import { merge } from "../../../src/domain/checkpoints/undo/merge.ts";
import { seeded } from "../../support/random.ts";

function merged(...texts: [string, string, string]) {
  const [base, ours, theirs] = texts.map((text) => Buffer.from(text, "latin1"));
  const bytes = merge(base!, ours!, theirs!);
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

it("joins any edits on the two sides of an untouched line, in either order", () => {
  for (let seed = 0; seed < 200; seed++) {
    const random = seeded(seed);
    let serial = 0;
    const lines = () => random.many(6, () => `${serial++}\n`);
    const edit = (old: Array<string>) => old.flatMap((line) => (random.chance(0.7) ? line : lines())).join("");
    const [top, bottom] = [lines(), lines()];
    const [newTop, newBottom] = [edit(top), edit(bottom)];
    const [base, ours, theirs] = [
      `${top.join("")}-\n${bottom.join("")}`,
      `${newTop}-\n${bottom.join("")}`,
      `${top.join("")}-\n${newBottom}`,
    ];
    expect([merged(base, ours, theirs), merged(base, theirs, ours)]).toEqual(Array(2).fill(`${newTop}-\n${newBottom}`));
  }
});

it("ends on large texts that have nothing in common", () => {
  const text = (prefix: string) => Array.from({ length: 60_000 }, (_, n) => `${prefix}${n}\n`).join("");
  expect(merged(text("a"), text("b"), text("c"))).toBeUndefined();
});
