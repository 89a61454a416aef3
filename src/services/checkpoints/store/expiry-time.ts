import * as Effect from "effect/Effect";
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";
import { timeAfter } from "../../../domain/checkpoints/store/clock.ts";
import { child } from "../../../domain/paths/paths.ts";
import { fromBytes, toBytes } from "../../../domain/text/text.ts";
import { Files } from "../../ports/files.ts";

const decode = Schema.decodeUnknownOption(
  Schema.fromJsonString(Schema.Struct({ trusted: Schema.Finite, doubted: Schema.optional(Schema.Finite) })),
);

/** The latest time that can be trusted. All stores share the file, since a pi drops those of other projects too. */
export const expiryTime = Effect.fnUntraced(function* (
  stores: string,
  now: number,
): Effect.fn.Return<number, never, Files> {
  const files = yield* Files;
  const file = child(stores, "clock.json");
  const text = yield* Effect.match(files.read(file), { onSuccess: fromBytes, onFailure: () => "" });
  const next = timeAfter(Option.getOrUndefined(decode(text)), now);
  yield* Effect.ignore(files.write(file, toBytes(JSON.stringify(next)), { mode: 0o600 }));
  return next.trusted;
});
