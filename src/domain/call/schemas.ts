// For a host that stores or sends marks and verdicts. Their types are declared apart, since `/promise` exports them.
import * as Schema from "effect/Schema";
import type { Mark } from "./mark.ts";
import type { Verdict } from "./verdict.ts";

export const MarkSchema: Schema.Codec<Mark> = Schema.Struct({
  version: Schema.Literal(1),
  call: Schema.optionalKey(Schema.Finite),
  files: Schema.optionalKey(Schema.Array(Schema.Unknown)),
  rules: Schema.optionalKey(Schema.Array(Schema.String)),
});

export const VerdictSchema: Schema.Codec<Verdict> = Schema.Union([
  Schema.TaggedStruct("Allow", { replace: Schema.Record(Schema.String, Schema.String) }),
  Schema.TaggedStruct("Block", { reason: Schema.String, mark: MarkSchema }),
]);
