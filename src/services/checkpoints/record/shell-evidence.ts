// What a command's text says, with its paths followed through links as the disk has them before it runs.
import * as Effect from "effect/Effect";
import type { Call } from "../../../domain/call/tool-call.ts";
import {
  type Evidence,
  installsPackages,
  isRun,
  NO_EVIDENCE,
  pathsInScript,
  programsOf,
  runsInBackground,
} from "../../../domain/checkpoints/record/evidence.ts";
import { type PathMove, restingPlaceOf } from "../../../domain/checkpoints/record/moves.ts";
import { commandCaption, type Endangered, type Threat } from "../../../domain/checkpoints/record/rescue.ts";
import { ancestors, baseName, child, isWithin, parent } from "../../../domain/paths/paths.ts";
import type { ShellScript, ShellWrite } from "../../../domain/shell/script.ts";
import { Files } from "../../ports/files.ts";
import { realOrSame, textOrNone } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import type { Git } from "../../ports/git.ts";
import { discardedElsewhere } from "../git/repositories.ts";

const MOST_NAMED = 50;
const CAPTION_LENGTH = 60;
const SCRIPT_BYTES = 64 * 1024;

export interface Clues {
  /** The start of the command, or the name of the tool. */
  readonly caption: string;
  readonly evidence: Evidence;
  readonly endangered: ReadonlyArray<Endangered>;
  readonly shredded: ReadonlyArray<string>;
  /** The first few paths that it names. */
  readonly named: ReadonlyArray<string>;
  /** It may read more than those. */
  readonly readsMore: boolean;
  /** The clues of the job that it leaves running in the background, if it leaves one. */
  readonly job?: Clues | undefined;
}

const kindOf = (path: string): Effect.Effect<string | undefined, never, Files> =>
  Files.use((files) => Effect.match(files.lstat(path), { onSuccess: (info) => info?.kind, onFailure: () => "other" }));
const through = (path: string): Effect.Effect<string, never, Files> => Files.use((files) => realOrSame(files, path));
/** A link itself, and not what it leads to. */
const at = Effect.fnUntraced(function* (path: string) {
  return (yield* kindOf(path)) === "link" ? child(yield* through(parent(path)), baseName(path)) : yield* through(path);
});

/** Where each of a script's writes lands, as the disk is now. */
export function landings({ writes }: ShellScript): Effect.Effect<Array<string>, never, Files> {
  return Effect.forEach(writes, ({ path, kind }) => (kind === "content" ? through(path) : at(path)));
}

function threatOf({ by, keepsContent, onlyMetadata }: ShellWrite): Threat {
  if (by === "shred") return "named";
  if (onlyMetadata) return "touched";
  return keepsContent ? "appended" : "destroyed";
}

/** The paths that a script names, if the run wrote that script and this command runs it. */
const namedInScripts = Effect.fnUntraced(function* (
  script: ShellScript,
  directory: string,
  isOwn: (path: string) => boolean,
) {
  const files = yield* Files;
  const texts = script.hereDocuments.flatMap(({ path, content }) => (isRun(script, path) ? content : []));
  for (const path of script.named.filter((one) => isOwn(one) && isRun(script, one)))
    texts.push((yield* textOrNone(files, path, SCRIPT_BYTES)) ?? "");
  const directories = yield* Effect.forEach(texts.length === 0 ? [] : [directory, ...script.entered], through);
  return texts.flatMap((text) => directories.flatMap((from) => pathsInScript(text, from)));
});

const cluesOfScript = Effect.fnUntraced(function* (
  { command, directory, script }: Extract<Call["action"], { _tag: "Shell" }>,
  isOwn: (path: string) => boolean,
): Effect.fn.Return<Clues, never, Files | Git | Project> {
  const { root } = yield* Project;
  const writes = yield* landings(script);
  const written = script.writes.map((write, index) => ({ ...write, path: writes[index] ?? write.path }));
  const sweeps = yield* Effect.forEach(script.sweeps, ({ path, isWhole }) =>
    Effect.map(through(path), (real): Endangered => ({ path: real, threat: isWhole ? "swept" : "sifted" })),
  );
  const handed = yield* Effect.forEach(script.handed, through);
  const moves = yield* Effect.forEach(
    script.moves,
    Effect.fnUntraced(function* ({ from, to }): Effect.fn.Return<PathMove, never, Files> {
      const source = (yield* kindOf(from)) === undefined ? "missing" : "present";
      return { from: yield* at(from), to: to === undefined ? undefined : yield* at(to), source };
    }),
  );
  const made: Array<string> = [];
  for (const lowest of new Set([...writes.map(parent), ...(yield* Effect.forEach(script.made, through))])) {
    for (const above of ancestors(lowest)) {
      if ((yield* kindOf(above)) !== undefined) break;
      made.push(above);
    }
  }
  const sources = script.named.filter((path) => !isWithin("/dev", path));
  const named = yield* Effect.forEach([...new Set([...sources, ...script.handed])].slice(0, MOST_NAMED), through);
  const inScripts = script.confined ? [] : yield* namedInScripts(script, directory, isOwn);
  const aimed = script.aimed.map((path) => handed[script.handed.indexOf(path)] ?? path);
  const doomed = [...written.filter(({ kind }) => kind === "removal"), ...sweeps].map(({ path }) => path);
  const clues: Clues = {
    caption: commandCaption(command, CAPTION_LENGTH),
    evidence: {
      writes,
      made,
      aimed: [...aimed, ...inScripts],
      handed,
      swept: sweeps.flatMap(({ path, threat }) => (threat === "swept" ? path : [])),
      moves,
      isOpaque: script.opaque,
      isConfined: script.confined,
      installs: installsPackages(script),
      programs: programsOf(script),
    },
    endangered: [
      ...written.map((write): Endangered => ({
        path: write.path,
        threat: threatOf(write),
        movedTo: restingPlaceOf(write.path, moves, doomed),
      })),
      ...(yield* discardedElsewhere(script.git)).map((path): Endangered => ({ path, threat: "destroyed" })),
      ...sweeps,
      ...handed.map((path): Endangered => ({ path, threat: "named" })),
      ...made.map((path): Endangered => ({ path, threat: "made" })),
    ],
    shredded: written.flatMap(({ path, by }) => (by === "shred" ? path : [])),
    named,
    // What comes from outside the project may be anything that an earlier command has put there.
    readsMore: script.opaque || named.length === MOST_NAMED || named.some((path) => !isWithin(root, path)),
  };
  if (script.jobWrites === undefined) return clues;
  const ofJob = new Set(script.jobWrites);
  const jobWrites = script.writes.flatMap(({ path }, index) => (ofJob.has(path) ? (writes[index] ?? path) : []));
  const evidence = { ...clues.evidence, writes: jobWrites, aimed: inScripts, handed: [] };
  return { ...clues, job: { ...clues, evidence } };
});

/** A tool that is no shell shows nothing of what it will change. */
function cluesOfTool(tool: string): Clues {
  const evidence = { ...NO_EVIDENCE, programs: [tool] };
  return { caption: tool, evidence, endangered: [], shredded: [], named: [], readsMore: true };
}

/** `isOwn` tells the files that the run has written. */
export const cluesOf = Effect.fnUntraced(function* (
  call: Call,
  isOwn: (path: string) => boolean,
): Effect.fn.Return<Clues, never, Files | Git | Project> {
  const { tool, action } = call;
  const clues = action._tag === "Shell" ? yield* cluesOfScript(action, isOwn) : cluesOfTool(tool);
  return runsInBackground(call) ? { ...clues, job: clues } : clues;
});
