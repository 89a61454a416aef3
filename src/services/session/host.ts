import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { withHostCommands } from "../../domain/host/commands.ts";
import type { HostOptions } from "../../domain/host/options.ts";
import { type Question, User } from "../ports/user.ts";

export interface HostTraits extends HostOptions {
  readonly isPi: boolean;
  /** A message of ours, with the commands that this host has. */
  inItsWords(this: void, text: string): string;
}

/** The agent that we run in. */
export const Host: Context.Reference<HostTraits> = Context.Reference("pi-belay/Host", {
  defaultValue: (): HostTraits => ({ isPi: true, inItsWords: (text) => text }),
});

/** Any host but pi. */
export function otherHost(options: HostOptions = {}): Layer.Layer<never> {
  return Layer.succeed(Host, {
    ...options,
    isPi: false,
    inItsWords: (text) => withHostCommands(text, options.commands),
  });
}

/** The same user, who is told only of commands that they can type. */
export const userOfHost: Layer.Layer<User, never, User> = Layer.effect(
  User,
  Effect.gen(function* () {
    const { isPi, inItsWords } = yield* Host;
    const user = yield* User;
    if (isPi) return user;
    const { dialogs } = user;
    const worded = (question: Question): Question => ({ ...question, lines: question.lines.map(inItsWords) });
    return User.of({
      warn: (text) => user.warn(inItsWords(text)),
      setStatus: (key, text) => user.setStatus(key, text && inItsWords(text)),
      dialogs: dialogs && {
        isRemote: dialogs.isRemote,
        confirm: (question) => dialogs.confirm(worded(question)),
        choose: (question, options) => dialogs.choose(worded(question), options),
      },
    });
  }),
);
