// Takes copies out of the store: those that the user names, and those that their `exclude` has come to cover.
import * as Effect from "effect/Effect";
import { excludingFiles } from "../../../domain/checkpoints/exclusions.ts";
import { EXCLUDED_FILE } from "../../../domain/checkpoints/store/format.ts";
import { copiesInJournals, type Copy, type Forgetting, sortOut } from "../../../domain/checkpoints/store/forgotten.ts";
import { below } from "../../../domain/paths/path-sets.ts";
import { child } from "../../../domain/paths/paths.ts";
import { counted, formatSize, oneLine, someOf, toBytes } from "../../../domain/text/text.ts";
import type { Environment } from "../../ports/environment.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { StoreError } from "../../ports/object-store.ts";
import { Project } from "../../project/project.ts";
import { Observer } from "../record/observer.ts";
import { pathsMeantBy } from "../review/typed-paths.ts";
import { type Confirm, type UndoResult, stop } from "../undo/outcome.ts";
import { Exclusions } from "./exclusions.ts";
import { wholeHistory, Journals } from "./journals.ts";
import { Store, stored, type StoreNeeds } from "./store.ts";
import { directoriesOfStore, removeStore } from "./unused-stores.ts";
import { entriesOf } from "../../../domain/checkpoints/store/retention.ts";
import { recordsOf } from "../../../domain/checkpoints/store/journal.ts";
import { textOrNone } from "../../project/peek.ts";

const MOST_NAMED = 10;
const NO_STORE = stop("nothing", "Nothing to forget: this project has no store.");

export type ForgetNeeds = Environment | Exclusions | Files | Journals | Observer | Project | StoreNeeds;

export interface ForgetRequest {
  /** As they were typed. With none, the whole store goes. */
  readonly paths: ReadonlyArray<string>;
  readonly yes?: boolean | undefined;
}

const find = Effect.fnUntraced(function* (isUnwanted: (copy: Copy) => boolean) {
  const { attach, scanner } = yield* Observer;
  yield* attach;
  const all = yield* (yield* Journals).readAll;
  const trees = recordsOf(all, "snapshot").map(({ tree }) => tree);
  const found = sortOut([...copiesInJournals(all), ...(yield* scanner("copiesIn", trees))], isUnwanted);
  return { ...found, ids: yield* stillStored(found.ids) };
});

const stillStored = (ids: ReadonlyArray<string>): Effect.Effect<Array<string>, never, StoreNeeds> =>
  Effect.filter(ids, (id) => Effect.map(stored(id), (bytes) => bytes !== undefined));

const remove = Effect.fnUntraced(function* ({ ids }: Forgetting) {
  if (ids.length === 0) return;
  // The record comes first, so that no listed checkpoint lacks its objects.
  yield* (yield* Journals).noteForgotten(ids);
  yield* (yield* Observer).scanner("remove", ids);
  if ((yield* stillStored(ids)).length === 0) return;
  const { directory } = yield* Store;
  yield* new StoreError({ message: `some copies could not be removed from ${oneLine(directory)}` });
});

/** Sweeps out what the user's `exclude` covers and did not cover at the last sweep, as far as it was saved before `since`. */
export const forgetNewlyExcluded = Effect.fnUntraced(function* (
  since: number,
): Effect.fn.Return<void, Fault, ForgetNeeds> {
  const [files, { ofUser }] = [yield* Files, yield* Exclusions];
  const file = child((yield* Store).directory, EXCLUDED_FILE);
  const text = ofUser.patterns.join("\n");
  const earlier = yield* textOrNone(files, file);
  if (earlier === text) return;
  // A store of an older format does not say what was excluded, so nothing in it is known to be newly so.
  if (earlier !== undefined) {
    const isExcluded = excludingFiles(ofUser.directory, [ofUser]);
    const wasExcluded = excludingFiles(ofUser.directory, [{ ...ofUser, patterns: earlier.split("\n") }]);
    yield* remove(yield* find(({ path, at = 0 }) => at < since && isExcluded(path) && !wasExcluded(path)));
  }
  yield* files.write(file, toBytes(text), { mode: 0o600 });
});

interface ForgetPlan {
  readonly title: string;
  readonly preview: ReadonlyArray<string>;
  readonly act: Effect.Effect<void, Fault, ForgetNeeds>;
  readonly report: ReadonlyArray<string>;
}

const wholeStore = Effect.fnUntraced(function* (): Effect.fn.Return<ForgetPlan | UndoResult, Fault, ForgetNeeds> {
  const store = yield* Store;
  const directories = yield* directoriesOfStore(store.directory);
  if (directories.length === 0) return NO_STORE;
  const what = `${oneLine(store.directory)} (${formatSize(yield* store.size)})`;
  return {
    title: "Remove this project's whole store?",
    preview: [what, "No checkpoint of this project can be undone afterwards. Your files stay as they are."],
    act: Effect.forEach(directories, (directory) => removeStore(store.directory, directory), { discard: true }),
    report: [`Removed ${what}.`],
  };
});

const somePaths = Effect.fnUntraced(function* (
  typed: ReadonlyArray<string>,
): Effect.fn.Return<ForgetPlan | UndoResult, Fault, ForgetNeeds> {
  const [store, { show }] = [yield* Store, yield* Project];
  if ((yield* store.openExisting) === undefined) return NO_STORE;
  const history = yield* wholeHistory;
  const isNamed = below(yield* pathsMeantBy(typed, history));
  const found = yield* find(({ path }) => isNamed(path));
  const named = (paths: ReadonlyArray<string>): string => someOf(paths.map(show), MOST_NAMED);
  const what = `${counted(found.ids.length, "copy", "copies")} of ${named(found.paths)}`;
  const twins = `The same content is stored as ${named(found.twins)}, and stays unless you name that too.`;
  const remarks = found.twins.length === 0 ? [] : [twins];
  const hasPacks = entriesOf(history).some(({ git }) => git?.some(({ pack }) => pack));
  const unsearched = [
    ...(hasPacks ? ["the commits and stashes that we keep for --git"] : []),
    ...((yield* directoriesOfStore(store.directory)).length > 1 ? ["a damaged store that was set aside"] : []),
  ].map((where) => `Not searched: ${where}. Forget with no path to remove everything.`);
  const none = `Nothing to forget: the store has no copy of ${oneLine(typed.join(", "))}.`;
  if (found.ids.length === 0) return stop("nothing", ...(remarks.length > 0 ? remarks : [none]), ...unsearched);
  const again =
    "A file that is still in the project is copied again at the next prompt, unless checkpoints.exclude lists it.";
  return {
    title: "Remove these copies from the store?",
    preview: [what, ...remarks, "No undo can bring them back afterwards. Your files stay as they are."],
    act: remove(found),
    report: [`Removed ${what}.`, ...remarks, ...unsearched, again],
  };
});

/** Without `ask` and without `yes`, it only previews. */
export const forget = Effect.fnUntraced(function* (
  { paths, yes = false }: ForgetRequest,
  ask: Confirm | undefined,
): Effect.fn.Return<UndoResult, Fault, ForgetNeeds> {
  const deed = yield* paths.length === 0 ? wholeStore() : somePaths(paths);
  if ("status" in deed) return deed;
  if (!yes && ask === undefined)
    return stop("previewed", deed.title, ...deed.preview, "Nothing was removed. Add --yes to go ahead.");
  if (!yes && ask !== undefined && !(yield* ask(deed.title, deed.preview)))
    return stop("declined", "Nothing was removed.");
  yield* deed.act;
  return stop("done", ...deed.report);
});
