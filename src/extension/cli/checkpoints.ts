// The commands for checkpoints, on the whole project's store.
import { createInterface } from "node:readline/promises";
import { deflateSync } from "node:zlib";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import { WHOLE_PROJECT } from "../../domain/checkpoints/conversation.ts";
import { withHostCommands } from "../../domain/host/commands.ts";
import { printable } from "../../domain/text/text.ts";
import { gitOnSubprocess } from "../../layers/git/git.ts";
import { nodeCheckpointPorts } from "../../layers/node/checkpoint-ports.ts";
import { nodeFoundation } from "../../layers/node/foundation.ts";
import { toNative } from "../../layers/node/native-path.ts";
import { Checkpoints } from "../../services/checkpoints/checkpoints.ts";
import { Review } from "../../services/checkpoints/review/review.ts";
import type { Confirm } from "../../services/checkpoints/undo/outcome.ts";
import type { Fault } from "../../services/ports/fault.ts";
import type { CheckpointsCommand } from "./arguments.ts";
import { EXIT, type Outcome, paintDiff } from "./terminal.ts";

const textOf = (lines: ReadonlyArray<string>): string => printable(withHostCommands(lines.join("\n")));

function answered<A>(answer: Result.Result<A, string>, write: (found: A) => Outcome["stdout"]): Outcome {
  return Result.isSuccess(answer)
    ? { code: EXIT.clean, stdout: write(answer.success) }
    : { code: EXIT.broken, stderr: `belay: ${textOf([answer.failure])}` };
}

/** The end of the input is a no. */
const askOnTerminal: Confirm = (title, preview) =>
  Effect.promise(async () => {
    const terminal = createInterface({ input: process.stdin, output: process.stdout });
    process.stdout.write(`${textOf(preview)}\n`);
    const answer = await terminal.question(`${printable(title)} [y/N] `).catch(() => "");
    terminal.close();
    return /^y(?:es)?$/i.test(answer.trim());
  });

const perform = Effect.fnUntraced(function* (
  command: CheckpointsCommand,
): Effect.fn.Return<Outcome, Fault, Checkpoints | Review> {
  const review = yield* Review;
  const ask = process.stdin.isTTY && process.stdout.isTTY ? askOnTerminal : undefined;
  switch (command.name) {
    case "forget":
      return { code: EXIT.clean, stdout: textOf((yield* (yield* Checkpoints).forget(command, ask)).lines) };
    case "review":
      if (ask === undefined)
        return { code: EXIT.broken, stderr: "belay: review needs a terminal. belay checkpoints prints text." };
      return { code: EXIT.clean, stdout: yield* (yield* Effect.promise(() => import("./review.ts"))).review };
    case "show":
      return answered(yield* review.contentBefore(command.target, command.path), (bytes) => bytes);
    case "checkpoints": {
      const { target, paths, format } = command;
      if (format === "json")
        return answered(yield* review.described(target, paths), (checkpoints) =>
          printable(JSON.stringify({ checkpoints }, undefined, 2)),
        );
      if (target === undefined)
        return { code: EXIT.clean, stdout: textOf(yield* review.list(WHOLE_PROJECT, { all: true, paths })) };
      if (format === "patch") {
        const bytesOfName = (name: string): Uint8Array => Buffer.from(toNative(name));
        const patch = yield* review.patch({ target, paths }, { deflate: deflateSync, bytesOfName });
        const leftOut = Result.getOrUndefined(patch)?.leftOut ?? [];
        const why = `belay: not in the patch, since they lie outside the repository or were not saved: ${leftOut.join(", ")}`;
        return { ...(leftOut.length > 0 && { stderr: why }), ...answered(patch, ({ bytes }) => bytes) };
      }
      return answered(yield* review.diff(WHOLE_PROJECT, { target, paths }), (lines) => lines.map(paintDiff).join("\n"));
    }
    case "undo": {
      const { target } = command.request;
      const named = target === undefined ? undefined : yield* review.described(target);
      if (named !== undefined && Result.isFailure(named)) return answered(named, () => undefined);
      const { status, lines } = yield* (yield* Checkpoints).undo(WHOLE_PROJECT, command.request, ask);
      return {
        code: status === "conflict" ? EXIT.violations : status === "failed" ? EXIT.broken : EXIT.clean,
        stdout: textOf(lines),
      };
    }
  }
});

/** A fault rejects. */
export function runOnCheckpoints(command: CheckpointsCommand): Promise<Outcome> {
  const layer = Checkpoints.layer.pipe(
    Layer.provide([nodeCheckpointPorts, gitOnSubprocess]),
    Layer.provide(nodeFoundation({ directory: "." })),
  );
  return Effect.runPromise(Effect.provide(perform(command), layer));
}
