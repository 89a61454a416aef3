import * as Effect from "effect/Effect";
import { placeOf } from "../../../domain/gates/dependencies.ts";
import { readDescriptor } from "../../../domain/gates/descriptor.ts";
import { draftDescriptor } from "../../../domain/gates/draft.ts";
import type { Finding } from "../../../domain/gates/report.ts";
import { ancestors, child, isWithin, relative } from "../../../domain/paths/paths.ts";
import type { Outline } from "../../../domain/source/outline.ts";
import { toBytes } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { Sources } from "../../source/sources.ts";
import type { Modules, View } from "../contracts/modules.ts";
import { makeTreeWalk, type Progress } from "./walk.ts";

interface Drafts {
  /** The new descriptors, with the count of the names that each lists. */
  readonly written: Array<{ readonly file: string; readonly names: number }>;
  /** Descriptors that were there already. */
  readonly kept: Array<string>;
  readonly findings: Array<Finding>;
}

export interface Drafting {
  /**
   * Writes descriptors that list what outsiders import today. Without directories, for each top folder of the source
   * root that holds source. If one of the directories cannot be a module, it writes none.
   */
  draft(directories: ReadonlyArray<string>, progress?: Progress): Effect.Effect<Drafts, Fault>;
}

function topFolders(sourceRoot: string, paths: ReadonlyArray<string>): Array<string> {
  const names = paths.flatMap((path) => /^([^./][^/]*)\//.exec(relative(sourceRoot, path) ?? "")?.[1] ?? []);
  return [...new Set(names)].map((name) => child(sourceRoot, name));
}

export const makeDrafting = Effect.fnUntraced(function* (
  modules: Modules,
): Effect.fn.Return<Drafting, never, Files | Project | ProjectFiles | Sources> {
  const files = yield* Files;
  const project = yield* Project;
  const projectFiles = yield* ProjectFiles;
  const sources = yield* Sources;
  const tree = yield* makeTreeWalk(modules);
  const error = (path: string, message: string): Finding => ({ file: project.show(path), message, isError: true });

  const objections = Effect.fnUntraced(function* ({ gateSettings: { sourceRoot } }: View, directory: string) {
    if ((yield* files.stat(directory))?.kind !== "directory") return [error(directory, "no such directory")];
    if (!isWithin(sourceRoot, directory)) {
      return [error(directory, `it lies outside the source root, ${project.show(sourceRoot)}; see gates.sourceRoot`)];
    }
    const isIgnored = yield* projectFiles.isIgnoredDirectory(directory);
    return isIgnored ? [error(directory, "an ignored directory cannot be a module")] : [];
  });

  const draft = Effect.fnUntraced(function* (asked: ReadonlyArray<string>, progress?: Progress) {
    const view = yield* modules.view();
    const { sourceRoot, descriptorFileName } = view.gateSettings;
    const listed = yield* tree.list(view);
    const real = yield* Effect.forEach(asked, (path) => files.realPath(path));
    const directories = new Set(asked.length > 0 ? real : topFolders(sourceRoot, listed.paths));
    const refusals = yield* Effect.forEach(directories, (directory) => objections(view, directory));
    const drafts: Drafts = { written: [], kept: [], findings: [...listed.findings, ...refusals.flat()] };
    if (drafts.findings.length > 0) return drafts;

    const used = new Map<string, Set<string>>();
    for (const directory of directories) {
      const existing = (yield* files.list(directory)).find(({ name }) => modules.isDescriptorName(name));
      if (existing === undefined) used.set(directory, new Set());
      else drafts.kept.push(child(directory, existing.name));
    }
    const visit = Effect.fnUntraced(function* (path: string, outline: Outline) {
      for (const imported of yield* sources.importsOf(path, outline)) {
        const place = placeOf(imported);
        const entered = place === undefined ? [] : ancestors(place, sourceRoot).filter((one) => !isWithin(one, path));
        for (const directory of entered) for (const { name } of imported.names) used.get(directory)?.add(name);
      }
    });
    const unread = yield* tree.parse(used.size === 0 ? [] : listed.paths, visit, progress);

    for (const [directory, names] of used) {
      const [file, bytes] = [child(directory, descriptorFileName), toBytes(draftDescriptor(names))];
      if (readDescriptor(bytes).flaws.some(({ isError }) => isError)) {
        drafts.findings.push(error(directory, `outsiders use ${names.size} names, too many for one descriptor`));
        continue;
      }
      yield* files.write(file, bytes, { exclusive: true });
      drafts.written.push({ file, names: names.size });
    }
    return { ...drafts, findings: [...drafts.findings, ...unread] };
  });

  return { draft };
});
