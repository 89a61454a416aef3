// The ways to loosen a contract without writing to its descriptor. `gates.descriptorReadonly` guards these too.
import * as Effect from "effect/Effect";
import {
  changesOurSettings,
  directoriesOpenedBy,
  isExcused,
  readonlyViolation,
  settingsViolation,
} from "../../../domain/gates/readonly.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { baseName, isWithin, parent } from "../../../domain/paths/paths.ts";
import type { Fault } from "../../ports/fault.ts";
import type { FileVersion } from "../../project/changed-file.ts";
import type { Project } from "../../project/project.ts";
import { scanDescriptors } from "../contracts/lint.ts";
import { isIgnoreFile, Modules, type ContractView } from "../contracts/modules.ts";

type LooseningCheck = (
  view: ContractView,
  path: string,
  after: FileVersion | undefined,
) => Effect.Effect<Violation | undefined, Fault, Modules | Project>;

/** The content that a file will have: empty after a removal, and `undefined` where it cannot be told. */
const contentOf = (after: FileVersion | undefined): Effect.Effect<Uint8Array | undefined, Fault> =>
  after?.bytes ?? Effect.succeed(new Uint8Array());

const changedSettings: LooseningCheck = Effect.fnUntraced(function* (view, path, after) {
  const content = yield* contentOf(after);
  return content && changesOurSettings(yield* view.bytesAt(path), content) ? settingsViolation(path) : undefined;
});

/** A descriptor counts in an ignored directory only while git tracks it. */
const ignoredModule: LooseningCheck = Effect.fnUntraced(function* (view, path, after) {
  const later = yield* (yield* Modules).view({ undone: [{ path, before: after }] });
  const top = parent(path).replace(/\/\.git\/info$/, "");
  for (const module of (yield* scanDescriptors(view, top)).modules) {
    if (yield* later.isHidden(module.file)) return { rule: "ignored", path, line: 1, name: baseName(path), module };
  }
  return undefined;
});

/** An entry `sub/Name` in a new descriptor above a module would add the name to that module's list. */
const openedModule: LooseningCheck = Effect.fnUntraced(function* (view, path, after) {
  const directory = parent(path);
  const content = (yield* view.moduleAt(directory)) === undefined ? yield* contentOf(after) : undefined;
  for (const opened of content === undefined ? [] : directoriesOpenedBy(directory, content)) {
    const [module] = yield* view.chainAt(opened);
    if (module !== undefined && isWithin(directory, module.directory))
      return { rule: "new-descriptor", path, line: 1, name: baseName(path), module };
  }
  return undefined;
});

/** A descriptor may be a link, and a write to its target is one to the descriptor. */
const linkedDescriptor: LooseningCheck = Effect.fnUntraced(function* (view, path, after) {
  for (const { directory, realFile } of (yield* Modules).seen().values()) {
    const module = realFile === path ? yield* view.moduleAt(directory) : undefined;
    if (module?.realFile !== path) continue;
    const violation = readonlyViolation([module], module.file, view.gateSettings);
    const content = violation?.rule === "frontmatter" ? yield* contentOf(after) : new Uint8Array();
    if (violation && content && !isExcused(violation, content, false)) return { ...violation, path };
  }
  return undefined;
});

/** How it would loosen a contract to give `path` this content, or to remove it. Content that is not known is let through. */
export const looseningAt: LooseningCheck = Effect.fnUntraced(function* (view, path, after) {
  const modules = yield* Modules;
  if (view.gateSettings.descriptorReadonly === "off") return undefined;
  if (modules.isSettingsFile(path)) return yield* changedSettings(view, path, after);
  if (isIgnoreFile(path)) return yield* ignoredModule(view, path, after);
  if (!modules.setsContracts(path)) return undefined;
  return (yield* linkedDescriptor(view, path, after)) ?? (yield* openedModule(view, path, after));
});
