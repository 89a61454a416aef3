// `belay init`: first contracts, which today's code keeps.
import * as Effect from "effect/Effect";
import type { Module } from "../../../domain/gates/contract.ts";
import { placeOfImport } from "../../../domain/gates/dependencies.ts";
import { readDescriptor } from "../../../domain/gates/descriptor.ts";
import { foldersOfMainPlace, type ProjectLayout, placesToDraft } from "../../../domain/gates/draft-places.ts";
import {
  aliasWarnings,
  configsBehind,
  relationsAmong,
  draftDescriptor,
  type Drafts,
  entersFromOutside,
  limitFor,
  type ImportUse,
} from "../../../domain/gates/draft.ts";
import { errorAt, type Finding, warningAt } from "../../../domain/gates/report.ts";
import { child, isWithin } from "../../../domain/paths/paths.ts";
import { localFile } from "../../../domain/source/targets.ts";
import { toBytes } from "../../../domain/text/text.ts";
import type { Fault } from "../../ports/fault.ts";
import { Files } from "../../ports/files.ts";
import { ProjectFiles } from "../../project/project-files.ts";
import { Project } from "../../project/project.ts";
import { Settings } from "../../project/settings.ts";
import { Sources } from "../../source/sources.ts";
import { AnyContract } from "../contracts/any-contract.ts";
import { scanDescriptors } from "../contracts/lint.ts";
import { Modules } from "../contracts/modules.ts";
import type { Judging } from "../judge/judge.ts";
import { exportedNamesAt } from "../judge/source-files.ts";
import { listSources, parseEach, type OnProgress, type Visit } from "../tree/walk.ts";
import { offerOf, readLayout } from "./layout.ts";

export interface DraftRequest {
  /** If it is empty, the directories are chosen by the layout of the project. */
  readonly directories: ReadonlyArray<string>;
  readonly strict?: boolean;
}

/** Dokka's docs are called `Module.md`, and a second spelling beside one would not survive a checkout on macOS. */
const NAME_TAKEN =
  "not drafted: this file is no descriptor, but has that name; give it frontmatter, or set gates.descriptorFileName";

const objections = Effect.fnUntraced(function* (top: string, directory: string) {
  const files = yield* Files;
  const projectFiles = yield* ProjectFiles;
  const { show } = yield* Project;
  if ((yield* files.stat(directory))?.kind !== "directory") return [errorAt(show(directory), "no such directory")];
  if (!isWithin(top, directory)) {
    return [errorAt(show(directory), `it lies outside the source root, ${show(top)}; see gates.sourceRoot`)];
  }
  const isIgnored = yield* projectFiles.isIgnoredDirectory(directory);
  return isIgnored ? [errorAt(show(directory), "an ignored directory cannot be a module")] : [];
});

/** `mayBeListed` tells whether the names of an import can end up in a draft. */
const readUses = Effect.fnUntraced(function* (
  paths: ReadonlyArray<string>,
  mayBeListed: (use: ImportUse) => boolean,
  progress?: OnProgress,
) {
  const sources = yield* Sources;
  const uses: Array<ImportUse> = [];
  const configs: Array<string> = [];
  const visit: Visit = Effect.fnUntraced(function* (importer, outline) {
    const imports = yield* sources.importsOf(importer, outline);
    const escaping = imports.filter((one) => {
      const place = placeOfImport(one);
      return one.escapesAt !== undefined && place !== undefined && mayBeListed({ importer, place, names: [] });
    });
    if (outline.isRough === true && escaping.length > 0) return "needs-exact";
    configs.push(...configsBehind(yield* sources.gapsIn(importer, outline, imports)));
    for (const imported of imports) {
      const place = placeOfImport(imported);
      if (place === undefined) continue;
      // What is passed on whole may give away all that it exports.
      const passedOn = escaping.includes(imported) ? yield* exportedNamesAt(localFile(imported.target)) : [];
      uses.push({ importer, place, names: [...imported.names.map(({ name }) => name), ...(passedOn ?? [])] });
    }
    return undefined;
  });
  yield* sources.refresh;
  return { uses, configs, unread: yield* parseEach(paths, visit, progress) };
});

/** What is known of a project when its drafts are planned. */
interface Survey {
  readonly layout: ProjectLayout;
  readonly uses: ReadonlyArray<ImportUse>;
  readonly existing: ReadonlyArray<Module>;
}

/** The drafts for these `places`, of which none is written yet. The folders of a main place get only `imports.deny`. */
const plan = Effect.fnUntraced(function* (places: ReadonlyArray<string>, survey: Survey, request: DraftRequest) {
  const { layout, uses, existing } = survey;
  const { directories, strict = false } = request;
  const files = yield* Files;
  const modules = yield* Modules;
  const { show } = yield* Project;
  const { descriptorFileName } = (yield* Settings).config.gates;
  const folders = directories.length > 0 ? [] : foldersOfMainPlace(layout, places);
  const all = [...new Set([...places, ...folders])].sort();
  // The nearest descriptor decides on exports, so one without `visible` would free its folder of the list above it.
  const offers = yield* Effect.forEach(strict ? all : places, (place) =>
    Effect.map(offerOf(place, layout, uses), (offer) => ({ place, ...offer })),
  );
  const relationsOf = relationsAmong([...all, ...existing.map(({ directory }) => directory)], uses);
  const written: Array<Drafts["written"][number]> = [];
  const kept: Array<string> = [];
  const findings: Array<Finding> = [];
  for (const place of all) {
    const own = (yield* files.list(place)).find(({ name }) => modules.isDescriptorName(name));
    const above = existing.findLast(({ directory }) => isWithin(directory, place));
    // What an inner module offers has to pass the outer one.
    const inside = offers.filter((offer) => isWithin(place, offer.place));
    const offer = {
      soleEntry: inside.length > 1 ? undefined : inside[0]?.soleEntry,
      names: inside.flatMap(({ names }) => names),
    };
    const isListed = inside.some((one) => one.place === place);
    const { deny, isShared } = relationsOf(place);
    const draft = { limit: isListed ? limitFor(place, uses, offer, { isStrict: strict, isShared }) : undefined, deny };
    if (own !== undefined) {
      const file = child(place, own.name);
      if (existing.some(({ directory }) => directory === place)) kept.push(file);
      else findings.push(warningAt(show(file), NAME_TAKEN));
    } else if (!places.includes(place) && draft.deny.length === 0) continue;
    else if (directories.length === 0 && above?.contract.visible !== undefined) {
      const message = `not drafted, as that would free it of the visible list of ${show(above.file)}`;
      findings.push(warningAt(show(place), message));
    } else if (readDescriptor(toBytes(draftDescriptor(draft))).flaws.length > 0) {
      findings.push(warningAt(show(place), "not drafted: its names are too many for one descriptor; name its folders"));
    } else written.push({ file: child(place, descriptorFileName), draft });
  }
  return { written, kept, findings };
});

export const draft = Effect.fnUntraced(function* (
  request: DraftRequest,
  progress?: OnProgress,
): Effect.fn.Return<Drafts, Fault, Judging> {
  const files = yield* Files;
  const { show } = yield* Project;
  const view = yield* (yield* Modules).view();
  const listed = yield* listSources(view);
  const existing = (yield* scanDescriptors(view)).modules;
  const asked = [...new Set(yield* Effect.forEach(request.directories, (path) => files.realPath(path)))];
  const layout = yield* readLayout(view, listed.paths);
  const refusals = yield* Effect.forEach(asked, (directory) => objections(layout.top, directory));
  const errors = [...listed.findings, ...refusals.flat()];
  if (errors.length > 0) return { written: [], kept: [], findings: errors };

  const candidates = asked.length > 0 ? asked : placesToDraft(layout, () => true);
  const mayBeListed = (use: ImportUse): boolean =>
    request.strict === true || candidates.some((directory) => entersFromOutside(directory, use));
  const { uses, configs, unread } = yield* readUses(listed.paths, mayBeListed, progress);
  const isImported = (directory: string): boolean => uses.some((use) => entersFromOutside(directory, use));
  const places = asked.length > 0 ? asked : placesToDraft(layout, isImported);
  const { written, kept, findings } = yield* plan(places, { layout, uses, existing }, request);
  if (written.length > 0) findings.push(...aliasWarnings(configs, show));
  for (const one of written) yield* files.write(one.file, toBytes(draftDescriptor(one.draft)), { exclusive: true });
  (yield* AnyContract).invalidate();
  return { written, kept, findings: [...findings, ...unread] };
});
