import { type Call, writtenTargets } from "../call/tool-call.ts";
import { baseName, isWithin } from "../paths/paths.ts";

/** Whether a word that ends in the file's name can mean this file. What a variable or a wildcard hides may be anything. */
function canMean(word: string, path: string): boolean {
  const shown = word
    .split("/")
    .reduce<Array<string>>((kept, part) => (/^[.~]*$|[$*?{}%]/.test(part) ? [] : [...kept, part]), []);
  return shown.length === 0 || `/${path}`.endsWith(`/${shown.join("/")}`);
}

/** Whether a call names a file: as a path, as a place that it clears away, or in the text of a script or a pattern. */
export function isNamedBy({ action, input }: Call, path: string): boolean {
  if (writtenTargets(action).some((target) => target.path === path)) return true;
  if (action._tag === "Shell") {
    const { named, handed, writes, sweeps } = action.script;
    const cleared = [...writes, ...sweeps.filter(({ isWhole }) => isWhole)];
    if (named.includes(path) || handed.includes(path) || cleared.some((one) => isWithin(one.path, path))) return true;
  }
  const text =
    action._tag === "Shell"
      ? action.command
      : JSON.stringify(input).replace(/\\(.)/g, (_, next) => (next === "\\" ? "/" : " "));
  const words = text
    .toLowerCase()
    .replaceAll("\\", "/")
    .split(/[\s"'`=,:;|&<>()[\]]+/);
  const file = path.toLowerCase();
  return words.some((word) => baseName(word) === baseName(file) && canMean(word, file));
}
