import fs from "node:fs";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { expect, test } from "vitest";
import { nodeFoundation } from "../../../src/layers/node/foundation.ts";
import { nodeSourcePorts } from "../../../src/layers/node/source-ports.ts";
import { Sources, sourcesLayer } from "../../../src/services/source/sources.ts";
import { scratchDirectory, writeFiles } from "../../support/scratch.ts";

test("links are followed, and a path that the disk refuses is missing", async () => {
  const root = scratchDirectory();
  const home = scratchDirectory();
  writeFiles(root, { "lib/a.ts": "", "node_modules/.pnpm/dep/index.js": "" });
  fs.symlinkSync("../lib", `${root}/node_modules/ours`);
  fs.symlinkSync(".pnpm/dep", `${root}/node_modules/dep`);
  fs.symlinkSync("loop", `${root}/loop`);
  const text = ["ours/a", "dep", "./loop", "./a\\0b"].map((specifier) => `import "${specifier}";`).join("\n");
  const layer = sourcesLayer.pipe(
    Layer.provide(nodeSourcePorts),
    Layer.provide(nodeFoundation({ directory: root, home, variables: {} })),
  );
  const found = await Effect.runPromise(
    Sources.use((sources) =>
      Effect.flatMap(sources.outline(`${root}/u.ts`, text), (outline) => sources.importsOf(`${root}/u.ts`, outline)),
    ).pipe(Effect.provide(layer)),
  );
  expect(found.map(({ target }) => target)).toEqual([
    { _tag: "Local", path: `${root}/lib/a.ts`, isDirectory: false },
    { _tag: "Package", name: "dep" },
    { _tag: "Missing", path: `${root}/loop` },
    { _tag: "Missing", path: `${root}/a\0b` },
  ]);
});
