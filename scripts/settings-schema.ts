// Writes settings.schema.json. A test fails while that file is out of date.
import { writeFileSync } from "node:fs";
import { settingsJsonSchema } from "../src/domain/settings/json-schema.ts";

writeFileSync(
  new URL("../settings.schema.json", import.meta.url),
  `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`,
);
