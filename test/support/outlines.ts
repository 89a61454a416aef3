import assert from "node:assert/strict";
import * as Effect from "effect/Effect";
import * as oxc from "oxc-parser";
import { type SourceImport, type Outline } from "../../src/domain/source/outline.ts";
import { dialectsOf } from "../../src/domain/source/script/dialects.ts";
import { ANY_NAME } from "../../src/domain/source/script/members.ts";
import { scriptOutline } from "../../src/domain/source/script/outline.ts";
import { recordOutline } from "../../src/domain/source/script/record.ts";
import { targetKey } from "../../src/domain/source/targets.ts";
import { lazyRecord } from "../../src/layers/node/parse/lazy-record.ts";
import type { Sources } from "../../src/services/source/sources.ts";

const withoutNames = (one: SourceImport) => ({ ...one, names: [] });
const isOpen = ({ names }: SourceImport) => names.some(({ name, rest }) => (rest?.[0] ?? name) === ANY_NAME);

/** A rough import has each name of the exact one, as a value if that is one, or else stands for any name. */
function assertCovers(rough: Outline, exact: Outline): void {
  assert.deepEqual({ ...rough, imports: [] }, { ...exact, imports: [], isRough: true });
  // A namespace that is exported again is a second import to the tree.
  const statements = exact.imports.filter((one, index) => {
    const twin = exact.imports[index - 1];
    const isSecond = one.form === "all" && twin?.line === one.line && twin.specifier === one.specifier;
    return !isSecond || !rough.imports.some((other) => other.line === one.line && isOpen(other));
  });
  assert.deepEqual(rough.imports.map(withoutNames), statements.map(withoutNames));
  for (const [index, one] of rough.imports.entries()) {
    const missed = statements[index]!.names.filter(
      ({ name, rest, typeOnly }) =>
        !one.names.some((it) => it.name === name && it.rest?.[0] === rest?.[0] && (typeOnly || !it.typeOnly)),
    );
    assert.deepEqual(isOpen(one) ? [] : missed, []);
  }
}

/** Throws unless the parser's list of imports and exports says what the tree says. Tells how far that list went. */
export function compareOutlines(path: string, text: string): "exact" | "rough" | "tree" | "invalid" {
  const [dialect = {}] = dialectsOf(path);
  const { program, module, comments, errors } = oxc.parseSync("", text, dialect);
  const lazy = lazyRecord(oxc, text, dialect);
  assert.equal(lazy === undefined, errors.length > 0);
  if (lazy === undefined) return "invalid";
  const quick = recordOutline(lazy, text);
  const eager = recordOutline({ ...module, comments }, text);
  assert.deepEqual(quick, eager);
  if (quick === undefined) return "tree";
  const exact = scriptOutline({ program, comments, complete: true }, text, false);
  if (quick.isRough === true) assertCovers(quick, exact);
  else assert.deepEqual(quick, exact);
  return quick.isRough === true ? "rough" : "exact";
}

/** What a file's rough outline lacks and adds beside its exact one, once both are resolved. */
export const compareReadings = Effect.fnUntraced(function* (sources: Sources["Service"], path: string, text: string) {
  const factsOf = Effect.fnUntraced(function* (outline: Outline) {
    const imports = (yield* sources.importsOf(path, outline)).flatMap(({ target, names, escapesAt }) =>
      ["", ...names.map(({ name }) => name), ...(escapesAt ? ["whole"] : [])].map(
        (name) => `${targetKey(target)} ${name}`,
      ),
    );
    const exports = outline.exports.map(({ name, modifier, line }) => `export ${modifier} ${name} on line ${line}`);
    return new Set([
      ...imports,
      ...exports,
      ...(outline.computedLoads ?? []).map(({ line }) => `load on line ${line}`),
    ]);
  });
  const sketch = yield* sources.sketch(path, text);
  const [rough, exact] = [yield* factsOf(sketch), yield* factsOf(yield* sources.outline(path, text))];
  return {
    isRough: sketch.isRough === true,
    missing: [...exact].filter((fact) => !rough.has(fact)),
    excess: [...rough].filter((fact) => !exact.has(fact)),
  };
});
