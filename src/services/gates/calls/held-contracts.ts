import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Option from "effect/Option";
import type { Action } from "../../../domain/call/tool-call.ts";
import { identityOf } from "../../../domain/gates/consent.ts";
import type { Module } from "../../../domain/gates/contract.ts";
import { gitCalls } from "../../../domain/gates/git-origin.ts";
import { changesOurSettings } from "../../../domain/gates/readonly.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { ancestors, child, parent } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import type { ChangedFile } from "../../project/changed-file.ts";
import { Project } from "../../project/project.ts";
import { type Assumed, isIgnoreFile, Modules, type ContractView } from "../contracts/modules.ts";

/** What a command has done to contracts that its recorded changes do not show. */
export interface ChangedContracts {
  /** Descriptors and settings files. */
  readonly changed: ReadonlyArray<string>;
  /** Descriptors that are as they were, but no longer count because git ignores them. */
  readonly ignored: ReadonlyArray<string>;
}

/**
 * When a command changes or ends a contract, the old one holds beside the new one until the next prompt. This compares the
 * contracts themselves, so it does not matter how the command did it, or whether a checkpoint recorded it.
 */
export class HeldContracts extends Context.Service<
  HeldContracts,
  {
    /** Just before a command or another extension's tool runs. */
    watch(action: Action): Effect.Effect<void, Fault>;
    /** The contracts as they were before that call, which made these changes. */
    before(action: Action, changes: ReadonlyArray<ChangedFile>): Assumed;
    /** After that call: holds what it has changed, but for the modules whose change the user has allowed. */
    hold(
      action: Action,
      changes: ReadonlyArray<ChangedFile>,
      allowed: ReadonlyArray<Violation>,
    ): Effect.Effect<ChangedContracts, Fault>;
    /** The view of these contracts, and a second one if any are held. Without `assumed`, it is of the disk. */
    views(assumed?: Assumed): Effect.Effect<ReadonlyArray<ContractView>, Fault>;
    /** The user has sent the next prompt. */
    release(): void;
  }
>()("pi-belay/HeldContracts") {}

/** What any of the views has against a change, each violation once. */
export const judgeInEach = Effect.fnUntraced(function* <R>(
  views: ReadonlyArray<ContractView>,
  judge: (view: ContractView) => Effect.Effect<ReadonlyArray<Violation>, Fault, R>,
): Effect.fn.Return<Array<Violation>, Fault, R> {
  const [first = [], ...others] = yield* Effect.forEach(views, judge);
  const known = new Set(first.map(identityOf));
  return [...first, ...others.flat().filter((violation) => !known.has(identityOf(violation)))];
});

/** The contracts and settings that are in force, and the stamps of the files that decide them. */
interface Standing {
  readonly stamps: string;
  readonly modules: ReadonlyMap<string, Module | undefined>;
  readonly settings: ReadonlyMap<string, Uint8Array | undefined>;
}

const NO_CHANGE: ChangedContracts = { changed: [], ignored: [] };

const saysSame = (a: Module | undefined, b: Module | undefined): boolean =>
  a?.file === b?.file && a?.frontmatter === b?.frontmatter;

const make = Effect.gen(function* () {
  const files = yield* Files;
  const modules = yield* Modules;
  const { root, repository = root } = yield* Project;
  const watched = new WeakMap<Action, Standing>();
  /** By directory: the module as it was, and as the latest command left it. */
  const held = new Map<string, { readonly old: Module | undefined; readonly left: Module | undefined }>();
  let latest: Standing | undefined;

  const stampsNow = Effect.suspend(() => {
    const known = [...modules.seen().values()];
    const above = new Set(known.flatMap(({ directory }) => ancestors(parent(directory), repository)));
    const rules = [child(repository, ".git/info/exclude"), ...[...above].map((one) => child(one, ".gitignore"))];
    const paths = [...modules.settingsFiles, ...known.map(({ file }) => file), ...(known.length > 0 ? rules : [])];
    return Effect.map(files.stamps(paths), (stamps) => stamps.join("\0"));
  });

  /** A descriptor that cannot be opened is left out. The gates refuse all writes under it anyway. */
  const modulesAt = Effect.fnUntraced(function* (view: ContractView, directories: Iterable<string>) {
    const found = new Map<string, Module | undefined>();
    for (const directory of directories) {
      const module = yield* Effect.option(view.moduleAt(directory));
      if (Option.isSome(module)) found.set(directory, module.value);
    }
    return found;
  });

  const settingsIn = (view: ContractView): Effect.Effect<Standing["settings"]> =>
    Effect.map(
      Effect.forEach(modules.settingsFiles, (path) => Effect.orElseSucceed(view.bytesAt(path), () => undefined)),
      (contents) => new Map(modules.settingsFiles.map((path, at) => [path, contents[at]])),
    );

  /** A descriptor that has changed again, and not in a command, was edited by the user. Their edit applies at once. */
  const releaseEdited = Effect.fnUntraced(function* (view: ContractView) {
    for (const [directory, module] of yield* modulesAt(view, held.keys()))
      if (!saysSame(held.get(directory)?.left, module)) held.delete(directory);
  });

  const watch = Effect.fnUntraced(function* (action: Action) {
    const stamps = yield* stampsNow;
    if (latest?.stamps !== stamps) {
      const view = yield* modules.view();
      yield* releaseEdited(view);
      latest = { stamps, modules: yield* modulesAt(view, modules.seen().keys()), settings: yield* settingsIn(view) };
    }
    watched.set(action, latest);
  });

  const before = (action: Action, undone: ReadonlyArray<ChangedFile>): Assumed => ({
    undone,
    modules: watched.get(action)?.modules,
  });

  const hold: HeldContracts["Service"]["hold"] = Effect.fnUntraced(function* (action, changes, allowed) {
    const standing = watched.get(action);
    if (standing === undefined) return NO_CHANGE;
    // `git rm --cached` can end a contract in an ignored directory, and leaves all stamps as they were.
    const runsGit = action._tag === "Shell" && gitCalls(action.script).some((call) => call.action === "rm");
    const isRecorded = changes.some(({ path }) => modules.setsContracts(path) || isIgnoreFile(path));
    if (!runsGit && !isRecorded && standing.stamps === (yield* stampsNow)) return NO_CHANGE;
    latest = undefined;
    const [earlier, now] = [yield* modules.view(before(action, changes)), yield* modules.view()];
    if (now.gateSettings.descriptorReadonly === "off") return NO_CHANGE;
    const directories = [...modules.seen().keys(), ...earlier.undone.map(parent)];
    const [olds, news] = [yield* modulesAt(earlier, directories), yield* modulesAt(now, directories)];
    const isAllowed = (file: string): boolean =>
      allowed.some(({ rule, path, module }) => path === file || (rule === "ignored" && module.file === file));
    const recorded = new Set(changes.map(({ path }) => path));
    const settings = [...(yield* settingsIn(now))].filter(([path, bytes]) =>
      changesOurSettings(standing.settings.get(path), bytes),
    );
    const changed = settings.map(([path]) => path).filter((path) => !isAllowed(path) && !recorded.has(path));
    const ignored: Array<string> = [];
    for (const [directory, old] of olds) {
      const left = news.get(directory);
      const { file = "", realFile = file } = old ?? left ?? {};
      if (saysSame(old, left) || isAllowed(file) || isAllowed(realFile)) continue;
      held.set(directory, { old: old && { ...old, isHeld: true }, ...held.get(directory), left });
      const isHidden = left === undefined && (yield* now.bytesAt(file)) !== undefined && (yield* now.isHidden(file));
      if (isHidden) ignored.push(file);
      else if (!recorded.has(file) && !recorded.has(realFile)) changed.push(file);
    }
    return { changed, ignored };
  });

  const views = Effect.fnUntraced(function* (assumed?: Assumed) {
    const view = yield* modules.view(assumed);
    if (assumed === undefined) yield* releaseEdited(view);
    if (held.size === 0) return [view];
    const olds = [...held].map(([directory, { old }]) => [directory, old] as const);
    return [view, yield* modules.view({ ...assumed, modules: new Map([...(assumed?.modules ?? []), ...olds]) })];
  });

  return HeldContracts.of({ watch, before, hold, views, release: () => held.clear() });
});

export const heldContractsLayer = Layer.effect(HeldContracts, make);
