// As much of Claude Code's interface for mods as we use. It publishes no package of types.
import type { KeptPast } from "../child/protocol.ts";

export interface Engine {
  readonly command: { register(command: { name: string; description: string }): Promise<unknown> };
  readonly env: { get(name: string): Promise<string | undefined>; set(name: string, value: string): Promise<unknown> };
  readonly process: {
    open(request: { argv: ReadonlyArray<string> }): Promise<{ readonly token: string }>;
    send(request: { token: string; text: string }): Promise<unknown>;
    read(request: {
      token: string;
    }): Promise<
      | { readonly stream: "stdout" | "stderr"; readonly text: string }
      | { readonly exit: { readonly code: number | null; readonly signal: string | null } }
    >;
    close(request: { token: string }): Promise<unknown>;
  };
  readonly session: {
    id(): Promise<string>;
    root(): Promise<string>;
    cwd(): Promise<string>;
    append(row: {
      message: { type: "user"; content: ReadonlyArray<{ type: "text"; text: string }> };
      agentId?: string;
    }): Promise<unknown>;
  };
  readonly store: {
    get(key: string): Promise<KeptPast | undefined>;
    set(key: string, value: KeptPast): Promise<unknown>;
    delete(key: string): Promise<unknown>;
    keys(): Promise<ReadonlyArray<string>>;
  };
  readonly ui: {
    log(text: string): void;
    status(text: string | undefined): void;
    ask(question: string, options: ReadonlyArray<string>): Promise<string>;
  };
}

/** The tool's own fields stand beside these. */
export interface CallEvent extends Readonly<Record<string, unknown>> {
  readonly tool: string;
  readonly tool_use_id: string;
  readonly agentId?: string;
}

export interface CallResult {
  readonly deny?: string;
  readonly text?: string;
  readonly isError?: boolean;
  /** The tool's own record. That of a read has a `file`. */
  readonly result?: { readonly file?: { readonly startLine?: number; readonly numLines?: number } };
  readonly context?: ReadonlyArray<string>;
}

interface Classic {
  readonly block?: string;
  readonly preventContinuation?: boolean;
  readonly stopReason?: string;
  readonly additionalContext?: ReadonlyArray<string>;
}

/** Each event's input and result. */
export interface Events {
  "session.start": [{ readonly isInteractive: boolean }, unknown];
  "turn.start": [{ readonly text: string; readonly agentId?: string }, unknown];
  "turn.complete": [{ readonly agentId?: string }, unknown];
  "tool.call": [CallEvent, CallResult];
  "tool.run": [CallEvent, CallResult];
  "prompt.mention": [
    { readonly path: string; readonly offset?: number; readonly limit?: number; readonly agentId?: string },
    { readonly type?: string | null; readonly context?: ReadonlyArray<string> },
  ];
  "command.run": [
    { readonly command: string; readonly args: string },
    { readonly text?: string; readonly context?: ReadonlyArray<string>; readonly isTextDisplayOnly?: boolean },
  ];
  "classic.UserPromptSubmit": [{ readonly prompt: string }, Classic];
  "classic.PostToolBatch": [{ readonly agent_id?: string }, Classic];
  "classic.PostCompact": [{ readonly agent_id?: string }, Classic];
  "classic.Stop": [{ readonly stop_hook_active: boolean }, Classic];
}

export interface Next<Name extends keyof Events> {
  (event: Events[Name][0]): Promise<Events[Name][1]>;
  readonly signal: { readonly aborted: boolean };
  /** In a handler of a hook's failure: the hook had already passed the event on. */
  readonly called?: boolean;
}

export type Hook<Name extends keyof Events> = (
  $: Engine,
  event: Events[Name][0],
  next: Next<Name>,
) => Events[Name][1] | Promise<Events[Name][1]>;

export type On = <Name extends keyof Events>(name: Name, hook: Hook<Name>) => { catch(handler: Hook<Name>): unknown };
