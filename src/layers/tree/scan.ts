// One pass that brings the manifest up to date. It stats first and reads afterwards, so a project that turns out to be
// too large has cost no writes.
import { baseName, child, parent, relative } from "../../domain/paths/paths.ts";
import { type FoundChange, type PathState, LIVE_BYTES, type Uncaptured } from "../../domain/checkpoints/entry.ts";
import { compileIgnoreRules } from "../../domain/paths/ignore-rules.ts";
import type { TreeOptions } from "../../services/ports/tree-scanner.ts";
import { type Census, recount } from "./census.ts";
import type { Coverage } from "./coverage.ts";
import {
  type Blobs,
  type TreeDisk,
  entryWithoutContent,
  saveFiles,
  type Sighted,
  isCache,
  isRacy,
  isSessionOnDisk,
  orNothing,
  type Stat,
  uncaptured,
  UNREADABLE_ENTRY,
} from "./disk.ts";
import {
  differenceOf,
  type ManifestFolder,
  hidesNothing,
  isAsListed,
  isUnchanged,
  type Node,
  RACY,
  UNSAVED,
} from "./manifest.ts";
import { type ScanPlace, placeIn, ROOT } from "./place.ts";
import { isRepositoryData } from "../../domain/checkpoints/not-ours.ts";
import { BudgetRound } from "./budget.ts";

const IGNORE_FILE = ".gitignore";
/** An ignore file with which a directory ignores all of itself, as `.pytest_cache` does. */
const IGNORES_ALL = /^(?:(?:#.*)?\r?\n)*\*\s*$/;
const NO_STAT = { size: 0, modified: 0, changed: RACY, inode: 0, mode: 0 };

export interface Watches {
  add(directory: string): void;
  remove(directory: string): void;
}

export interface ScanSurroundings {
  readonly options: TreeOptions;
  readonly disk: TreeDisk;
  readonly blobs: Blobs;
  readonly coverage: Coverage;
  readonly watches: Watches | undefined;
  readonly census: Census;
  /** On this device, a directory whose times are unchanged is not listed again. */
  readonly datedDevice: number | undefined;
  readonly uncopied: ReadonlySet<string>;
}

/** Why a path is not saved, if it is not, and whether git ignores it. */
interface CoverageVerdict {
  readonly reason: Uncaptured["reason"] | undefined;
  readonly ignored: boolean;
}

export class TooManyFiles extends Error {}

export class TreeScan {
  /** The scan met a file that has newly gained a name, so another name may have changed unseen. */
  metNewLink = false;
  readonly #around: ScanSurroundings;
  readonly startedAt: number;
  /** The scan stops past this count. It allows for known files that count twice for a while, as when a directory moves. */
  readonly #mostFiles: number;
  readonly #unread: Array<Sighted & { name: string; folder: ManifestFolder }> = [];
  readonly #budget: BudgetRound;
  readonly #changedAt = new Map<string, number>();
  readonly #replaced: Array<{ path: string; old: Node | undefined; now: () => Node | undefined }> = [];

  constructor(around: ScanSurroundings) {
    this.#around = around;
    this.startedAt = around.disk.now();
    this.#mostFiles = around.census.files + around.options.maxFiles + around.options.ignoredBudget.files;
    this.#budget = new BudgetRound({ ...around, root: around.options.root }, around.census);
  }

  /** Updates one child of a directory, and all that lies below it. */
  visit(given: ScanPlace, path: string, name: string): void {
    const place = this.#budget.placeOf(path) ?? given;
    const { children } = place.folder;
    const old = children.get(name);
    const node = this.#around.coverage.skips(path, name) ? undefined : this.#examine(place, path, name, old);
    if (node?.folder !== undefined && node.folder.listing === undefined) place.folder.listing = undefined;
    if (node === old) return;
    place.folder.listing = undefined;
    if (node === undefined) children.delete(name);
    else children.set(name, node);
    if (old?.folder !== undefined && node?.folder === undefined) this.#forget(path, old.folder, hidesNothing(node));
    this.#count(path, old, node);
    if (place.isKnown) this.#replaced.push({ path, old, now: () => node && children.get(name) });
  }

  /**
   * Visits only the paths that a watcher has named or a command writes: parents first, and none below one already
   * visited. Where the manifest lacks a directory on the way, it visits that directory.
   */
  follow(top: ScanPlace, hints: Iterable<string>): void {
    const { root } = this.#around.options;
    const paths = new Set(Array.from(hints, (path) => (baseName(path) === IGNORE_FILE ? parent(path) : path)));
    const visited = new Set<string>();
    for (const path of [...paths].sort()) {
      const inside = relative(root, path);
      if (inside === undefined) continue;
      let [place, at, name] = [top, root, ROOT];
      const passed: Array<ManifestFolder> = [];
      for (const next of inside === "" ? [] : inside.split("/")) {
        const node = place.folder.children.get(name);
        if (node?.folder === undefined || visited.has(at)) break;
        passed.push(place.folder);
        [place, at, name] = [placeIn(place, at, node, node.folder), child(at, next), next];
      }
      if (visited.has(at)) continue;
      visited.add(at);
      this.visit(place, at, name);
      if (place.folder.listing === undefined) for (const folder of passed) folder.listing = undefined;
    }
  }

  /** Shares out the budget among the ignored directories that it has met. It gives those, to be visited again. */
  admit(): ReadonlyArray<string> {
    return this.#budget.decide();
  }

  /** Reads the files that may have changed. */
  finish(): Array<FoundChange> {
    const { blobs, census, disk, options } = this.#around;
    const inIgnoredDirectories = options.ignoredBudget.files - census.room.files;
    if (census.files - inIgnoredDirectories > options.maxFiles) throw new TooManyFiles();
    const entries = saveFiles(disk, blobs, this.#unread);
    for (const [index, { path, name, folder }] of this.#unread.entries()) {
      const [node, entry] = [folder.children.get(name), entries[index]];
      if (node === undefined) continue;
      if (entry?.kind !== "file" || entry.unsound) node.changed = RACY;
      if (entry !== undefined) node.entry = entry;
      else if (folder.children.delete(name)) this.#count(path, node, undefined);
    }
    // A name that was visited twice is compared from its first state.
    const first = new Map(this.#replaced.toReversed().map((replaced) => [replaced.path, replaced.old]));
    const last = new Map(this.#replaced.map(({ path, now }) => [path, now]));
    const old = this.#withOldContent(first);
    return [...last].flatMap(([path, now]) => {
      const difference = differenceOf(path, first.get(path), now());
      if (difference === undefined) return [];
      return { ...difference, changedAt: this.#changedAt.get(path), ...(old.has(path) && { isOld: true }) };
    });
  }

  /** The files that came from elsewhere with their content: new ones written long ago, and any born long ago. */
  #withOldContent(before: ReadonlyMap<string, Node | undefined>): Set<string> {
    const isLongAgo = (time: number): boolean => !isRacy(time, this.#around.census.scannedAt);
    const inodes = new Set(Array.from(before.values(), (node) => node?.inode));
    const isOld = (path: string, { size, modified, born, inode }: Stat): boolean =>
      size > 0 &&
      before.has(path) &&
      ((before.get(path) === undefined && isLongAgo(modified)) || (born > 0 && isLongAgo(born) && !inodes.has(inode)));
    return new Set(this.#unread.flatMap(({ path, stat }) => (isOld(path, stat) ? path : [])));
  }

  #examine(place: ScanPlace, path: string, name: string, old: Node | undefined): Node | undefined {
    const { disk, census, coverage, options, uncopied } = this.#around;
    let stat: Stat | undefined;
    try {
      stat = disk.stat(path);
    } catch {
      return { entry: UNREADABLE_ENTRY, ignored: false, ...NO_STAT, folder: undefined };
    }
    if (stat === undefined) return undefined;
    if (stat.links > 1 && stat.kind === "file" && !census.linked.has(path)) {
      census.linked.add(path);
      this.metNewLink = true;
    }
    const isSame = old !== undefined && isUnchanged(old, stat);
    if (isSame && old.folder === undefined && place.judging === "new" && !census.stale.has(path)) return old;
    // A port that has no change time gives a negative stand-in.
    if (place.isKnown && !isSame) this.#changedAt.set(path, stat.changed > 0 ? stat.changed : stat.modified);

    const verdict = this.#judge(place, path, stat, old);
    if (verdict === "waits") return old;
    const { reason, ignored } = verdict;
    const leftOutAs = reason === "cache" || reason === "ignored" ? reason : undefined;
    if (reason !== undefined && !(leftOutAs !== undefined && coverage.isTracked(path)))
      return this.#settled(old, this.#node(uncaptured(stat, reason), ignored, stat));
    if (isSessionOnDisk(disk, path, stat, options.root))
      return this.#settled(old, this.#node({ ...uncaptured(stat, "session"), stamp: "session" }, ignored, stat));
    const entry = entryWithoutContent(disk, path, stat, options.maxFileBytes);
    if (stat.links === 1) census.linked.delete(path);
    if (entry?.kind === "directory")
      return this.#enter(place, path, old, this.#node(entry, ignored, stat), stat, leftOutAs);
    if (entry !== undefined) return this.#settled(old, this.#node(entry, ignored, stat));
    if (isSame && old.entry.kind === "file") return old.ignored === ignored ? old : { ...old, ignored };

    const copy = old?.entry.kind === "uncaptured" ? old.entry.copy : old?.entry;
    const isAsCopied = old?.entry.kind === "file" && old.size === stat.size && old.modified === stat.modified;
    if (copy?.kind === "file" && stat.size > LIVE_BYTES && uncopied.has(path) && !isAsCopied)
      return this.#settled(old, this.#node({ ...uncaptured(stat, "live"), copy }, ignored, stat));
    // A covered file that has grown stays covered until the next run, even past the budget.
    if (place.ignored && old !== undefined && stat.size > old.size) this.#budget.take(stat.size - old.size, 0);
    const known = old?.entry.kind === "file" && old.changed !== UNSAVED ? old.entry.id : undefined;
    // Keeping the original would teach V8 that stats live long, and it would put those of every later walk in its old heap.
    this.#unread.push({ path, name, folder: place.folder, stat: { ...stat }, known });
    return this.#node(uncaptured(stat, "unreadable"), ignored, stat);
  }

  /** An ignored directory that is new to us `waits` until all of them have been met. */
  #judge(place: ScanPlace, path: string, stat: Stat, old: Node | undefined): CoverageVerdict | "waits" {
    const { coverage, disk, census, options } = this.#around;
    const isDirectory = stat.kind === "directory";
    const isAfresh = place.judging === "afresh";
    const wasCovered = isDirectory
      ? old?.folder !== undefined
      : old?.entry.kind === "file" || old?.entry.kind === "link" || census.stale.has(path);
    const kept = wasCovered && !isAfresh ? old : undefined;
    if (kept !== undefined && (place.judging === "new" || !kept.ignored))
      return { reason: kept.folder?.leftOutAs, ignored: kept.ignored };
    if (path === options.root) return { reason: undefined, ignored: false };
    if (isRepositoryData(path)) return { reason: "repository", ignored: false };
    if (coverage.excludes(path, isDirectory)) return { reason: "excluded", ignored: false };
    const ignored =
      coverage.isIgnored(path, isDirectory, place.chain, place.ignored) ||
      (isDirectory && IGNORES_ALL.test(this.#ignoreText(child(path, IGNORE_FILE)) ?? ""));
    if (!ignored) return { reason: undefined, ignored };
    if (kept !== undefined) return { reason: kept.folder?.leftOutAs, ignored };
    if (isDirectory && isCache(disk, path)) return { reason: "cache", ignored };
    if (place.folder.leftOutAs !== undefined) return { reason: place.folder.leftOutAs, ignored };
    if (place.ignored && place.isMeasured === true) return { reason: undefined, ignored };

    if (!isDirectory) {
      const fits = !place.ignored || stat.size > options.maxFileBytes || this.#budget.take(stat.size, 1);
      return { reason: fits ? undefined : "ignored", ignored };
    }
    if (!isAfresh && census.leftOut.has(path) && old?.inode === stat.inode) return { reason: "ignored", ignored };
    const fits = this.#budget.fits(path, place);
    return fits === undefined ? "waits" : { reason: fits ? undefined : "ignored", ignored };
  }

  #enter(
    place: ScanPlace,
    path: string,
    old: Node | undefined,
    node: Node,
    stat: Stat,
    leftOutAs: ManifestFolder["leftOutAs"],
  ): Node | undefined {
    const { disk, watches, census, datedDevice } = this.#around;
    // The watch comes before the listing, so that nothing falls between the two.
    if (old?.folder === undefined || old.changed !== stat.changed || old.inode !== stat.inode) watches?.add(path);
    const asListed = old !== undefined && isAsListed(old, stat, datedDevice) ? old.folder : undefined;
    let names: ReadonlyArray<string>;
    try {
      names = asListed === undefined ? disk.list(path) : [...asListed.children.keys()];
    } catch {
      return disk.stat(path) && { ...node, entry: uncaptured(stat, "unreadable"), changed: RACY };
    }
    const folder: ManifestFolder = old?.folder ?? { children: new Map() };
    const text = names.includes(IGNORE_FILE) ? this.#ignoreText(child(path, IGNORE_FILE)) : undefined;
    let { judging } = place;
    if (text !== folder.ignoreFile?.text) {
      folder.ignoreFile = text === undefined ? undefined : { text, rules: compileIgnoreRules(text) };
      if (judging !== "afresh") [judging, census.rulesDrifted] = ["loosen", true];
    }
    const isAsBefore = old?.folder === folder && folder.leftOutAs === leftOutAs;
    [node.folder, folder.leftOutAs] = [folder, leftOutAs];
    const isMeasured = (place.ignored && place.isMeasured === true) || this.#budget.isAdmitted(path);
    const isKnown = place.isKnown && hidesNothing(old);
    const inner = { ...placeIn(place, path, node, folder), judging, isKnown, isMeasured };
    const prefix = child(path, "");
    let known = 0;
    for (const name of names) {
      this.visit(inner, prefix + name, name);
      if (folder.children.has(name)) known++;
    }
    if (known < folder.children.size) this.#dropUnlisted(inner, prefix, new Set(names));
    const isAlike = isAsBefore && old.ignored === node.ignored && isSameDirectory(old.entry, node.entry);
    return isAlike ? Object.assign(old, node) : node;
  }

  /** Drops the children that a listing lacks. A stat would not do: where case is ignored, it finds `a` after a rename to `A`. */
  #dropUnlisted({ folder, isKnown }: ScanPlace, prefix: string, listed: ReadonlySet<string>): void {
    folder.listing = undefined;
    for (const [name, old] of folder.children) {
      if (listed.has(name)) continue;
      folder.children.delete(name);
      this.#drop(prefix + name, old, isKnown);
    }
  }

  #drop(path: string, old: Node, isGone: boolean): void {
    if (old.folder !== undefined) this.#forget(path, old.folder, isGone);
    this.#count(path, old, undefined);
    if (isGone) this.#replaced.push({ path, old, now: () => undefined });
  }

  #forget(path: string, folder: ManifestFolder, isGone: boolean): void {
    this.#around.watches?.remove(path);
    for (const [name, old] of folder.children) this.#drop(child(path, name), old, isGone);
  }

  #count(path: string, old: Node | undefined, node: Node | undefined): void {
    const { census } = this.#around;
    recount(census, path, old, node);
    if (census.files > this.#mostFiles) throw new TooManyFiles();
  }

  #ignoreText(path: string): string | undefined {
    const { disk } = this.#around;
    return orNothing(() => (disk.stat(path)?.kind === "file" ? disk.readText(path) : undefined));
  }

  /** A directory that is not entered changes its times all day, which is no reason to save its parent again. */
  #settled(old: Node | undefined, node: Node): Node {
    const [a, b] = [old?.entry, node.entry];
    const isAlike = a?.kind === "uncaptured" && b.kind === "uncaptured" && a.stamp === b.stamp && a.reason === b.reason;
    return old !== undefined && isAlike ? Object.assign(old, node) : node;
  }

  #node(entry: PathState, ignored: boolean, { size, modified, changed, inode, mode }: Stat): Node {
    const trusted = isRacy(changed, this.startedAt) ? RACY : changed;
    return { entry, ignored, size, modified, changed: trusted, inode, mode, folder: undefined };
  }
}

function isSameDirectory(a: PathState, b: PathState): boolean {
  return a.kind === "directory" && b.kind === "directory" && a.mode === b.mode && a.owner === b.owner;
}
