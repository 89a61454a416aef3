import type { SourceDisk, ReadingSource } from "../disk.ts";
import type { Language } from "../language.ts";
import {
  type FilePattern,
  type SourceImport,
  type ImportedName,
  type ResolvedImport,
  WHOLE_MODULE,
} from "../outline.ts";
import { configGaps, leadsSomewhere, scriptGap } from "../script/gaps.ts";
import { ANY_NAME } from "../script/members.ts";
import { matchedFiles } from "../script/patterns.ts";
import { scriptTarget } from "../script/specifiers.ts";
import { localFile, resolved, targetAt } from "../targets.ts";

/** The names of an import as the file at `path` calls them. */
function* namesIn(disk: SourceDisk, path: string, imported: SourceImport): ReadingSource<ReadonlyArray<ImportedName>> {
  const { form, names, line, typeOnly } = imported;
  const mayTakeDefault = names.some(({ name }) => form === "value" || name === "default");
  if (form !== "all" && !mayTakeDefault) return names;
  const exports = yield* disk.exports(path);
  const others = new Set(
    exports.filter(({ name, isDefault }) => isDefault !== true && name !== "*").map(({ name }) => name),
  );
  if (form === "all") return [...others].map((name) => ({ name, line, typeOnly }));

  const main = exports.findLast(({ isDefault }) => isDefault === true)?.name;
  const isCommonJs = (yield* disk.outline(path))?.isCommonJs === true;
  return names.flatMap((taken) => {
    const [member] = taken.rest ?? [];
    if (taken.name !== "default") {
      // After `module.exports = Pay`, `require("./pay").create` is a member of `Pay`.
      const isOfMain =
        form === "value" && isCommonJs && main !== undefined && !others.has(taken.name) && taken.name !== WHOLE_MODULE;
      return [isOfMain ? { ...taken, name: main } : taken];
    }
    // The default export of a CommonJS file is otherwise the object that holds all the others.
    const isOfObject = main === undefined || member === ANY_NAME || member === WHOLE_MODULE || others.has(member ?? "");
    if (isCommonJs && member !== undefined && isOfObject) return [{ ...taken, name: member }];
    return member !== undefined || (isCommonJs && main === undefined) ? [] : [{ ...taken, name: main ?? "default" }];
  });
}

/** What becomes of the modules that a pattern brings cannot be told, so it takes all that they export. */
function* matchedBy(
  disk: SourceDisk,
  file: string,
  imported: SourceImport,
  pattern: FilePattern,
): ReadingSource<Array<ResolvedImport>> {
  const { specifier, line, typeOnly } = imported;
  const paths = yield* matchedFiles(disk, file, pattern);
  if (paths === undefined) return [resolved(imported, { _tag: "Missing", path: undefined }, [])];
  const found: Array<ResolvedImport> = [];
  for (const path of paths) {
    const names = (yield* disk.exports(path))
      .filter(({ name, isDefault }) => pattern.takes?.includes(isDefault === true ? "default" : name) ?? name !== "*")
      .map(({ name }) => ({ name, line, typeOnly }));
    found.push(resolved(imported, yield* targetAt(disk, path, specifier), names));
  }
  return found;
}

export const typescript: Language = {
  extensions: [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"],
  syntax: "script",
  hasStarExports: true,
  *resolve(disk, file, imported) {
    if (imported.pattern !== undefined) return yield* matchedBy(disk, file.path, imported, imported.pattern);
    const target = yield* scriptTarget(disk, file.path, imported.specifier, imported.form === "value");
    if (imported.isGuess === true && !(yield* leadsSomewhere(disk, file, resolved(imported, target, [])))) return [];
    const path = localFile(target);
    return [resolved(imported, target, path === undefined ? imported.names : yield* namesIn(disk, path, imported))];
  },
  gapOf: scriptGap,
  gapsOfFile: configGaps,
};

export const component: Language = { ...typescript, extensions: [".vue", ".svelte", ".astro"], syntax: "component" };
