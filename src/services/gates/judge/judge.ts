// The one place where a change meets the contracts: for a write, for an audit and for a range of commits.
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { dependsOnContent, isExcused, readonlyViolation } from "../../../domain/gates/readonly.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { parent } from "../../../domain/paths/paths.ts";
import type { ChangedFile, FileVersion } from "../../project/changed-file.ts";
import type { Fault } from "../../ports/fault.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import type { DescriptorsNeeds } from "../contracts/descriptors.ts";
import { makeModules, type Modules, type View } from "../contracts/modules.ts";
import { makeAnyContract, type AnyContract } from "../contracts/any-contract.ts";
import { makeSourceGates, type SourceGates, type SourceGatesNeeds } from "./source-gates.ts";

export interface Judge {
  readonly modules: Modules;
  readonly anyContract: AnyContract;
  readonly sourceGates: SourceGates;
  /** What it would break to give `path` this content, or to remove it. Content that is not known is let through. */
  readonlyAt(view: View, path: string, after: FileVersion | undefined): Effect.Effect<Violation | undefined, Fault>;
  /** What these changes add to the ways in which the contracts of the view are broken. */
  changes(view: View, changes: ReadonlyArray<ChangedFile>): Effect.Effect<Array<Violation>, Fault>;
}

export type JudgeNeeds = DescriptorsNeeds | SourceGatesNeeds;

function keepsContent({ before, after }: ChangedFile): boolean {
  return before?.blobId !== undefined && before.blobId === after?.blobId && before.kind === after.kind;
}

export const makeJudge: Effect.Effect<Judge, never, JudgeNeeds | Scope.Scope> = Effect.gen(function* () {
  const projectFiles = yield* ProjectFiles;
  const modules = yield* makeModules;
  const anyContract = yield* makeAnyContract(modules);
  const sourceGates = yield* makeSourceGates(modules, anyContract);

  const readonlyAt = Effect.fnUntraced(function* (view: View, path: string, after: FileVersion | undefined) {
    const { gateSettings } = view;
    const violation = readonlyViolation(yield* view.chainAt(parent(path)), path, gateSettings);
    if (violation === undefined) return undefined;
    if (violation.rule === "new-descriptor" && (yield* projectFiles.isIgnoredDirectory(parent(path)))) return undefined;
    if (after === undefined) return isExcused(violation, undefined, gateSettings) ? undefined : violation;
    if (after.kind === "link" || !dependsOnContent(violation, gateSettings)) return violation;
    const content = yield* after.bytes;
    return content === undefined || isExcused(violation, content, gateSettings) ? undefined : violation;
  });

  const changes = Effect.fnUntraced(function* (view: View, all: ReadonlyArray<ChangedFile>) {
    const real = all.filter((change) => !keepsContent(change));
    const judgeSource = sourceGates.forChanges(view, real);
    const found: Array<ReadonlyArray<Violation>> = [];
    for (const change of real) {
      if (found.length > 0) yield* Effect.yieldNow;
      const violation = yield* readonlyAt(view, change.path, change.after);
      found.push(violation === undefined ? yield* judgeSource(change) : [violation]);
    }
    return found.flat();
  });

  return { modules, anyContract, sourceGates, readonlyAt, changes };
});
