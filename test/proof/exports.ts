// Reads real code, and compares what we find with references that share nothing with us.
//   node test/proof/exports.ts [--show N] [--only REGEX] DIRECTORY...
// Each directory is taken as a project. Its JavaScript is imported, and so runs: name only code that you trust.
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { decodeSaved } from "../../src/domain/text/text.ts";
import { nodeFoundation } from "../../src/layers/node/foundation.ts";
import { nodeSourcePorts } from "../../src/layers/node/source-ports.ts";
import { Project } from "../../src/services/project/project.ts";
import { Sources, sourcesLayer } from "../../src/services/source/sources.ts";
import { namesByLayout, referenceFor } from "./references.ts";
import { commandNames } from "../../src/domain/host/command-names.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { show: { type: "string", default: "5" }, only: { type: "string", default: "" } },
});
const SKIPPED = /(?:^|\/)(?:node_modules|site-packages|testdata|bin)\//;

const examine = Effect.fnUntraced(function* (root: string) {
  const sources = yield* Sources;
  const files = fs
    .globSync("**/*", { cwd: root, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.resolve(root, entry.parentPath, entry.name))
    .filter(
      (file) =>
        sources.isSource(file) && new RegExp(values.only).test(file) && !SKIPPED.test(path.relative(root, file)),
    )
    .sort();
  const reference = referenceFor(files);
  const outlineOf = (file: string) => sources.outline(file, decodeSaved(fs.readFileSync(file)));
  const offered = new Map<string, Set<string>>();
  const exportsOf = Effect.fnUntraced(function* (file: string) {
    const found = yield* sources.exportsOf(file, yield* outlineOf(file));
    offered.set(file, new Set(found.map(({ name }) => name)));
    return found;
  });
  const findings = {
    "did not parse": [],
    "differ from the reference": [],
    "imports lead nowhere": [],
    "imported names are not exports of their target": [],
  } as Record<string, Array<string>>;
  let [exportCount, nameCount] = [0, 0];
  const started = performance.now();
  for (const file of files) {
    const shown = path.relative(root, file);
    const outline = yield* outlineOf(file);
    if (!outline.complete) findings["did not parse"]!.push(shown);
    const ours = new Set((yield* exportsOf(file)).map(({ name, isDefault }) => (isDefault ? "default" : name)));
    exportCount += ours.size;
    const theirs = new Set(reference.get(file) ?? [...ours, ...namesByLayout(file)]);
    const differences = [
      ...[...ours].filter((name) => !theirs.has(name)).map((name) => `+${name}`),
      ...[...theirs].filter((name) => !ours.has(name)).map((name) => `-${name}`),
    ];
    if (differences.length > 0)
      findings["differ from the reference"]!.push(`${shown}: ${differences.slice(0, 6).join(" ")}`);
    for (const { target, names, specifier, line } of yield* sources.importsOf(file, outline)) {
      if (target._tag === "Missing")
        findings["imports lead nowhere"]!.push(`${shown}:${line}: ${specifier} ${names[0]?.name ?? ""}`);
      if (target._tag !== "Local") continue;
      nameCount += names.length;
      if (!offered.has(target.path) && !target.isDirectory && sources.isSource(target.path))
        yield* exportsOf(target.path);
      for (const { name } of names.filter((one) => offered.get(target.path)?.has(one.name) !== true)) {
        findings["imported names are not exports of their target"]!.push(
          `${shown}:${line}: ${name} of ${path.relative(root, target.path)}`,
        );
      }
    }
  }
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  console.log(
    `${root}: ${files.length} files (${reference.size} with a reference), ${exportCount} exports, ${nameCount} imported names, ${seconds} s`,
  );
  for (const [what, found] of Object.entries(findings)) {
    console.log(`  ${found.length} ${what}`);
    const step = Math.ceil(found.length / Number(values.show));
    for (const finding of found.filter((_, index) => index % step === 0)) console.log(`      ${finding}`);
  }
});

if (positionals.length === 0) throw new Error("Name at least one directory of source code.");
for (const directory of positionals) {
  const root = fs.realpathSync(directory);
  const project = Layer.succeed(Project, {
    root,
    repository: undefined,
    settingsFile: `${root}/.pi/settings.json`,
    show: (file) => file,
    commands: commandNames(),
  });
  const layer = sourcesLayer.pipe(
    Layer.provide([nodeSourcePorts, project]),
    Layer.provide(nodeFoundation({ directory: root })),
  );
  await Effect.runPromise(Effect.provide(examine(root), layer));
}
