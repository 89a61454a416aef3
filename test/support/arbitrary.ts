// Inputs for `it.prop`. Choices are even, and shrink towards the first.
import * as Arbitrary from "effect/Arbitrary";
import * as Schema from "effect/Schema";

const upTo = (limit: number) => Array.from({ length: limit }, (_, index) => index);

export const below = (limit: number) => Arbitrary.schema(Schema.Literals(upTo(limit)), { shrink: upTo });

export const pick = <const A>(items: ReadonlyArray<A>) => Arbitrary.map(below(items.length), (index) => items[index]!);

export const many = <A>(most: number, item: Arbitrary.Arbitrary<A>, least = 0) =>
  Arbitrary.array(item, { minLength: least, maxLength: most });

export const textOf = (most: number, pieces: ReadonlyArray<string>) =>
  Arbitrary.map(many(most, pick(pieces)), (chosen) => chosen.join(""));

/** Effect grows its inputs up to `size` over the runs, and its default of 10 would keep most of them tiny. */
export const runs = (count: number) => ({ arbitrary: { runs: count, size: 2000, maxShrinks: 2000 } });
