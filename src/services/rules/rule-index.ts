import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Result from "effect/Result";
import * as Semaphore from "effect/Semaphore";
import { LIMITS } from "../../domain/limits.ts";
import { Lru } from "../../domain/lru.ts";
import { ancestors, isWithin, relative } from "../../domain/paths/paths.ts";
import type { Problem } from "../../domain/text/problem.ts";
import { isInDependency } from "../../domain/rules/dependencies.ts";
import { baseOf, type RuleFolder, projectFolders, shareOut, userFolders } from "../../domain/rules/folders.ts";
import { notOfHost, type LoadedRule, type RuleSet, settle } from "../../domain/rules/rule.ts";
import { oneLine } from "../../domain/text/text.ts";
import { Environment } from "../ports/environment.ts";
import { Files } from "../ports/files.ts";
import type { Hasher } from "../ports/hasher.ts";
import { peekLink } from "../project/peek.ts";
import { Host } from "../session/host.ts";
import { ownTurn, pause } from "../session/pauses.ts";
import { Project } from "../project/project.ts";
import { Settings } from "../project/settings.ts";
import { listFolder } from "./list-folder.ts";
import { type RuleLoad, loadRule } from "./load-rule.ts";
import { areUnchanged, type FenceNeeds, fenceOfInstructions, type ImportLimits } from "./passages.ts";
import { providerOf } from "../ports/provider.ts";

/** The rules that are known, kept in step with the disk. */
export class RuleIndex extends Context.Service<
  RuleIndex,
  {
    /** The repository, or without one the launch directory. */
    readonly top: string;
    /** Like `Project.show`, but relative also for what lies above the project's root in its repository. */
    show(path: string): string;
    /** Looks at every folder and file again, and reads those that changed. */
    readonly rescan: Effect.Effect<RuleSet>;
    /** Reads all files again. */
    readonly reload: Effect.Effect<RuleSet>;
    /** The rules, with those of the given directories and the ones above them. It scans only if it must. */
    covering(directories: Iterable<string>): Effect.Effect<RuleSet>;
    /** Whether these rules are still as they were read. If not, the next `covering` scans. */
    verify(rules: ReadonlyArray<LoadedRule>): Effect.Effect<boolean>;
    /** Makes the next `covering` scan if one of these changed paths lies in a rule folder. */
    noteChanges(paths: ReadonlyArray<string>): void;
  }
>()("pi-belay/RuleIndex") {}

const DIRECTORIES_REMEMBERED = 10_000;

const make = Effect.gen(function* () {
  const environment = yield* Environment;
  const files = yield* Files;
  const { ruleFolders = [] } = yield* Host;
  const project = yield* Project;
  const provided = yield* providerOf<FenceNeeds | Hasher>();
  const { unscopedClaudeRules } = (yield* Settings).config.rules;
  const lock = yield* Semaphore.make(1);
  const { launchDirectory } = environment;
  const top = project.repository ?? launchDirectory;
  const ofUser = userFolders(environment);

  const nestedBases = new Set<string>();
  const searched = new Lru<string, true>(DIRECTORIES_REMEMBERED);
  let loaded = new Map<string, RuleLoad>();
  let settled = settle([]);
  let current: RuleSet | undefined;

  const show = (path: string): string => {
    const shared = ancestors(project.root, top).findIndex((directory) => isWithin(directory, path));
    const inside = relative(ancestors(project.root, top)[shared] ?? project.root, path);
    return shared > 0 ? oneLine(`${"../".repeat(shared)}${inside}`) : project.show(path);
  };

  /** Launched in the home directory, `.claude/rules` is still the user's folder, whose links may lead anywhere. */
  const folders = (): ReadonlyArray<RuleFolder> => [
    ...ancestors(launchDirectory, top)
      .flatMap((base) => projectFolders(base, "project"))
      .filter(({ path }) => !ofUser.some((folder) => folder.path === path)),
    ...ofUser,
    ...[...nestedBases].toSorted().flatMap((base) => projectFolders(base, "nested")),
  ];

  const scan = Effect.gen(function* () {
    searched.clear();
    const fence = yield* provided(fenceOfInstructions);
    const reachOf = ({ origin, base }: RuleFolder): ImportLimits =>
      origin === "user" ? { fence: undefined } : { fence, base };
    const listings = yield* Effect.forEach(folders(), (folder) => listFolder(files, folder, reachOf(folder)));
    // A visit must not take rules out of the system prompt, so nested folders share only what is left.
    const counts = (nested: boolean): Array<number> =>
      listings.filter(({ folder }) => (folder.origin === "nested") === nested).map(({ found }) => found.length);
    const first = shareOut(counts(false), LIMITS.rules);
    const leftForNested = first.reduce((left, share) => left - share, LIMITS.rules);
    const shares = [...first, ...shareOut(counts(true), leftForNested)];
    const next = new Map<string, RuleLoad>();
    const rules: Array<LoadedRule> = [];
    const problems: Array<Problem> = [];
    let fresh = 0;
    for (const [index, { folder, found, skipped }] of listings.entries()) {
      const share = shares[index] ?? 0;
      for (const { path, reason } of skipped) problems.push({ file: show(path), message: `not loaded: ${reason}` });
      if (found.length > share) {
        const message = `there are more than ${LIMITS.rules} rules; only the first ${share} in this folder are loaded`;
        problems.push({ file: show(folder.path), message });
      }
      for (const { name, path } of found.slice(0, share)) {
        let entry = loaded.get(path);
        if (entry === undefined || !(yield* areUnchanged(files, [entry.stamps]))) {
          // The first to be read warms the YAML parser up.
          yield* fresh++ === 0 ? ownTurn : pause;
          const source = { name, path, file: show(path), folder, reach: reachOf(folder), unscopedClaudeRules };
          entry = yield* provided(loadRule(source));
        }
        next.set(path, entry);
        if (Result.isFailure(entry.rule)) problems.push(entry.rule.failure);
        else if (entry.rule.success !== undefined) rules.push(entry.rule.success);
      }
    }
    if (fresh > 0 || next.size !== loaded.size) settled = settle(notOfHost(rules, ruleFolders));
    loaded = next;
    current = { ...settled, problems: [...problems, ...settled.problems] };
    return current;
  });

  const hasFolders = Effect.fnUntraced(function* (directory: string) {
    for (const { path } of projectFolders(directory, "nested")) {
      if ((yield* peekLink(files, path)) !== undefined) return true;
    }
    return false;
  });

  const search = Effect.fnUntraced(function* (start: string) {
    for (const directory of ancestors(start, top)) {
      if (isWithin(directory, launchDirectory)) return;
      if (nestedBases.has(directory) || searched.get(directory) === true) continue;
      if (!isInDependency(directory, launchDirectory) && (yield* hasFolders(directory))) {
        nestedBases.add(directory);
        current = undefined;
      } else searched.set(directory, true);
    }
  });

  return RuleIndex.of({
    top,
    show,
    rescan: lock.withPermit(scan),
    reload: lock.withPermit(
      Effect.suspend(() => {
        loaded = new Map();
        settled = settle([]);
        return scan;
      }),
    ),
    covering: Effect.fnUntraced(function* (directories: Iterable<string>) {
      for (const directory of directories) yield* search(directory);
      return current ?? (yield* scan);
    }, Semaphore.withPermit(lock)),
    verify: Effect.fnUntraced(function* (rules) {
      const stamps = rules.flatMap(({ path }) => loaded.get(path)?.stamps ?? []);
      if (!(yield* areUnchanged(files, stamps))) current = undefined;
      return current !== undefined;
    }),
    noteChanges: (paths) => {
      if (!paths.some((path) => baseOf(path) !== undefined || ofUser.some((own) => isWithin(own.path, path)))) return;
      current = undefined;
      searched.clear();
    },
  });
});

export const ruleIndexLayer = Layer.effect(RuleIndex, make);
