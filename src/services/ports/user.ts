import * as Context from "effect/Context";
import * as Effect from "effect/Effect";

export interface Question {
  readonly title: string;
  readonly lines: ReadonlyArray<string>;
  /** When these have passed the question is interrupted, which should take it off the screen. */
  readonly seconds: number;
}

/** Puts to the person what is theirs to decide. */
export interface Dialogs {
  /** A program may be at the other end, which is asked only if the setting `ask` is `true`. */
  readonly isRemote?: boolean | undefined;
  confirm(question: Question): Effect.Effect<boolean>;
  /** One of the options, or `undefined` if the person picks none. */
  choose(question: Question, options: ReadonlyArray<string>): Effect.Effect<string | undefined>;
}

/** The host's way to the person. Nothing sent here reaches the model. */
export class User extends Context.Service<
  User,
  {
    warn(text: string): Effect.Effect<void>;
    /** A line that stays in view until it is set to `undefined`. */
    setStatus(key: string, text: string | undefined): Effect.Effect<void>;
    /** Without them nobody is asked. */
    readonly dialogs?: Dialogs | undefined;
  }
>()("pi-belay/User") {}

/** The `user` of an embedder who gives none: warnings go to Effect's logger, and nobody is asked. */
export const effectLogger: User["Service"] = {
  warn: (text) => Effect.logWarning(text),
  setStatus: () => Effect.void,
};
