// The contract checks, on ports with the faults that an embedder's first try might have.
import fs from "node:fs";
import { expect, it } from "@effect/vitest";
import type * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { gitOnSubprocess, nodeFiles, nodeSubprocess } from "../../src/layers/index.ts";
import { type ContractCheck, filesContract, gitContract, subprocessContract } from "../../src/layers/testing/index.ts";
import { Files, Git, Subprocess } from "../../src/services/index.ts";
import { scratchDirectory } from "../support/scratch.ts";

type Ports = Files | Git | Subprocess;
const ports = Layer.provideMerge(gitOnSubprocess, Layer.merge(nodeFiles, nodeSubprocess));

/** The messages of the checks that fail once `change` is made to the port. */
function complaints<Port extends Ports, Shape>(
  checks: ReadonlyArray<ContractCheck<Ports>>,
  port: Context.Key<Port, Shape>,
  change: (real: Shape) => Partial<Shape>,
) {
  const directory = scratchDirectory();
  return Effect.forEach(checks, (check) =>
    Effect.match(check.run(directory), { onSuccess: () => [], onFailure: ({ message }) => [message] }),
  ).pipe(
    Effect.updateService(port, (real) => ({ ...real, ...change(real) })),
    Effect.provide(ports),
    Effect.map((all) => all.flat()),
  );
}

it.live("names what a Files gets wrong", () =>
  Effect.gen(function* () {
    const found = yield* complaints(filesContract, Files, (real) => ({
      read: (path) => real.read(path),
      stamps: (paths) => Effect.succeed(paths.map(() => "1")),
      setMode: (path, mode) => (mode > 0o777 ? Effect.die(new Error("not built yet")) : real.setMode(path, mode)),
    }));
    expect(found).toEqual([
      "Files reads what was written and appended, whole or by range: a range inside must be 'ell', but is 'hello world'",
      "Files keeps modes: not built yet",
      "Files gives a new stamp after every change, however quick: the stamp after a write of the same size must be 'another', but is 'the same'",
    ]);
  }),
);

it.live("names what a Subprocess gets wrong", () =>
  Effect.gen(function* () {
    const found = yield* complaints(subprocessContract, Subprocess, (real) => ({
      run: (call) =>
        real.run(
          call.program === "sleep"
            ? { ...call, program: "true", timeoutMs: 60_000 }
            : { ...call, input: new Uint8Array() },
        ),
    }));
    expect(found).toEqual([
      expect.stringMatching(/^Subprocess passes standard input.* but is ''$/),
      expect.stringMatching(/a program that is too slow must fail with the reason 'TimedOut', but succeeds$/),
    ]);
  }),
);

it.live("names what a Git gets wrong", () =>
  Effect.gen(function* () {
    const found = yield* complaints(
      gitContract.filter(({ name }) => name.includes("since")),
      Git,
      () => ({ changedSince: () => Effect.succeed([]) }),
    );
    expect(found).toEqual([expect.stringMatching(/^Git lists what changed since a commit.*a\.txt.* but is \[\]$/)]);
  }),
);

it.live("commits nothing where a Subprocess that ignores the directory runs git", () =>
  Effect.gen(function* () {
    const elsewhere = scratchDirectory();
    fs.writeFileSync(`${elsewhere}/work.txt`, "");
    const found = yield* complaints(gitContract.slice(0, 1), Subprocess, (real) => ({
      run: (call) => real.run({ ...call, directory: elsewhere }),
    }));
    expect(found).toEqual([expect.stringContaining("git init made no repository")]);
    expect(fs.existsSync(`${elsewhere}/.git/index`)).toBe(false);
  }),
);
