import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { DiskAnswer, DiskQuestion } from "../../domain/shell/questions.ts";
import { type ShellDialect, readScript } from "../../domain/shell/read.ts";
import type { ShellScript } from "../../domain/shell/script.ts";
import { inheritsCode, isInert, withoutExports, withoutProof } from "../../domain/shell/start-up.ts";
import type { Fault } from "../ports/fault.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { listOrNone, peek, peekLink } from "../project/peek.ts";
import { Host } from "../session/host.ts";

export class Shell extends Context.Service<
  Shell,
  {
    /** Parses a command that is about to run in `directory`, and looks at the disk where its meaning depends on it. */
    read(command: string, directory: string, dialect?: ShellDialect): Effect.Effect<ShellScript, Fault>;
  }
>()("pi-belay/Shell") {}

const make = Effect.gen(function* () {
  const { home, platform, variables } = yield* Environment;
  const { commandPrefix: prefixNow = () => "" } = yield* Host;
  const files = yield* Files;

  // Any word may be taken for a path, so one that cannot be looked at is as good as missing.
  const answer = (question: DiskQuestion): Effect.Effect<DiskAnswer> =>
    question._tag === "List"
      ? Effect.map(listOrNone(files, question.path), (entries) => ({ entries }))
      : Effect.map((question.follow ? peek : peekLink)(files, question.path), (info) => ({ kind: info?.kind }));

  const readAlone = Effect.fnUntraced(function* (command: string, directory: string, dialect: ShellDialect) {
    // What a prefix exports is not followed, so there the environment may not be the shell's.
    const environment = /\b(?:export|source)\b/.test(prefixNow()) ? {} : variables;
    const reading = readScript(command, { directory, home, platform, dialect, environment });
    let step = reading.next();
    while (!step.done) step = reading.next(yield* answer(step.value));
    return step.value;
  });

  return Shell.of({
    read: Effect.fnUntraced(function* (command, directory, dialect = "bash") {
      const script = yield* readAlone(command, directory, dialect);
      if (dialect !== "bash" || !(script.readOnly || script.confined)) return script;
      const prefix = prefixNow();
      const isHarmless = prefix === "" || isInert(yield* readAlone(withoutExports(prefix), directory, dialect));
      return isHarmless && !inheritsCode(script, variables) ? script : withoutProof(script);
    }),
  });
});

export const shellLayer = Layer.effect(Shell, make);
