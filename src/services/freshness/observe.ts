// What each kind of call teaches the model about files.
import * as Effect from "effect/Effect";
import type { Action, ContentChange, NumberedCall, ToolResult } from "../../domain/call/tool-call.ts";
import type { Lines } from "../../domain/call/host-call.ts";
import { possiblePaths } from "../../domain/call/shape.ts";
import { resolveToolPath } from "../../domain/call/tool-path.ts";
import { difference } from "../../domain/freshness/difference.ts";
import { GONE, type Knowledge } from "../../domain/freshness/knowledge.ts";
import { directoriesOf, pathsInCommand } from "../../domain/freshness/output-names.ts";
import {
  attachedPaths,
  countLines,
  isAttached,
  linesAsTold,
  linesShownByRead,
  onlyDescribes,
} from "../../domain/freshness/shown.ts";
import { parent, resolve } from "../../domain/paths/paths.ts";
import { fromBytes, toBytes } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import { type FileError, type FileInfo, Files } from "../ports/files.ts";
import { peek, realOrSame } from "../project/peek.ts";
import { Project } from "../project/project.ts";
import type { Settings } from "../project/settings.ts";
import { type FileContent, Contents } from "./contents.ts";
import { Ledger, type Observation } from "./ledger.ts";
import { ownChanges, type Watched } from "./own-changes.ts";
import { shownBy } from "./printed.ts";

/** What was there as the call began. */
export interface FileAtCallStart {
  readonly info?: FileInfo | undefined;
  readonly content?: FileContent | undefined;
  /** Only some lines of `content` were open to an edit. */
  readonly isLimited?: boolean | undefined;
  /** What the model knows of the file through another with the same bytes. */
  readonly ofTwin?: ReadonlyArray<Knowledge> | undefined;
  readonly watched?: Watched | undefined;
}

export type ObserveNeeds = Contents | Environment | Files | Ledger | Project | Settings;
type Observations = Effect.Effect<ReadonlyArray<Observation>, FileError, ObserveNeeds>;

function whole(path: string, id: string, bytes: Uint8Array, isOwn: boolean): Observation {
  return { path, id, seen: [[1, countLines(bytes)]], isOwn };
}

const contentAt = (path: string): Effect.Effect<FileContent | undefined, FileError, Contents> =>
  Contents.use((contents) => contents.now(path));

/** The whole file at `named`, if its text is one that the model has. */
const wholeIf = Effect.fnUntraced(function* (named: string, isHad: (text: string) => boolean, isOwn: boolean) {
  const path = yield* realOrSame(yield* Files, named);
  const now = yield* Effect.orElseSucceed(contentAt(path), () => undefined);
  return now?.bytes !== undefined && isHad(fromBytes(now.bytes)) ? [whole(path, now.id, now.bytes, isOwn)] : [];
});

export const attachedTo = Effect.fnUntraced(function* (
  prompt: string,
): Effect.fn.Return<ReadonlyArray<Observation>, never, ObserveNeeds> {
  const { launchDirectory } = yield* Environment;
  const found = yield* Effect.forEach(attachedPaths(prompt), (path) =>
    wholeIf(resolve(launchDirectory, path), (text) => isAttached(prompt, path, text), false),
  );
  return found.flat();
});

const read = (
  { input }: NumberedCall,
  path: string,
  { info }: FileAtCallStart,
  text: string,
  lines: Lines | undefined,
): Observations =>
  Effect.map(contentAt(path), (now) => {
    if (now === undefined) return [];
    if (now.bytes === undefined) return [{ path, id: now.id, seen: [], isOwn: false }];
    const undisturbed = info?.size === now.info.size && info.modifiedAt === now.info.modifiedAt;
    const seen = lines
      ? linesAsTold(now.bytes, lines, undisturbed)
      : linesShownByRead(now.bytes, { offset: input["offset"], limit: input["limit"], text, undisturbed });
    return seen === undefined ? [] : [{ path, id: now.id, seen, isOwn: false }];
  });

/** A read that finds a known file missing has told the model so. */
const failedRead: (call: NumberedCall, path: string) => Observations = Effect.fnUntraced(function* (call, path) {
  const isKnown = (yield* Ledger).coming(path, call).length > 0;
  return isKnown && (yield* peek(yield* Files, path)) === undefined ? [{ path, id: GONE, seen: [], isOwn: false }] : [];
});

/** A write that left this file as it was went to another spelling of the path, or to another machine. */
const write: (path: string, content: string, baseline: FileAtCallStart) => Observations = Effect.fnUntraced(function* (
  path,
  content,
  { content: before },
) {
  const contents = yield* Contents;
  const bytes = toBytes(content);
  const id = contents.remember(bytes);
  const info = yield* peek(yield* Files, path);
  const isUntouched = info?.size === before?.info.size && info?.modifiedAt === before?.info.modifiedAt;
  const isMissed = isUntouched && (yield* contents.now(path))?.id !== id;
  return isMissed ? [] : [whole(path, id, bytes, true)];
});

const edit: (path: string, baseline: FileAtCallStart) => Observations = Effect.fnUntraced(function* (
  path,
  { content: before, isLimited },
) {
  const now = yield* contentAt(path);
  if (now === undefined) return [];
  const { id } = now;
  if (now.bytes === undefined || before?.bytes === undefined) return [{ path, id, seen: [], isOwn: true }];
  const { splices, added } = difference(fromBytes(before.bytes), fromBytes(now.bytes));
  const seen = before.bytes.length === 0 ? added : [];
  return [{ path, id, seen, ...(isLimited ? { open: added } : {}), from: { id: before.id, splices }, isOwn: true }];
});

const shell: (action: Extract<Action, { _tag: "Shell" }>, output: string) => Observations = Effect.fnUntraced(
  function* ({ script, command, directory }, output) {
    const { repository } = yield* Project;
    const written = yield* Effect.forEach(script.hereDocuments, ({ path, content }) =>
      wholeIf(path, (text) => text === content, true),
    );
    // A here-document that is appended, or that the shell expands, still holds lines of the model's own.
    const partlyWritten = script.writes.flatMap(({ path, kind }) =>
      kind === "content" && !script.hereDocuments.some((document) => document.path === path) ? [path] : [],
    );
    const typed = command.includes("<<")
      ? yield* shownBy({ output: command, named: partlyWritten, directories: [] })
      : [];
    // The names in a diff start from the top of the repository.
    const top = repository !== undefined && output.includes("\n+++ ") ? [repository] : [];
    const shown = yield* shownBy({
      output: script.complete && onlyDescribes(script.commands) ? "" : output,
      named: pathsInCommand(script, directory),
      directories: [...new Set([...directoriesOf(script, directory), ...top])],
      isConcatenated: script.commands.every(({ program }) => program === "cat" || program === "cd"),
    });
    return [...written.flat(), ...typed.map((lines) => ({ ...lines, isOwn: true })), ...shown];
  },
);

/** A search names what it finds from the place that it searched. */
const search: (path: string, output: string) => Observations = Effect.fnUntraced(function* (path, output) {
  const isFile = (yield* peek(yield* Files, path))?.kind === "file";
  return yield* shownBy({ output, named: isFile ? [path] : [], directories: [isFile ? parent(path) : path] });
});

/** Another extension's tool may show any file that its input or its output names. */
const other: (call: NumberedCall, output: string) => Observations = Effect.fnUntraced(function* ({ input }, output) {
  const environment = yield* Environment;
  const named = possiblePaths(input).map((path) => resolveToolPath(path, environment));
  return yield* shownBy({ output, named, directories: [environment.launchDirectory] });
});

/** What the result of any call but an edit shows of files. */
function taughtBy(call: NumberedCall, baseline: FileAtCallStart, { text, isError, lines }: ToolResult): Observations {
  const { action } = call;
  if (action._tag === "Shell") return shell(action, text);
  if (isError) return action._tag === "Read" ? failedRead(call, action.path) : Effect.succeed([]);
  if (action._tag === "Read") return read(call, action.path, baseline, text, lines ?? action.lines);
  if (action._tag === "Write") return write(action.path, action.content, baseline);
  if (action._tag === "Search") return search(action.named, text);
  return action._tag === "Other" ? other(call, text) : Effect.succeed([]);
}

/** The file in which the model has spelled out a change. With `lsp_fix` a language server chooses it instead. */
export function editedPath({ action, tool }: NumberedCall): string | undefined {
  if (action._tag === "Edit") return action.path;
  return action._tag === "Other" && tool !== "lsp_fix" ? action.target?.path : undefined;
}

export const observe = Effect.fnUntraced(function* (
  call: NumberedCall,
  baseline: FileAtCallStart,
  result: ToolResult,
  recorded: ReadonlyArray<ContentChange>,
): Effect.fn.Return<ReadonlyArray<Observation>, FileError, ObserveNeeds> {
  const edited = editedPath(call);
  if (edited !== undefined) return result.isError ? [] : yield* edit(edited, baseline);
  const taught = yield* taughtBy(call, baseline, result);
  const changes = baseline.watched === undefined ? [] : yield* ownChanges(call, baseline.watched, recorded);
  const isWritten = (path: string): boolean =>
    taught.some((known) => known.path === path && known.isOwn && known.open === undefined);
  return [...changes.filter(({ path }) => !isWritten(path)), ...taught];
});
