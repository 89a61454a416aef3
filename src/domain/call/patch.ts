// A patch in the terms of the parts that know one file at a time.
import type { Action, FileStep, Target } from "./tool-call.ts";

/** One file of a call: what must be known before it, and what the model knows after it. */
export interface FileAction {
  readonly checked: Action;
  readonly learned: Action | undefined;
}

/** Where a file is after these steps; `undefined` once it is removed. */
function destinationOf(file: Target, steps: ReadonlyArray<FileStep>): Target | undefined {
  let place = file;
  for (const step of steps) {
    if (step._tag === "Remove" && step.path === place.path) return undefined;
    if (step._tag === "Move" && step.path === place.path) place = step.to;
  }
  return { path: place.path, named: place.named };
}

/** As in the shell, a file may be removed or moved unread. What a move would overwrite must be known whole. */
export function fileActions(action: Action): ReadonlyArray<FileAction> {
  if (action._tag !== "Patch") return [{ checked: action, learned: action }];
  const vacated = new Set<string>();
  const ofSteps = action.steps.flatMap((step, index): Array<FileAction> => {
    if (step._tag === "Write" || step._tag === "Edit") {
      const place = destinationOf(step, action.steps.slice(index + 1));
      return [{ checked: step, learned: place && { ...step, ...place } }];
    }
    vacated.add(step.path);
    if (step._tag === "Remove" || vacated.has(step.to.path)) return [];
    return [{ checked: { _tag: "Write", content: "", ...step.to }, learned: undefined }];
  });
  // Moves and removals are learned from the patch as a whole.
  return vacated.size === 0 ? ofSteps : [{ checked: action, learned: action }, ...ofSteps];
}

/** Each file that a patch writes or removes, and which of the two it is in the end. */
export function patchedFiles(steps: ReadonlyArray<FileStep>): Array<Target & { readonly isRemoved: boolean }> {
  const files = new Map<string, Target & { readonly isRemoved: boolean }>();
  const note = ({ path, named }: Target, isRemoved: boolean): unknown => files.set(named, { path, named, isRemoved });
  for (const step of steps) {
    note(step, step._tag === "Remove" || step._tag === "Move");
    if (step._tag === "Move") note(step.to, false);
  }
  return [...files.values()];
}
