// `belay check`: the contracts against a whole tree, or against its changes since a commit.
import * as Effect from "effect/Effect";
import type { CheckResult } from "../../../domain/gates/check-output.ts";
import { limitsDependencies, limitsOutsiders } from "../../../domain/gates/contract.ts";
import { exportViolations, visibleLimit } from "../../../domain/gates/exports.ts";
import { importViolations, type PlacedImport } from "../../../domain/gates/imports.ts";
import { isGenerated } from "../../../domain/gates/readonly.ts";
import { type Finding, flawsOf, unlistedExports } from "../../../domain/gates/report.ts";
import { type MetGap, otherLanguageOf } from "../../../domain/gates/unchecked.ts";
import { isReadonly, type Violation } from "../../../domain/gates/violation.ts";
import { baseName, child, isWithin, parent } from "../../../domain/paths/paths.ts";
import { narrow, type Outline } from "../../../domain/source/outline.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git, GitError } from "../../ports/git.ts";
import { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { Project } from "../../project/project.ts";
import { identify, versionOnDisk } from "../../project/versions.ts";
import { Sources } from "../../source/sources.ts";
import { danglingNames } from "../contracts/dangling.ts";
import { scanDescriptors, uncoveredDescriptors, unmatchedPatterns } from "../contracts/lint.ts";
import { Modules, type View } from "../contracts/modules.ts";
import { judgeChanges, type Judging } from "../judge/judge.ts";
import { importViolationsIn, placeImports, readSource } from "../judge/source-files.ts";
import { gapsOf, limitsImports, uncheckedWarnings } from "./unchecked.ts";
import { listSources, parseEach, type Progress } from "./walk.ts";

/** Whether a rough outline breaks a contract. Only the imports that do so as they stand are worth narrowing. */
const isSuspect = Effect.fnUntraced(function* (
  view: View,
  path: string,
  outline: Outline,
  placed: ReadonlyArray<PlacedImport>,
) {
  const chain = yield* view.chainAt(parent(path));
  const breaks = (one: PlacedImport): boolean => importViolations(chain, path, one, view.gateSettings).length > 0;
  const doubtful = new Set(placed.filter(breaks).map(({ specifier }) => specifier));
  const imports = outline.imports.filter(({ specifier }) => doubtful.has(specifier)).map(narrow);
  return imports.length > 0 && (yield* placeImports(view, path, { ...outline, imports })).some(breaks);
});

export const check = Effect.fnUntraced(function* (progress?: Progress): Effect.fn.Return<CheckResult, Fault, Judging> {
  const modules = yield* Modules;
  const { show } = yield* Project;
  const sources = yield* Sources;
  const view = yield* modules.view();
  const listed = yield* listSources(view);
  yield* sources.sketchAhead(listed.paths);
  const scan = yield* scanDescriptors(view);
  const guarded = scan.modules.filter(limitsOutsiders);
  const checksImports = view.gateSettings.imports === "check";
  const wanted = yield* Effect.filter(listed.paths, (path) =>
    Effect.map(
      view.chainAt(parent(path)),
      (chain) =>
        visibleLimit(chain, path) !== undefined ||
        (checksImports && (chain.some(limitsDependencies) || guarded.some((one) => !isWithin(one.directory, path)))),
    ),
  );

  const violations: Array<Array<Violation>> = [];
  const unlisted: Array<Array<Violation>> = [];
  const gaps: Array<Array<MetGap>> = [];
  const exported = new Map<string, ReadonlyArray<string>>();
  const visit = Effect.fnUntraced(function* (path: string, outline: Outline) {
    if (checksImports) {
      const imports = yield* placeImports(view, path, outline);
      // A rough outline can clear a file, but only the exact one can convict it.
      if (outline.isRough !== true) violations.push(yield* importViolationsIn(view, path, imports));
      else if (yield* isSuspect(view, path, outline, imports)) {
        const exact = yield* placeImports(view, path, yield* sources.outline(path, (yield* readSource(path)) ?? ""));
        violations.push(yield* importViolationsIn(view, path, exact));
      }
      gaps.push(yield* gapsOf(path, outline, imports));
    }
    const chain = yield* view.chainAt(parent(path));
    if (!chain.some(limitsOutsiders)) return;
    const exports = yield* sources.exportsOf(path, outline);
    const names = exports.map(({ name }) => name);
    if (outline.complete) exported.set(path, names);
    const limit = visibleLimit(chain, path);
    if (limit !== undefined && !isGenerated(chain, path)) unlisted.push(exportViolations(limit, path, exports));
  });
  yield* sources.refresh;
  const unread = yield* parseEach(wanted, visit, progress, "sketch");

  const findings = [scan.findings, listed.findings, yield* uncoveredDescriptors(view)];
  findings.push(yield* danglingNames(scan.modules, { known: exported }));
  for (const module of scan.modules) findings.push(yield* unmatchedPatterns(module));
  findings.push(yield* uncheckedWarnings(view, scan.modules, gaps.flat(), listed.others));
  return {
    violations: violations.flatMap((found) => found.sort((a, b) => a.line - b.line)),
    findings: [...findings, unread, unlistedExports(unlisted.flat(), show)].flat(),
    files: listed.paths.length,
    contracts: scan.modules.length,
  };
});

const changesSince = Effect.fnUntraced(function* (revision: string) {
  const files = yield* Files;
  const git = yield* Git;
  const modules = yield* Modules;
  const project = yield* Project;
  const sources = yield* Sources;
  const { repository, root } = project;
  if (repository === undefined) return yield* new GitError({ message: `${root} is not in a git repository` });
  const [commit] = yield* git.commits(repository, [revision]);
  if (commit === undefined) {
    return yield* new GitError({ message: `"${revision}" names no commit; a shallow clone may lack it` });
  }
  const { sourceRoot } = (yield* modules.view()).gateSettings;
  const changed = yield* git.changedSince(repository, commit);
  const paths = changed.filter((path) => isWithin(root, path) || isWithin(sourceRoot, path)).sort();
  const old = yield* git.files(repository, commit, paths);
  const isRead = (path: string): boolean => sources.isSource(path) || modules.isDescriptorName(baseName(path));
  const contents = yield* git.contents(
    repository,
    paths.filter(isRead).flatMap((path) => old.get(path)?.id ?? []),
  );
  const changes: Array<ChangedFile> = [];
  for (const path of paths) {
    const held = old.get(path);
    const before = held && { kind: held.kind, blobId: held.id, bytes: Effect.succeed(contents.get(held.id)) };
    const after = yield* versionOnDisk(files, path);
    if (before !== undefined || after !== undefined) changes.push({ path, before, after });
  }
  return { changes, hadSrc: (yield* git.files(repository, commit, [child(root, "src")])).size > 0 };
});

export const checkSince = Effect.fnUntraced(function* (
  revision: string,
  allowContractChanges: boolean,
  progress?: Progress,
): Effect.fn.Return<CheckResult, Fault, Git | Hasher | Judging> {
  const hasher = yield* Hasher;
  const modules = yield* Modules;
  const sources = yield* Sources;
  const { changes, hadSrc } = yield* changesSince(revision);
  const view = yield* allowContractChanges ? modules.view() : modules.view(changes, hadSrc);
  const judged = changes.filter(({ path }) => !(allowContractChanges && modules.isDescriptorName(baseName(path))));
  const scan = yield* scanDescriptors(view);
  const written = judged.filter(({ path, after }) => after && !modules.isExempt(path)).map(({ path }) => path);
  const parsed = scan.modules.length === 0 ? [] : written.filter((path) => sources.isSource(path));
  const followsImports = view.gateSettings.imports === "check" && scan.modules.some(limitsImports);
  const gaps: Array<Array<MetGap>> = [];
  const visit = Effect.fnUntraced(function* (path: string, outline: Outline) {
    if (followsImports) gaps.push(yield* gapsOf(path, outline, yield* sources.importsOf(path, outline)));
  });
  yield* sources.refresh;
  const unread = yield* parseEach(parsed, visit, progress);
  const others = written.filter((path) => otherLanguageOf(path) !== undefined);
  const unchecked = yield* uncheckedWarnings(view, scan.modules, gaps.flat(), others);
  const byPath = new Map(judged.map((change) => [change.path, change]));
  // A file that one commit changed and the working tree has changed back is no change.
  const violations = yield* Effect.filter(yield* judgeChanges(view, judged), (violation) =>
    Effect.gen(function* () {
      const { before, after } = byPath.get(violation.path) ?? {};
      return !isReadonly(violation) || (yield* identify(hasher, before)) !== (yield* identify(hasher, after));
    }),
  );
  const findings = [...scan.findings, ...(yield* uncoveredDescriptors(view)), ...unchecked, ...unread];
  return { violations, findings, files: changes.length, contracts: scan.modules.length };
});

export const errorsAround = Effect.fnUntraced(function* (
  path: string,
): Effect.fn.Return<Array<Finding>, Fault, Files | Modules | Project> {
  const files = yield* Files;
  const modules = yield* Modules;
  const { show } = yield* Project;
  const chain = yield* (yield* modules.view()).chainAt(yield* files.realPath(path));
  return chain.flatMap((module) => flawsOf(module, show)).filter(({ isError }) => isError);
});
