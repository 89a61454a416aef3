// The latest refusals and notices, for `/guard log`. They are kept in memory only, since they may quote a command.
import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Call } from "../../domain/call/tool-call.ts";
import { type LogEntry, logEntry } from "../../domain/commands/guard-log.ts";
import { Project } from "../project/project.ts";

const MOST_ENTRIES = 30;

export class GuardLog extends Context.Service<
  GuardLog,
  {
    /** `text` is what the model was told. */
    note(part: LogEntry["part"], kind: LogEntry["kind"], call: Call, text: string): Effect.Effect<void>;
    /** Oldest first. */
    readonly entries: Effect.Effect<ReadonlyArray<LogEntry>>;
  }
>()("pi-belay/GuardLog") {}

const make = Project.useSync(({ show }) => {
  let entries: ReadonlyArray<LogEntry> = [];
  return GuardLog.of({
    note: (part, kind, call, text) =>
      Effect.map(Clock.currentTimeMillis, (at) => {
        entries = [...entries.slice(1 - MOST_ENTRIES), logEntry({ at, part, kind }, call, text, show)];
      }),
    entries: Effect.sync(() => entries),
  });
});

export const guardLogLayer = Layer.effect(GuardLog, make);
