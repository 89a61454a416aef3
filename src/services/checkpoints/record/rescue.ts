// Saves what a command is about to destroy, and leaves to the user what cannot be saved.
import * as Effect from "effect/Effect";
import { child, parent, resolve, rootOf } from "../../../domain/paths/paths.ts";
import { below } from "../../../domain/checkpoints/record/attribute.ts";
import type { Change } from "../../../domain/checkpoints/entry.ts";
import type { Move } from "../../../domain/checkpoints/record/moves.ts";
import { neverRescued } from "../../../domain/checkpoints/not-ours.ts";
import {
  MOST_RESCUED_FILES,
  rescueQuestion,
  rescueRefusal,
  rescueWarning,
} from "../../../domain/checkpoints/record/rescue.ts";
import { MB } from "../../../domain/limits.ts";
import { Environment } from "../../ports/environment.ts";
import { Files } from "../../ports/files.ts";
import { User } from "../../ports/user.ts";
import { realOrSame } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import { Questions } from "../../session/questions.ts";
import { Settings } from "../../project/settings.ts";
import { Observer } from "./observer.ts";
import type { Clues } from "./shell-evidence.ts";
import { Store } from "../store/store.ts";

export type RescueNeeds = Environment | Files | Observer | Project | Questions | Settings | Store | User;

type Outcome = { readonly refusal: string } | { readonly clues: Clues; readonly saved: ReadonlyArray<Change> };

const sparedDirectories = Effect.gen(function* () {
  const { agentDirectory, variables } = yield* Environment;
  const files = yield* Files;
  const { root } = yield* Project;
  const temporary = ["/tmp", "/var/tmp", ...["TMPDIR", "TEMP", "TMP"].flatMap((name) => variables[name] || [])];
  const real = yield* Effect.forEach(temporary, (path) => realOrSame(files, resolve(rootOf(root), path)));
  return [...neverRescued(root, real), parent((yield* Store).directory), child(agentDirectory, "sessions")];
});

export const rescue = Effect.fnUntraced(function* (
  command: string,
  clues: Clues,
): Effect.fn.Return<Outcome, never, RescueNeeds> {
  const observer = yield* Observer;
  const { show } = yield* Project;
  const questions = yield* Questions;
  const settings = yield* Settings;
  // The contract audit needs the record even while checkpoints are off, but nothing will be undone then.
  if (clues.endangered.length === 0 || !settings.isOn("snapshots")) return { clues, saved: [] };
  const maxBytes = settings.config.snapshots.rescueMB * MB;
  const request = {
    endangered: clues.endangered,
    spared: yield* sparedDirectories,
    maxBytes,
    maxFiles: MOST_RESCUED_FILES,
  };
  let rescued = yield* observer.rescue(request);
  const unsaved = { paths: rescued.unsaved, fault: rescued.fault, budgetBytes: maxBytes };
  if (unsaved.paths.length > 0 && !questions.canAsk) yield* (yield* User).warn(rescueWarning(unsaved, show));
  else if (unsaved.paths.length > 0) {
    if (!(yield* questions.confirm(rescueQuestion(command, unsaved, show))))
      return { refusal: rescueRefusal(unsaved, show) };
    // What changed while the user thought it over is not the command's.
    yield* observer.look;
    rescued = yield* observer.rescue(request);
  }
  const isSpared = below(rescued.spared);
  const moves = clues.evidence.moves.map((move): Move => (isSpared(move.from) ? { ...move, source: "spared" } : move));
  return { clues: { ...clues, evidence: { ...clues.evidence, moves } }, saved: rescued.saved };
});
