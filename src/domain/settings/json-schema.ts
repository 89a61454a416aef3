import * as Schema from "effect/Schema";
import { PARTS } from "./parts.ts";
import { DEFAULTS, GENERAL, SECTIONS } from "./schema.ts";

const closedObject = (properties: ReadonlyArray<readonly [string, object]>): object => ({
  type: "object",
  properties: Object.fromEntries(properties),
  additionalProperties: false,
});

function described(
  schemas: Readonly<Record<string, Schema.Top>>,
  defaults: Readonly<Record<string, unknown>>,
): Array<readonly [string, object]> {
  return Object.entries(schemas).map(([key, schema]) => {
    const { schema: json } = Schema.toJsonSchemaDocument(schema, { onExcessProperty: "error" });
    return [key, { ...json, default: defaults[key] }];
  });
}

/** A JSON Schema for pi's `settings.json` that describes the key `belay` and leaves all others free. */
export function settingsJsonSchema(): object {
  const parts = PARTS.map((part) => [part, closedObject(described(SECTIONS[part], DEFAULTS[part]))] as const);
  return {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: "pi-belay settings",
    type: "object",
    properties: {
      belay: closedObject([
        ...described(GENERAL, DEFAULTS),
        ...parts,
        ["snapshots", { $ref: "#/properties/belay/properties/checkpoints" }],
      ]),
    },
  };
}
