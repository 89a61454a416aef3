import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { scannerInThread } from "../../src/layers/node/scan/scanner.ts";
import { startThread, workerUrl } from "../../src/layers/node/scan/thread.ts";
import { scratchDirectory } from "../support/scratch.ts";

// Only a ScanError has the run marked as blind, so that undo says what it lacks.
it.live("a thread that cannot start is a failed scan, and the next request tries again", () =>
  Effect.gen(function* () {
    const options = {
      root: scratchDirectory(),
      skipped: [],
      exclude: [],
      maxFileBytes: 9,
      maxFiles: 9,
      maxWatches: 0,
      ignoredBudget: { bytes: 0, files: 0 },
    };
    let tries = 0;
    const scan = yield* scannerInThread(options, (settings, halting) => {
      if (++tries === 1) throw new Error("EAGAIN");
      return startThread(workerUrl("tree-worker"), { ...settings, workerData: { options, halting } });
    });
    expect(yield* Effect.flip(scan("look", { afresh: true }))).toMatchObject({
      _tag: "ScanError",
      message: "the scanning thread could not start: EAGAIN",
    });
    expect(yield* scan("look", { afresh: true })).toMatchObject({ differences: [], isTooLarge: false });
  }),
);
