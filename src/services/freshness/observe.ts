// What each kind of call teaches the model about files.
import * as Effect from "effect/Effect";
import type { Lines } from "../../domain/call/host-call.ts";
import { difference } from "../../domain/freshness/difference.ts";
import type { Knowledge } from "../../domain/freshness/knowledge.ts";
import {
  countLines,
  linesAsTold,
  linesShownByRead,
  onlyDescribes,
  showsWholeFile,
} from "../../domain/freshness/shown.ts";
import type { ShellScript } from "../../domain/shell/script.ts";
import { fromBytes, toBytes } from "../../domain/text/text.ts";
import type { Call, ToolResult } from "../../domain/call/tool-call.ts";
import { type FileError, type FileInfo, Files } from "../ports/files.ts";
import { peek } from "../project/peek.ts";
import { type Content, Contents } from "./contents.ts";

export interface Observation extends Knowledge {
  /** The model wrote it, so it need not wait for the result to know it. */
  readonly isOwn: boolean;
}

/** What was there as the call began. */
export interface Baseline {
  readonly info?: FileInfo | undefined;
  readonly content?: Content | undefined;
}

type Observations = Effect.Effect<ReadonlyArray<Observation>, FileError, Contents | Files>;

const MOST_FILES_OF_A_COMMAND = 64;

const whole = (path: string, id: string, bytes: Uint8Array, isOwn: boolean): Observation => ({
  path,
  id,
  seen: [[1, countLines(bytes)]],
  isOwn,
});

const contentAt = (path: string): Effect.Effect<Content | undefined, FileError, Contents> =>
  Contents.use((contents) => contents.now(path));

const read = (
  { input }: Call,
  path: string,
  { info }: Baseline,
  text: string,
  lines: Lines | undefined,
): Observations =>
  Effect.map(contentAt(path), (now) => {
    if (now === undefined) return [];
    if (now.bytes === undefined) return [{ path, id: now.id, seen: [], isOwn: false }];
    const undisturbed = info?.size === now.info.size && info.modifiedAt === now.info.modifiedAt;
    const shown = lines
      ? linesAsTold(now.bytes, lines, undisturbed)
      : linesShownByRead(now.bytes, {
          offset: input["offset"],
          limit: input["limit"],
          text,
          undisturbed,
        });
    return shown === undefined ? [] : [{ path, id: now.id, seen: [shown], isOwn: false }];
  });

const edit = (path: string, { content: before }: Baseline): Observations =>
  Effect.map(contentAt(path), (now) => {
    if (now === undefined) return [];
    if (now.bytes === undefined || before?.bytes === undefined) return [{ path, id: now.id, seen: [], isOwn: true }];
    const { splices, added } = difference(fromBytes(before.bytes), fromBytes(now.bytes));
    const seen = before.bytes.length === 0 ? added : [];
    return [{ path, id: now.id, seen, from: { id: before.id, splices }, isOwn: true }];
  });

const shell = Effect.fnUntraced(function* (script: ShellScript, output: string) {
  const files = yield* Files;
  const found: Array<Observation> = [];
  const written = new Map(script.hereDocuments.map(({ path, content }) => [path, content]));
  const isConcatenated = script.commands.every(({ program }) => program === "cat" || program === "cd");
  const printed = onlyDescribes(script.commands) ? "" : output;
  for (const named of [...new Set([...written.keys(), ...script.named])].slice(0, MOST_FILES_OF_A_COMMAND)) {
    const info = yield* peek(files, named);
    const longest = Math.max(output.length, written.get(named)?.length ?? 0);
    // A character takes up to three bytes, and a CR is dropped from the output.
    if (info?.kind !== "file" || info.size > 3 * longest + 8) continue;
    const path = yield* files.realPath(named);
    const now = yield* Effect.orElseSucceed(contentAt(path), () => undefined);
    if (now?.bytes === undefined) continue;
    const text = fromBytes(now.bytes);
    const isOwn = written.get(named) === text;
    if (isOwn || showsWholeFile(printed, text, isConcatenated)) found.push(whole(path, now.id, now.bytes, isOwn));
  }
  return found;
});

export function observe(call: Call, baseline: Baseline, { text, isError, lines }: ToolResult): Observations {
  const { action } = call;
  if (action._tag === "Shell") return shell(action.script, text);
  if (isError) return Effect.succeed([]);
  switch (action._tag) {
    case "Read":
      return read(call, action.path, baseline, text, lines ?? action.lines);
    case "Edit":
      return edit(action.path, baseline);
    case "Write": {
      const bytes = toBytes(action.content);
      return Contents.useSync((contents) => [whole(action.path, contents.remember(bytes), bytes, true)]);
    }
    case "Other":
      // A language server chooses its own fix, whereas the model spells out what any other such tool does.
      return action.target === undefined || call.tool === "lsp_fix"
        ? Effect.succeed([])
        : edit(action.target.path, baseline);
    default:
      return Effect.succeed([]);
  }
}
