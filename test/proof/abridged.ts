// Holds the rough outline of each Go, Java, Python and Rust file to the exact one: see test/README.md.
// Usage: node test/proof/abridged.ts DIRECTORY...
import fs from "node:fs";
import * as Effect from "effect/Effect";
import { servicesIn } from "../../src/layers/command/services.ts";
import { ProjectFiles } from "../../src/services/project/project-files.ts";
import { Project } from "../../src/services/project/project.ts";
import { Sources } from "../../src/services/source/sources.ts";
import { decodeSaved } from "../../src/domain/text/text.ts";
import { compareReadings } from "../support/outlines.ts";

const compareAll = Effect.gen(function* () {
  const { root, show } = yield* Project;
  const { paths } = yield* (yield* ProjectFiles).walk(root, { keep: (name) => /\.(?:go|java|py|rs)$/.test(name) });
  const counts = { files: 0, abridged: 0, missing: 0, excess: 0 };
  for (const path of paths.filter((one) => fs.lstatSync(one).isFile())) {
    const { isRough, missing, excess } = yield* compareReadings(
      yield* Sources,
      path,
      decodeSaved(fs.readFileSync(path)),
    );
    if (missing.length > 0) console.log(`${show(path)} lacks ${missing.slice(0, 3).join("; ")}`);
    if (excess.length > 0) console.log(`${show(path)} adds ${excess.slice(0, 3).join("; ")}`);
    counts.files++;
    counts.abridged += Number(isRough);
    counts.missing += Number(missing.length > 0);
    counts.excess += Number(excess.length > 0);
  }
  console.log(root, counts);
  if (counts.missing > 0) process.exitCode = 1;
});

for (const directory of process.argv.slice(2))
  await Effect.runPromise(Effect.provide(compareAll, servicesIn(directory)));
