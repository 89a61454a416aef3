import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ancestors, isWithin, parent } from "../../domain/paths/paths.ts";
import { catalog, catalogLine, contextText, dueBlocks } from "../../domain/rules/model-text.ts";
import { Composer } from "../../domain/rules/passage.ts";
import type { ContextRecord } from "../../domain/rules/report.ts";
import type { LoadedRule } from "../../domain/rules/rule.ts";
import { Environment } from "../ports/environment.ts";
import { Hasher } from "../ports/hasher.ts";
import { Settings } from "../project/settings.ts";
import { ContextFiles } from "./context-files.ts";
import { type Delivery, Due } from "./due.ts";
import { HostFiles } from "./host-files.ts";
import { RuleIndex } from "./rule-index.ts";
import { type ContextFile, keyOfText } from "./passages.ts";

export interface ContextDelivery extends Delivery {
  readonly files: ReadonlyArray<string>;
}

/** What is due because the agent has been in a directory. */
export class Visits extends Context.Service<
  Visits,
  {
    note(directories: ReadonlyArray<string>): void;
    readonly take: Effect.Effect<ContextDelivery | undefined>;
    /** The context files that hold in a directory, deepest first. */
    filesFor(directory: string): Effect.Effect<ReadonlyArray<ContextFile>>;
    /** Takes the files of an earlier context message into the records, as after a restart. */
    recall(paths: ReadonlyArray<string>): Effect.Effect<void>;
    /** The directory of the latest visit. */
    tracked(): string;
    records(): ReadonlyArray<ContextRecord>;
  }
>()("pi-belay/Visits") {}

type Met = Pick<ContextFile, "keys" | "size" | "reasons"> & { readonly isSkipped: boolean };

const MOST_RECORDS = 1000;

const make = Effect.gen(function* () {
  const contextFiles = yield* ContextFiles;
  const dueTexts = yield* Due;
  const hasher = yield* Hasher;
  const hostFiles = yield* HostFiles;
  const ruleIndex = yield* RuleIndex;
  const { launchDirectory } = yield* Environment;
  const { navigation } = (yield* Settings).config.rules;
  const pending = new Set<string>();
  const met = new Map<string, Met>();
  let tracked = launchDirectory;

  const filesIn = (directory: string): Effect.Effect<ReadonlyArray<ContextFile>> =>
    navigation ? contextFiles.inDirectory(directory) : Effect.succeed([]);

  const importedByHost = (): ReadonlyArray<readonly [string, Met]> =>
    (navigation ? hostFiles.imports() : []).map((file) => [file.path, { ...file, isSkipped: file.keys.length === 0 }]);

  const twinOf = (path: string, keys: ReadonlyArray<string>): string | undefined => {
    if (keys.length === 0) return undefined;
    if (keys.every((key) => hostFiles.hasText(key))) return "pi has loaded the same text";
    const [other] =
      [...met].find(([at, file]) => at !== path && !file.isSkipped && keys.every((key) => file.keys.includes(key))) ??
      [];
    return other === undefined ? undefined : `its text came with ${ruleIndex.show(other)}`;
  };

  /** A file that has the text of one met before is skipped under its own name. */
  const record = ({ path, keys, size, reasons }: ContextFile, isSent: boolean): void => {
    if (!isSent && met.get(path)?.keys.join() === keys.join() && keys.length > 0) return;
    const twin = isSent ? undefined : twinOf(path, keys);
    const isSkipped = twin !== undefined || keys.length === 0;
    const why = twin ?? (reasons.length === 0 ? "it is empty" : undefined);
    met.set(path, { keys, size, isSkipped, reasons: isSkipped && why !== undefined ? [why, ...reasons] : reasons });
    const [oldest] = met.keys();
    if (met.size > MOST_RECORDS && oldest !== undefined) met.delete(oldest);
  };

  const compose = (
    places: ReadonlyArray<readonly [ReadonlyArray<ContextFile>, ReadonlyArray<LoadedRule>]>,
  ): ContextDelivery | undefined => {
    const composer = new Composer(dueTexts.isDue);
    const sent: Array<string> = [];
    const blocks: Array<string> = [];
    for (const [files, rules] of places) {
      for (const file of files) {
        const [block] = dueBlocks("context", [file], composer, launchDirectory);
        record(file, block !== undefined);
        if (block === undefined) continue;
        blocks.push(block);
        sent.push(file.path);
      }
      const lines: Array<string> = [];
      for (const rule of rules) {
        const line = catalogLine(rule, launchDirectory);
        const due =
          rule.channel === "always"
            ? dueBlocks("rule", [rule], composer, launchDirectory)[0]
            : composer.compose({ key: keyOfText(hasher, line), pieces: [line] });
        if (due === undefined) continue;
        (rule.channel === "always" ? blocks : lines).push(due);
        sent.push(rule.path);
      }
      blocks.push(...catalog(lines));
    }
    if (sent.length === 0) return undefined;
    return { ...dueTexts.send(contextText(blocks), composer.keys), files: sent.map((path) => ruleIndex.show(path)) };
  };

  const take = Effect.gen(function* () {
    if (pending.size === 0) return undefined;
    const visited = [...pending];
    const depth = (directory: string): number => directory.split("/").length;
    const directories = [...new Set(visited.flatMap((directory) => ancestors(directory, ruleIndex.top)))];
    directories.sort((a, b) => depth(b) - depth(a));
    const { rules } = yield* ruleIndex.covering(visited);
    const nested = Map.groupBy(
      rules.filter(({ channel, folder }) => folder.origin === "nested" && channel !== "globs"),
      ({ folder }) => folder.base,
    );
    const places = yield* Effect.forEach(directories, (directory) =>
      Effect.map(filesIn(directory), (files) => [files, nested.get(directory) ?? []] as const),
    );
    for (const directory of visited) pending.delete(directory);
    return compose(places);
  });

  return Visits.of({
    note: (directories) => {
      for (const directory of directories) {
        if (isWithin(ruleIndex.top, directory)) pending.add(directory);
        if (isWithin(launchDirectory, directory)) tracked = directory;
      }
    },
    take,
    recall: Effect.fnUntraced(function* (paths) {
      // `.claude/CLAUDE.md` belongs to the directory above its own.
      for (const directory of new Set(paths.flatMap((path) => [parent(path), parent(parent(path))]))) {
        for (const file of yield* filesIn(directory)) {
          if (!met.has(file.path)) record(file, paths.includes(file.path));
        }
      }
    }),
    filesFor: (directory) =>
      Effect.map(Effect.forEach(ancestors(directory, launchDirectory), filesIn), (found) => found.flat()),
    tracked: () => tracked,
    records: () =>
      [...importedByHost(), ...met].map(([path, { keys, size, reasons, isSkipped }]) => ({
        file: ruleIndex.show(path),
        size,
        reasons,
        state: isSkipped ? "skipped" : !met.has(path) || keys.every(dueTexts.isInContext) ? "loaded" : "left",
      })),
  });
});

export const visitsLayer = Layer.effect(Visits, make);
