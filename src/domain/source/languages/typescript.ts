import type { SourceDisk, Reading } from "../disk.ts";
import type { Language } from "../language.ts";
import type { Import, ImportedName } from "../outline.ts";
import { scriptTarget } from "../script/specifiers.ts";
import { localFile, resolved } from "../targets.ts";

/** The names of an import as the file at `path` calls them. */
function* namesIn(disk: SourceDisk, path: string, imported: Import): Reading<ReadonlyArray<ImportedName>> {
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
      const isOfMain = form === "value" && isCommonJs && main !== undefined && !others.has(taken.name);
      return [isOfMain ? { ...taken, name: main } : taken];
    }
    // The default export of a CommonJS file is otherwise the object that holds all the others.
    if (isCommonJs && member !== undefined && (main === undefined || others.has(member)))
      return [{ ...taken, name: member }];
    return member !== undefined || (isCommonJs && main === undefined) ? [] : [{ ...taken, name: main ?? "default" }];
  });
}

export const typescript: Language = {
  extensions: [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"],
  syntax: "script",
  *resolve(disk, file, imported) {
    const target = yield* scriptTarget(disk, file.path, imported.specifier);
    const path = localFile(target);
    return [resolved(imported, target, path === undefined ? imported.names : yield* namesIn(disk, path, imported))];
  },
};
