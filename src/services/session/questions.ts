import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Semaphore from "effect/Semaphore";
import { type Dialogs, type Question, User } from "../ports/user.ts";
import { Settings } from "../project/settings.ts";

type UntimedQuestion = Omit<Question, "seconds">;

/** The user's decisions, under the settings `ask` and `askSeconds`. No answer is a no. */
export class Questions extends Context.Service<
  Questions,
  {
    readonly canAsk: boolean;
    confirm(question: UntimedQuestion): Effect.Effect<boolean>;
    choose(question: UntimedQuestion, options: ReadonlyArray<string>): Effect.Effect<string | undefined>;
  }
>()("pi-belay/Questions") {}

const make = Effect.gen(function* () {
  const { ask, askSeconds: seconds } = (yield* Settings).config;
  const { dialogs } = yield* User;
  // Calls may overlap, and a host shows one dialog at a time.
  const screen = yield* Semaphore.make(1);
  const canAsk = dialogs !== undefined && (ask === "auto" ? dialogs.isRemote !== true : ask);
  const put = <A>(no: A, show: (to: Dialogs) => Effect.Effect<A>): Effect.Effect<A> =>
    canAsk
      ? screen.withPermit(
          Effect.timeoutOrElse(show(dialogs), { duration: seconds * 1000, orElse: () => Effect.succeed(no) }),
        )
      : Effect.succeed(no);
  return Questions.of({
    canAsk,
    confirm: (question) => put(false, (to) => to.confirm({ ...question, seconds })),
    choose: (question, options) => put(undefined, (to) => to.choose({ ...question, seconds }, options)),
  });
});

export const questionsLayer = Layer.effect(Questions, make);
