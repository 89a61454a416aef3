// `belay check --base`: what the gates would say of all changes since a commit.
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { CheckResult } from "../../../domain/gates/check-output.ts";
import { type MetGap, otherLanguageOf } from "../../../domain/gates/unchecked.ts";
import { isReadonly, type Violation } from "../../../domain/gates/violation.ts";
import { baseName, isWithin } from "../../../domain/paths/paths.ts";
import type { Outline } from "../../../domain/source/outline.ts";
import { decodeSaved } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { Git, GitError } from "../../ports/git.ts";
import { Hasher } from "../../ports/hasher.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { realOrSame } from "../../project/peek.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { identify, versionOnDisk } from "../../project/versions.ts";
import { Sources } from "../../source/sources.ts";
import { scanDescriptors, uncoveredDescriptors } from "../contracts/lint.ts";
import { isIgnoreFile, Modules, type ContractView } from "../contracts/modules.ts";
import { judgeChanges, type Judging, judging } from "../judge/judge.ts";
import { placeImports } from "../judge/source-files.ts";
import { gapsOf, limitsImports, uncheckedWarnings } from "./unchecked.ts";
import { parseEach, type OnProgress } from "./walk.ts";

/** These paths as the commit has them, and as they are on the disk. */
const changesAt = Effect.fnUntraced(function* (repository: string, commit: string, paths: ReadonlyArray<string>) {
  const files = yield* Files;
  const git = yield* Git;
  const modules = yield* Modules;
  const sources = yield* Sources;
  const old = yield* git.files(repository, commit, paths);
  // One process fetches all that is sure to be read.
  const isRead = (path: string): boolean => sources.isSource(path) || modules.isDescriptorName(baseName(path));
  const ids = paths.filter(isRead).flatMap((path) => old.get(path)?.id ?? []);
  const contents = yield* git.contents(repository, ids);
  const bytesOf = (id: string): Effect.Effect<Uint8Array | undefined, Fault> =>
    Effect.map(contents.has(id) ? Effect.succeed(contents) : git.contents(repository, [id]), (all) => all.get(id));
  const changes: Array<ChangedFile> = [];
  for (const path of paths) {
    const held = old.get(path);
    const before = held && { kind: held.kind, blobId: held.id, bytes: yield* Effect.cached(bytesOf(held.id)) };
    const after = yield* versionOnDisk(files, path);
    if (before !== undefined || after !== undefined) changes.push({ path, before, after });
  }
  return changes;
});

/** git does not list a new file that the same change ignores. */
const newlyIgnored = Effect.fnUntraced(function* (changes: ReadonlyArray<ChangedFile>) {
  if (!changes.some(({ path }) => isIgnoreFile(path))) return [];
  const { root } = yield* Project;
  const earlier = yield* (yield* Modules).view({ undone: changes });
  const known = new Set([...(yield* (yield* ProjectFiles).walk(root)).paths, ...changes.map(({ path }) => path)]);
  return (yield* earlier.unignored.walk(root)).paths.filter((path) => !known.has(path));
});

const judgeAll = Effect.fnUntraced(function* (
  view: ContractView,
  all: ReadonlyArray<ChangedFile>,
  allowContractChanges: boolean,
  progress?: OnProgress,
) {
  const hasher = yield* Hasher;
  const modules = yield* Modules;
  const { root } = yield* Project;
  const sources = yield* Sources;
  const scan = yield* scanDescriptors(view);
  const covered = all.filter(({ path }) => isWithin(root, path) || isWithin(view.sourceRoot, path));
  const changes = covered.filter(({ path }) => !(allowContractChanges && modules.setsContracts(path)));
  const written = changes.filter(({ path, after }) => after && !modules.isExempt(path)).map(({ path }) => path);
  const parsed = scan.modules.length === 0 ? [] : written.filter((path) => sources.isSource(path));
  const followsImports = view.gateSettings.imports === "check" && scan.modules.some(limitsImports);
  const gaps: Array<Array<MetGap>> = [];
  const visit = Effect.fnUntraced(function* (path: string, outline: Outline) {
    if (followsImports) gaps.push(yield* gapsOf(view, path, outline, yield* placeImports(view, path, outline)));
  });
  yield* sources.refresh;
  const unread = yield* parseEach(parsed, visit, progress);
  const others = written.filter((path) => otherLanguageOf(path) !== undefined);
  const unchecked = yield* uncheckedWarnings(view, scan.modules, gaps.flat(), others);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  // A file that one commit changed and the working tree has changed back is no change.
  const isReal = Effect.fnUntraced(function* (violation: Violation) {
    const { before, after } = byPath.get(violation.path) ?? {};
    return !isReadonly(violation) || (yield* identify(hasher, before)) !== (yield* identify(hasher, after));
  });
  const violations = yield* Effect.filter(yield* judgeChanges(view, changes), isReal);
  const findings = [...scan.findings, ...(yield* uncoveredDescriptors(view)), ...unchecked, ...unread];
  return { violations, findings, files: covered.length, contracts: scan.modules.length };
});

/** The settings, with the project's file as it was before the changes. */
const settingsBefore = Effect.fnUntraced(function* (changes: ReadonlyArray<ChangedFile>) {
  const settings = yield* Settings;
  const named = (yield* Project).settingsFile;
  const paths = [named, yield* realOrSame(yield* Files, named)];
  if (!changes.some(({ path }) => paths.includes(path))) return settings;
  const bytes = yield* (yield* (yield* Modules).view({ undone: changes })).bytesAt(named);
  return { ...settings, config: yield* settings.configWith(bytes === undefined ? "" : decodeSaved(bytes)) };
});

export const checkSince = Effect.fnUntraced(function* (
  revision: string,
  allowContractChanges: boolean,
  progress?: OnProgress,
): Effect.fn.Return<CheckResult, Fault, Judging> {
  const git = yield* Git;
  const modules = yield* Modules;
  const { repository, root } = yield* Project;
  if (repository === undefined) return yield* new GitError({ message: `${root} is not in a git repository` });
  const [commit] = yield* git.commits(repository, [revision]);
  if (commit === undefined) {
    return yield* new GitError({ message: `"${revision}" names no commit; a shallow clone may lack it` });
  }
  const listed = yield* changesAt(repository, commit, (yield* git.changedSince(repository, commit)).toSorted());
  if (allowContractChanges) return yield* judgeAll(yield* modules.view(), listed, true, progress);
  const hidden = yield* changesAt(repository, commit, yield* newlyIgnored(listed));
  const changes = [...listed, ...hidden.filter(({ before }) => before === undefined)];
  const earlier = Modules.use((then) => then.view({ undone: changes, areCommitted: true }));
  return yield* Effect.flatMap(earlier, (view) => judgeAll(view, changes, false, progress)).pipe(
    Effect.provide(Layer.fresh(judging)),
    Effect.provideService(Settings, yield* settingsBefore(changes)),
  );
});
