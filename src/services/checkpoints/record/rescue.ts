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
import type { Rescued } from "../../ports/tree-scanner.ts";
import { User } from "../../ports/user.ts";
import { realOrSame } from "../../project/peek.ts";
import { Project } from "../../project/project.ts";
import { Questions } from "../../session/questions.ts";
import { Settings } from "../../project/settings.ts";
import { type Observer } from "./observer.ts";
import type { Clues } from "./shell-evidence.ts";
import type { Store } from "../store/store.ts";

export type Rescue = (
  command: string,
  clues: Clues,
) => Effect.Effect<{ readonly refusal: string } | { readonly clues: Clues; readonly saved: ReadonlyArray<Change> }>;

export const makeRescue = Effect.fnUntraced(function* (
  store: Store,
  observer: Observer,
): Effect.fn.Return<Rescue, never, Environment | Files | Project | Questions | Settings | User> {
  const { agentDirectory, variables } = yield* Environment;
  const files = yield* Files;
  const project = yield* Project;
  const questions = yield* Questions;
  const settings = yield* Settings;
  const user = yield* User;
  const maxBytes = settings.config.snapshots.rescueMB * MB;
  const { show } = project;
  const temporary = ["/tmp", "/var/tmp", ...["TMPDIR", "TEMP", "TMP"].flatMap((name) => variables[name] || [])];
  const sparedDirectories = yield* Effect.cached(
    Effect.forEach(temporary, (written) => {
      const path = resolve(rootOf(project.root), written);
      return realOrSame(files, path);
    }).pipe(
      Effect.map((real) => [
        ...neverRescued(project.root, real),
        parent(store.directory),
        child(agentDirectory, "sessions"),
      ]),
    ),
  );

  return Effect.fnUntraced(function* (command, clues) {
    // The contract audit needs the record even while checkpoints are off, but nothing will be undone then.
    if (clues.endangered.length === 0 || !settings.isOn("snapshots")) return { clues, saved: [] };
    const request = {
      endangered: clues.endangered,
      spared: yield* sparedDirectories,
      maxBytes,
      maxFiles: MOST_RESCUED_FILES,
    };
    let rescued: Rescued = yield* observer.rescue(request);
    const unsaved = { paths: rescued.unsaved, fault: rescued.fault, budgetBytes: maxBytes };
    if (unsaved.paths.length > 0 && !questions.canAsk) yield* user.warn(rescueWarning(unsaved, show));
    else if (unsaved.paths.length > 0) {
      if (!(yield* questions.confirm(rescueQuestion(command, unsaved, show))))
        return { refusal: rescueRefusal(unsaved, show) };
      // What changed while the user thought it over is not the command's.
      yield* observer.look;
      rescued = yield* observer.rescue(request);
    }
    const isSpared = below(rescued.spared);
    const moves = clues.evidence.moves.map((move): Move =>
      isSpared(move.from) ? { ...move, source: "spared" } : move,
    );
    return { clues: { ...clues, evidence: { ...clues.evidence, moves } }, saved: rescued.saved };
  });
});
