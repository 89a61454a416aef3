// Saves what a command is about to destroy, and leaves to the user what cannot be saved.
import * as Effect from "effect/Effect";
import { child, parent, resolve, rootOf } from "../../../domain/paths/paths.ts";
import { below } from "../../../domain/paths/path-sets.ts";
import type { ShellScript } from "../../../domain/shell/script.ts";
import { blobsOf, type PathChange } from "../../../domain/checkpoints/entry.ts";
import type { PathMove } from "../../../domain/checkpoints/record/moves.ts";
import { neverRescued } from "../../../domain/checkpoints/not-ours.ts";
import { MOST_RESCUED_FILES, type Risk, riskQuestion, riskRefusal } from "../../../domain/checkpoints/record/rescue.ts";
import { MB } from "../../../domain/limits.ts";
import { Environment } from "../../ports/environment.ts";
import { Files } from "../../ports/files.ts";
import { ObjectStore } from "../../ports/object-store.ts";
import { Journals } from "../store/journals.ts";
import { realOrSame } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import { Questions } from "../../session/questions.ts";
import { Settings } from "../../project/settings.ts";
import { Observer } from "./observer.ts";
import type { Clues } from "./shell-evidence.ts";
import { Store, type StoreNeeds } from "../store/store.ts";

export type RescueNeeds = Environment | Files | Journals | Observer | Project | Questions | Settings | StoreNeeds;

type RescueResult = { readonly refusal: string } | { readonly clues: Clues; readonly saved: ReadonlyArray<PathChange> };

const sparedDirectories = Effect.gen(function* () {
  const { agentDirectory, variables } = yield* Environment;
  const files = yield* Files;
  const { root } = yield* Project;
  const temporary = ["/tmp", "/var/tmp", ...["TMPDIR", "TEMP", "TMP"].flatMap((name) => variables[name] || [])];
  const real = yield* Effect.forEach(temporary, (path) => realOrSame(files, resolve(rootOf(root), path)));
  return [...neverRescued(root, real), parent((yield* Store).directory), child(agentDirectory, "sessions")];
});

/** What rescue needs to know of the run. */
export interface RescuedRun {
  readonly startedAt: number;
  /** The commands that were refused for a target that nothing shows. Sent again, one is put to the user. */
  readonly refusedOnce: Set<string>;
}

export const rescue = Effect.fnUntraced(function* (
  { command, script }: { readonly command: string; readonly script: ShellScript },
  clues: Clues,
  run: RescuedRun,
): Effect.fn.Return<RescueResult, never, RescueNeeds> {
  const [observer, questions, settings, store] = [yield* Observer, yield* Questions, yield* Settings, yield* Store];
  const [files, journals, { show, commands }] = [yield* Files, yield* Journals, yield* Project];
  // The contract audit needs the record even while checkpoints are off, but nothing will be undone then.
  if (clues.endangered.length + script.unknownRemovals.length === 0 || !settings.isOn("checkpoints"))
    return { clues, saved: [] };

  const spared = yield* sparedDirectories;
  const isMissed = (path: string | undefined): Effect.Effect<boolean> =>
    path === undefined ? Effect.succeed(true) : Effect.map(realOrSame(files, path), (real) => !below(spared)(real));
  const missed = yield* Effect.filter(script.unknownRemovals, ({ within }) => isMissed(within));
  const words = missed.map(({ text }) => text);
  const risks: Array<Risk> = words.length === 0 ? [] : [{ _tag: "UnknownTarget", words }];
  if (risks.length > 0 && !run.refusedOnce.has(command)) {
    run.refusedOnce.add(command);
    return { refusal: riskRefusal(risks, "namePlainly", show) };
  }

  const maxBytes = settings.config.checkpoints.rescueMB * MB;
  const request = { endangered: clues.endangered, spared, maxBytes, maxFiles: MOST_RESCUED_FILES };
  const save = Effect.suspend(() => observer.rescue({ ...request, runAgeMs: journals.now() - run.startedAt }));
  let rescued = yield* save;
  const isSpared = below(rescued.spared);
  const shredded = clues.shredded.filter((path) => !isSpared(path));
  if (shredded.length > 0) risks.push({ _tag: "Shredded", paths: shredded });
  if (rescued.unsaved.length > 0)
    risks.push({ _tag: "Unsaved", paths: rescued.unsaved, fault: rescued.fault, budgetBytes: maxBytes });
  if (risks.length > 0) {
    if (!questions.canAsk) return { refusal: riskRefusal(risks, "nobodyToAsk", show) };
    if (!(yield* questions.confirm(riskQuestion(command, risks, show, commands))))
      return { refusal: riskRefusal(risks, "declined", show) };
    // What changed while the user thought it over is not the command's.
    yield* observer.look;
    rescued = yield* save;
  }

  const ids = blobsOf(rescued.saved.map(({ before }) => before));
  if (ids.length > 0) yield* Effect.catch((yield* ObjectStore).flush(store.directory, ids), store.complain);
  const moves = clues.evidence.moves.map((move): PathMove =>
    isSpared(move.from) ? { ...move, source: "spared" } : move,
  );
  return { clues: { ...clues, evidence: { ...clues.evidence, moves } }, saved: rescued.saved };
});
