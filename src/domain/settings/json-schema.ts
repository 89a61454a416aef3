import * as Schema from "effect/Schema";
import { DEFAULTS, PARTS, SECTIONS } from "./schema.ts";

const closedObject = (properties: ReadonlyArray<readonly [string, object]>): object => ({
  type: "object",
  properties: Object.fromEntries(properties),
  additionalProperties: false,
});

/** A JSON Schema for pi's `settings.json` that describes the key `belay` and leaves all others free. */
export function settingsJsonSchema(): object {
  const parts = PARTS.map((part) => {
    const schemas: Readonly<Record<string, Schema.Top>> = SECTIONS[part];
    const defaults: Readonly<Record<string, unknown>> = DEFAULTS[part];
    const keys = Object.entries(schemas).map(([key, schema]) => {
      const described = Schema.toJsonSchemaDocument(schema, { onExcessProperty: "error" }).schema;
      return [key, { ...described, default: defaults[key] }] as const;
    });
    return [part, closedObject(keys)] as const;
  });
  return {
    $schema: "https://json-schema.org/draft/2020-12/schema",
    title: "pi-belay settings",
    type: "object",
    properties: { belay: closedObject(parts) },
  };
}
