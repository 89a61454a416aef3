// The one place where a change meets the contracts: for a write, for an audit and for a range of commits.
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { dependsOnContent, isExcused, readonlyViolation } from "../../../domain/gates/readonly.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { parent } from "../../../domain/paths/paths.ts";
import type { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import type { Files } from "../../ports/files.ts";
import type { Git } from "../../ports/git.ts";
import type { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile, FileVersion } from "../../project/changed-file.ts";
import type { ProjectFiles } from "../../project/project-files.ts";
import type { Project } from "../../project/project.ts";
import type { Settings } from "../../project/settings.ts";
import type { Warnings } from "../../session/warnings.ts";
import type { Sources } from "../../source/sources.ts";
import { type AnyContract, anyContractLayer } from "../contracts/any-contract.ts";
import { type ContractView, type Modules, modulesLayer } from "../contracts/modules.ts";
import { type LastParsed, lastParsedLayer } from "./last-parsed.ts";
import { looseningAt } from "./loosening.ts";
import { sourceGatesFor } from "./source-gates.ts";

type Foundation = Environment | Files | Git | Hasher | Project | ProjectFiles | Settings | Sources;

/** What the judge remembers. Layers that are built together share it. */
export const judging: Layer.Layer<AnyContract | LastParsed | Modules, never, Foundation> = Layer.provideMerge(
  Layer.mergeAll(anyContractLayer, lastParsedLayer),
  modulesLayer,
);

/** The services that a judgement asks. */
export type Judging = Foundation | AnyContract | LastParsed | Modules | Warnings;

function keepsContent({ before, after }: ChangedFile): boolean {
  return before?.blobId !== undefined && before.blobId === after?.blobId && before.kind === after.kind;
}

const lockAt = Effect.fnUntraced(function* (view: ContractView, path: string, after: FileVersion | undefined) {
  const violation = readonlyViolation(yield* view.chainAt(parent(path)), path, view.gateSettings);
  if (violation === undefined) return undefined;
  const isNew = violation.rule === "new-descriptor";
  if (isNew && (yield* view.isHidden(path))) return undefined;
  const needsFrontmatter = isNew && (yield* view.needsFrontmatter(parent(path)));
  if (after === undefined) return isExcused(violation, undefined, needsFrontmatter) ? undefined : violation;
  if (after.kind === "link" || !dependsOnContent(violation, needsFrontmatter)) return violation;
  const content = yield* after.bytes;
  return content === undefined || isExcused(violation, content, needsFrontmatter) ? undefined : violation;
});

/** What it would break to give `path` this content, or to remove it. Content that is not known is let through. */
export const readonlyAt = Effect.fnUntraced(function* (
  view: ContractView,
  path: string,
  after: FileVersion | undefined,
): Effect.fn.Return<Violation | undefined, Fault, Modules | Project> {
  return (yield* lockAt(view, path, after)) ?? (yield* looseningAt(view, path, after));
});

/** What these changes add to the ways in which the contracts of the view are broken. */
export const judgeChanges = Effect.fnUntraced(function* (
  view: ContractView,
  all: ReadonlyArray<ChangedFile>,
): Effect.fn.Return<Array<Violation>, Fault, Judging> {
  const real = all.filter((change) => !keepsContent(change));
  const judgeSource = yield* sourceGatesFor(view, real);
  const found: Array<ReadonlyArray<Violation>> = [];
  for (const change of real) {
    if (found.length > 0) yield* Effect.yieldNow;
    const violation = yield* readonlyAt(view, change.path, change.after);
    // A change that no gate saw coming is a program's, and what a program generates is no breach.
    if (violation?.rule === "generated") continue;
    found.push(violation === undefined ? yield* judgeSource(change) : [violation]);
  }
  return found.flat();
});
