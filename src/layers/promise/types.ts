// The library's types in plain form. Nothing that this file imports may need another package's declarations.
import type { Mark } from "../../domain/call/mark.ts";
import type { ToolCall, ToolResult } from "../../domain/call/host-call.ts";
import type { Addition, ContextMessage, Run, Verdict } from "../../domain/call/verdict.ts";
import type { UndoOutcome, UndoRequest } from "../../domain/checkpoints/undo/request.ts";
import type { HostOptions } from "../../domain/host/options.ts";
import type { ConfigInput } from "../../domain/settings/config-input.ts";
import type { Part } from "../../domain/settings/parts.ts";
import type { EnvironmentOptions } from "../node/environment-options.ts";

/** The text that an edit makes of a file's text, or `undefined` if it would fail or cannot be told. */
export type ApplyEdit = (text: string) => string | undefined | PromiseLike<string | undefined>;

export type Confirm = (title: string, preview: ReadonlyArray<string>) => boolean | PromiseLike<boolean>;

export interface Question {
  readonly title: string;
  readonly lines: ReadonlyArray<string>;
  readonly seconds: number;
  /** Aborted when the seconds have passed, which should take the question off the screen. */
  readonly signal: AbortSignal;
}

/** Puts to the person what is theirs to decide. A rejection is a no. */
export interface Dialogs {
  /** A program may be at the other end, which is asked only if the setting `ask` is `true`. */
  readonly isRemote?: boolean | undefined;
  confirm(question: Question): boolean | PromiseLike<boolean>;
  choose(question: Question, options: ReadonlyArray<string>): string | undefined | PromiseLike<string | undefined>;
}

/** The way to the person. Nothing sent here reaches the model. */
export interface User {
  warn(text: string): unknown;
  /** A line that stays in view until it is set to `undefined`. */
  setStatus?(key: string, text: string | undefined): unknown;
  /** Without them nobody is asked. */
  readonly dialogs?: Dialogs | undefined;
}

export interface BelayOptions extends EnvironmentOptions {
  /** Only these parts, whatever the settings say. */
  readonly parts?: ReadonlyArray<Part> | undefined;
  readonly host?: HostOptions | undefined;
  /** They win over the settings files. */
  readonly settings?: ConfigInput | undefined;
  /** Default: warnings on standard error, and no questions. */
  readonly user?: User | undefined;
  /** Whether git may run the filters that the repository itself configures. Default: as `trusted`. */
  readonly runsGitFilters?: boolean | undefined;
}

/** The pipeline around the calls of one agent. */
export interface Agent {
  beginRun(prompt: string): Promise<Run>;
  /** Before each request to the model, with the marks of the messages in it. */
  beginTurn(marks?: ReadonlyArray<Mark>): Promise<void>;
  beforeCall(call: ToolCall, applyEdit?: ApplyEdit): Promise<Verdict>;
  /** After an allowed call has run, with or without error. */
  afterCall(id: string, result: ToolResult): Promise<Addition>;
  /** For a call that the host itself refused or dropped. */
  skipCall(call: ToolCall): Promise<void>;
  /** After the last result of a message. */
  endTurn(): Promise<ContextMessage | undefined>;
  /** The agent is in a loop, and the host should end the run. */
  isLooping(): Promise<boolean>;
  /** When the model has given its final answer: a text that deserves one more turn. */
  reminder(): Promise<string | undefined>;
  endRun(): Promise<void>;
}

/** One conversation. Only `list`, `diff` and `undo` reject, with an error that has a `_tag`; after `close`, all do. */
export interface Belay extends Agent {
  /** The pipeline of a subagent, which has a context of its own. Without a name, that of the main agent. */
  subagent(name: string | undefined): Agent;
  list(runs: ReadonlyArray<string>, all?: boolean): Promise<ReadonlyArray<string>>;
  diff(runs: ReadonlyArray<string>, name: string): Promise<ReadonlyArray<string>>;
  /** Without `confirm` and without `request.yes`, it only previews. */
  undo(runs: ReadonlyArray<string>, request?: UndoRequest, confirm?: Confirm): Promise<UndoOutcome>;
  /** Waits for the calls under way, then stops the work in the background. It may be called twice. */
  close(): Promise<void>;
}
