import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Question } from "../../domain/shell/questions.ts";
import { type Dialect, readScript } from "../../domain/shell/read.ts";
import type { ShellScript } from "../../domain/shell/script.ts";
import type { Fault } from "../ports/fault.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import { SyntaxParser } from "../ports/syntax-parser.ts";

export class Shell extends Context.Service<
  Shell,
  {
    /** Parses a command that is about to run in `directory`, and looks at the disk where its meaning depends on it. */
    read(command: string, directory: string, dialect?: Dialect): Effect.Effect<ShellScript, Fault>;
  }
>()("pi-belay/Shell") {
  static readonly layer: Layer.Layer<Shell, never, Environment | Files | SyntaxParser> = Layer.effect(
    Shell,
    Effect.gen(function* () {
      const { home, platform } = yield* Environment;
      const files = yield* Files;
      const parser = yield* SyntaxParser;

      // Any word may be taken for a path, so one that cannot be looked at is as good as missing.
      const answer = (question: Question): Effect.Effect<void, Fault> => {
        switch (question._tag) {
          case "Parse":
            return Effect.map(parser.parse("bash", question.text), (tree) => question.reply(tree));
          case "Kind": {
            const info = question.follow ? files.stat(question.path) : files.lstat(question.path);
            return Effect.ignore(Effect.map(info, (found) => question.reply(found?.kind)));
          }
          case "List":
            return Effect.ignore(Effect.map(files.list(question.path), (entries) => question.reply(entries)));
        }
      };

      return Shell.of({
        read: Effect.fnUntraced(function* (command, directory, dialect = "bash") {
          const reading = readScript(command, { directory, home, platform, dialect });
          let step = reading.next();
          for (; !step.done; step = reading.next()) yield* answer(step.value);
          return step.value;
        }),
      });
    }),
  );
}
