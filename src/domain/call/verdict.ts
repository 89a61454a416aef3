import type { Mark } from "./mark.ts";

/** What `beginRun` gives. */
export interface Run {
  /** Keep it with the conversation: undo takes the ids of a conversation's runs. It is empty after a fault. */
  readonly id: string;
  /** For the system prompt, by the name of the tag to wrap each in. They stay the same while the project does. */
  readonly sections: Readonly<Record<string, string>>;
  /** Set if the prompt has files attached. Keep it with the prompt. */
  readonly mark?: Mark;
}

/** What to do with a call. */
export type Verdict =
  /** Run it, with these fields of its input replaced. */
  | { readonly _tag: "Allow"; readonly replace: Readonly<Record<string, string>> }
  /** Do not run it: give the model `reason` as an error result, and keep `mark` with that. */
  | { readonly _tag: "Block"; readonly reason: string; readonly mark: Mark };

/** What to add to the result of a call that ran. */
export interface Addition {
  readonly text: string | undefined;
  readonly mark: Mark;
}

/** A message of its own for the model. */
export interface ContextMessage {
  readonly text: string;
  readonly mark: Mark;
  /** The files that it holds, as they are shown to the user. */
  readonly files: ReadonlyArray<string>;
}
