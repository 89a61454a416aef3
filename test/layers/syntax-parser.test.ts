import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { nodeSyntaxParser } from "../../src/layers/node/parse/tree-sitter.ts";
import { SyntaxParser } from "../../src/services/ports/syntax-parser.ts";

it.layer(nodeSyntaxParser)("SyntaxParser", (it) => {
  it.effect("gives offsets into the string, whatever its characters", () =>
    Effect.gen(function* () {
      const text = "// ñ 🧗\npub fn é() {}";
      const [name] = (yield* (yield* SyntaxParser).load("rust"))(text).root.findAll(["identifier"]);
      expect([name?.line, text.slice(name?.start, name?.end), name?.text]).toEqual([2, "é", "é"]);
    }),
  );

  it.effect.each([
    ["python", "", true],
    ["go", "package a\nfunc f() { g(1 }", false],
    ["java", "class A { int a = 1 }", false],
    ["java", "class A { int a = 1; }", true],
  ] as const)("knows whether %j parsed whole", ([grammar, text, complete]) =>
    Effect.gen(function* () {
      expect((yield* (yield* SyntaxParser).load(grammar))(text).complete).toBe(complete);
    }),
  );
});
