// What the package's declarations promise, checked on a build of them.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, expectTypeOf, it } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import type * as domain from "../../src/domain/index.ts";
import type { Config } from "../../src/domain/settings/schema.ts";
import type * as layers from "../../src/layers/index.ts";
import type * as plain from "../../src/layers/promise/index.ts";
import type * as services from "../../src/services/index.ts";
import { scratchDirectory, writeFiles } from "../support/scratch.ts";
import { hiddenTypes, reachedFrom } from "./signatures.ts";

const CHECKOUT = path.resolve(import.meta.dirname, "../..");
const ENTRIES = ["domain", "services", "layers", "command", "testing"] as const;
const built = fs.mkdtempSync(path.join(os.tmpdir(), "belay-declarations-"));

const today = (name: (typeof ENTRIES)[number] | "promise") => path.join(built, manifest.exports[`./${name}`].types);

function tsc(...args: Array<string>) {
  const { status, stdout } = spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", ...args], {
    cwd: CHECKOUT,
    encoding: "utf8",
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
}

beforeAll(() => {
  fs.symlinkSync(path.join(CHECKOUT, "node_modules"), path.join(built, "node_modules"), "junction");
  writeFiles(built, { "package.json": '{ "type": "module" }' });
  tsc("-p", "tsconfig.build.json", "--emitDeclarationOnly", "--outDir", path.join(built, "dist"));
}, 90_000);
afterAll(() => fs.rmSync(built, { recursive: true }));

it("exports every type that a public signature names", () => {
  expect(hiddenTypes(ENTRIES.map(today))).toEqual([]);
  expect(hiddenTypes([today("promise")])).toEqual([]);
});

it("finds a type that is named and not exported, also behind a base or a Pick", () => {
  const directory = scratchDirectory();
  writeFiles(directory, {
    "index.d.ts": 'export type { A } from "./a.ts";',
    "a.d.ts": `type B = 1; type C = 2; type D = 3; interface Base { b: B } interface Wide { c: C; d: D }
      export interface A extends Base { part: Pick<Wide, "c"> }`,
  });
  expect(hiddenTypes([path.join(directory, "index.d.ts")]).sort()).toEqual(["B in a.d.ts", "C in a.d.ts"]);
});

it("/promise reads no other package's declarations, and never mentions Effect", () => {
  const reached = [...reachedFrom(today("promise"))];
  expect(reached.filter((file) => !path.isAbsolute(file))).toEqual([]);
  expect(reached.filter((file) => /\bEffect\b/.test(fs.readFileSync(file, "utf8")))).toEqual([]);
});

type Filled<T> = T extends object ? { -readonly [K in keyof T]-?: Filled<T[K]> } : T;

// The compiler judges these, in `npm run typecheck:tests`.
expectTypeOf<Filled<domain.ConfigInput>>().toEqualTypeOf<Filled<Config & { snapshots: Config["checkpoints"] }>>();
expectTypeOf<keyof plain.BelayOptions>().toEqualTypeOf<keyof layers.NodeBelayOptions>();
expectTypeOf<keyof plain.Belay>().toEqualTypeOf<
  keyof services.Belay["Service"] | keyof services.Undo["Service"] | "subagent" | "close"
>();
