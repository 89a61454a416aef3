// The manifest of one project, on any disk.
import { isWithin, relative } from "../../domain/paths/paths.ts";
import { withDatabases } from "../../domain/checkpoints/database.ts";
import type { FoundChange } from "../../domain/checkpoints/entry.ts";
import type { Copy } from "../../domain/checkpoints/store/forgotten.ts";
import type { Retained } from "../../domain/checkpoints/store/retention.ts";
import type {
  Look,
  LookRequest,
  OuterRules,
  Rescued,
  RescueRequest,
  TreeOperations,
  TreeOptions,
} from "../../services/ports/tree-scanner.ts";
import { emptyCensus, recount } from "./census.ts";
import { type Coverage, makeCoverage } from "./coverage.ts";
import type { Blobs, TreeDisk } from "./disk.ts";
import { IgnoredNames } from "./ignored-names.ts";
import * as Manifest from "./manifest.ts";
import { type ScanPlace, ROOT } from "./place.ts";
import { Rescuer } from "./rescuer.ts";
import { TreeScan, TooManyFiles, type Watches } from "./scan.ts";
import { suspectsBelow } from "./suspects.ts";

const nodeOf = (found: ReturnType<typeof Manifest.find>): Manifest.Node | undefined =>
  typeof found === "string" ? undefined : found;

export class Tree implements TreeOperations {
  readonly #options: TreeOptions;
  readonly #disk: TreeDisk;
  readonly #openBlobs: (store: string | undefined) => Blobs;
  readonly #watches: Watches | undefined;
  readonly #ignoredNames: IgnoredNames;
  readonly #rescuer: Rescuer;
  #store: string | undefined;
  #blobs: Blobs;
  #coverage: Coverage;
  #top: Manifest.ManifestFolder = { children: new Map() };
  #census = emptyCensus();
  #lastSnapshot: string | undefined;
  #datedDevice: number | undefined;
  #hasLooked = false;
  #mustWalk = true;
  #hasNewRules = false;

  constructor(
    options: TreeOptions,
    disk: TreeDisk,
    openBlobs: (store: string | undefined) => Blobs,
    watches?: Watches,
  ) {
    this.#options = options;
    this.#disk = disk;
    this.#openBlobs = openBlobs;
    this.#watches = watches;
    this.#blobs = openBlobs(undefined);
    this.#coverage = makeCoverage(options, { ignores: [], tracked: [] });
    this.#ignoredNames = new IgnoredNames(disk, options.root);
    // The rescuer may keep this first coverage: it asks only `excludes`, which `setRules` does not change.
    const ground = { root: options.root, disk, coverage: this.#coverage, find: (path: string) => this.#find(path) };
    this.#rescuer = new Rescuer(ground, options.maxFileBytes);
  }

  attach(store: string | undefined, snapshot: string | undefined): void {
    this.#store = store;
    this.#blobs = this.#openBlobs(store);
    this.#datedDevice = store === undefined ? undefined : this.#disk.datedDevice(store);
    if (!this.#hasLooked && snapshot !== undefined) {
      this.#top = Manifest.loadFolder(this.#blobs, snapshot);
      this.#census = emptyCensus();
      for (const [path, node] of this.#nodes()) recount(this.#census, path, undefined, node);
    }
    this.audit();
  }

  distrust(): void {
    Manifest.markUnsaved(this.#top, () => false);
    this.#mustWalk = true;
  }

  setRules(rules: OuterRules): void {
    this.#coverage = makeCoverage(this.#options, rules);
    this.#hasNewRules = this.#census.rulesDrifted = true;
  }

  /** `hints` are the only paths that can have changed. Without them it walks. */
  look({ afresh = false, keepsRescued = false, only, uncopied }: LookRequest, hints?: Iterable<string>): Look {
    if (!keepsRescued) this.#rescuer.release();
    // What the store has lost must be saved again before a call can destroy the original.
    const isLost = this.#lastSnapshot !== undefined && this.#blobs.get(this.#lastSnapshot) === undefined;
    if (isLost) {
      this.distrust();
      this.#lastSnapshot = undefined;
    } else if (afresh && this.#hasLooked) this.audit();
    const census = this.#census;
    const isAfresh = (afresh || !this.#hasLooked) && census.rulesDrifted;
    const judging = isAfresh ? "afresh" : this.#hasNewRules ? "loosen" : "new";
    const top: ScanPlace = {
      folder: this.#top,
      chain: this.#coverage.chain,
      ignored: false,
      judging,
      isKnown: this.#hasLooked,
    };
    const [options, disk, blobs, coverage] = [this.#options, this.#disk, this.#blobs, this.#coverage];
    const datedDevice = afresh ? undefined : this.#datedDevice;
    if (isAfresh) census.room = { ...options.ignoredBudget };
    const around = { options, disk, blobs, census, coverage, datedDevice, watches: this.#watches };
    const scan = new TreeScan({ ...around, uncopied: new Set(uncopied) });
    try {
      const named = only ?? (hints && [...hints, ...census.stale]);
      const canFollow = named !== undefined && judging === "new" && !this.#mustWalk && this.#isRootInPlace();
      const isInside = (path: string): boolean => this.#inside(path) !== undefined;
      if (canFollow) scan.follow(top, [...named, ...census.linked].filter(isInside));
      if (!canFollow || scan.metNewLink) scan.visit(top, options.root, ROOT);
      for (let decided; (decided = scan.admit()).length > 0;) scan.follow(top, decided);
      const scanned = scan.finish();
      if (only === undefined) census.scannedAt = scan.startedAt;
      if (isAfresh) census.rulesDrifted = false;
      [this.#hasLooked, this.#mustWalk, this.#hasNewRules] = [true, false, false];
      const vanished = this.#ignoredNames.vanished().filter(({ path }) => this.#find(path) === "unknown");
      if (afresh) this.#ignoredNames.note(census.leftOut, coverage);
      const differences = this.#withRescued([...this.#withoutKnownContent(scanned), ...vanished]);
      const { written, fault } = blobs.flush();
      const repositories = [...census.repositories].filter((top) => nodeOf(this.#find(top))?.ignored !== true);
      return { differences: top.isKnown ? differences : [], isTooLarge: false, repositories, written, fault };
    } catch (error) {
      for (const [path, node] of this.#nodes()) if (node.folder !== undefined) this.#watches?.remove(path);
      [this.#top, this.#census, this.#hasLooked] = [{ children: new Map() }, emptyCensus(), false];
      if (!(error instanceof TooManyFiles)) throw error;
      return { differences: [], isTooLarge: true, repositories: [], written: 0, fault: undefined };
    }
  }

  rescue(request: RescueRequest, keepsRescued: boolean): Rescued {
    if (!keepsRescued) this.#rescuer.release();
    return this.#rescuer.save(request, this.#blobs);
  }

  lookAtRescued(): Look {
    return { differences: this.#withRescued([]), isTooLarge: false, repositories: [], ...this.#blobs.flush() };
  }

  #withRescued(differences: ReadonlyArray<FoundChange>): ReadonlyArray<FoundChange> {
    const merged = this.#rescuer.revisit(differences, this.#blobs);
    return withDatabases(merged, (path) => this.#rescuer.entryAt(path) ?? nodeOf(this.#find(path))?.entry);
  }

  /** A copy of a file that was here before is not the only one, however old it looks. */
  #withoutKnownContent(differences: ReadonlyArray<FoundChange>): ReadonlyArray<FoundChange> {
    if (!differences.some(({ isOld }) => isOld)) return differences;
    const changed = new Set(differences.map(({ path }) => path));
    const held = new Set<string>();
    for (const [path, { entry }] of this.#nodes()) if (entry.kind === "file" && !changed.has(path)) held.add(entry.id);
    return differences.map((difference) =>
      difference.after?.kind === "file" && held.has(difference.after.id) ? { ...difference, isOld: false } : difference,
    );
  }

  audit(): void {
    if (this.#store === undefined || this.#top.children.size === 0) return;
    const inventory = this.#blobs.inventory(() => Manifest.idsIn(this.#top));
    const { listing } = this.#top;
    const isGarbled = listing !== undefined && inventory.has(listing) && this.#blobs.get(listing) === undefined;
    if (Manifest.markUnsaved(this.#top, (id) => !isGarbled && inventory.has(id))) this.#mustWalk = true;
  }

  /** For each directory, the paths in it that are not as the manifest has them. It changes nothing. */
  suspects(): Generator<Array<string>> {
    const ground = { disk: this.#disk, coverage: this.#coverage, datedDevice: this.#datedDevice };
    return suspectsBelow(ground, this.#options.root, this.#root());
  }

  leftOut(): ReadonlyArray<string> {
    return [...this.#census.leftOut].sort();
  }

  covers(path: string): boolean {
    const found = this.#find(path);
    return found === "absent" || (found !== "unknown" && Manifest.hidesNothing(found) && found.entry.kind !== "link");
  }

  snapshot(): string {
    if (!this.#hasLooked) throw new Error("the project has not been looked at");
    const id = Manifest.saveFolder(this.#blobs, this.#top);
    const { fault } = this.#blobs.flush();
    if (fault === undefined) return (this.#lastSnapshot = id);
    this.audit();
    throw new Error(fault);
  }

  compare(snapshot: string, paths: ReadonlyArray<string>, until?: string): ReadonlyArray<FoundChange> | undefined {
    const then = Manifest.loadFolder(this.#blobs, snapshot);
    const later = until === undefined ? this.#top : Manifest.loadFolder(this.#blobs, until);
    const isReadable = until === undefined ? this.#hasLooked : later.listing !== undefined;
    if (then.listing === undefined || !isReadable) return undefined;
    const differences: Array<FoundChange> = [];
    Manifest.compareNodes(this.#options.root, then.children.get(ROOT), later.children.get(ROOT), differences);
    const differing = new Set(differences.map(({ path }) => path));
    for (const path of paths) {
      const inside = differing.has(path) ? undefined : this.#inside(path);
      const found = inside === undefined ? "unknown" : Manifest.find(then.children.get(ROOT), inside);
      const node = nodeOf(found);
      if (found === "unknown" || node?.entry.kind === "uncaptured") continue;
      differences.push({ path, before: node?.entry, after: node?.entry, ignored: node?.ignored });
    }
    const entryAt = (path: string): Manifest.Node["entry"] | undefined =>
      nodeOf(Manifest.find(later.children.get(ROOT), this.#inside(path) ?? ".."))?.entry;
    return withDatabases(differences, entryAt);
  }

  weigh(retainedSets: ReadonlyArray<Retained>): ReadonlyArray<number> {
    const inventory = this.#blobs.inventory();
    const ids = new Set<string>();
    return retainedSets.map((retained) => {
      let bytes = 0;
      Manifest.collectObjects(this.#blobs, retained, ids, (id) => (bytes += inventory.get(id) ?? 0));
      return bytes;
    });
  }

  sweep(retainedSets: ReadonlyArray<Retained>, horizon: number): void {
    const ids = new Set<string>();
    for (const retained of retainedSets) Manifest.collectObjects(this.#blobs, retained, ids);
    this.#blobs.remove({ allBut: ids }, horizon);
  }

  copiesIn(snapshots: ReadonlyArray<string>): ReadonlyArray<Copy> {
    return Manifest.copiesInSnapshots(this.#blobs, this.#options.root, snapshots);
  }

  remove(ids: ReadonlyArray<string>): void {
    this.#blobs.remove({ only: new Set(ids) }, Infinity);
    this.audit();
  }

  #root(): Manifest.Node | undefined {
    return this.#top.children.get(ROOT);
  }

  #find(path: string): ReturnType<typeof Manifest.find> {
    const inside = this.#inside(path);
    return inside === undefined || !this.#hasLooked ? "unknown" : Manifest.find(this.#root(), inside);
  }

  #nodes(): Iterable<readonly [string, Manifest.Node]> {
    const root = this.#root();
    return root === undefined ? [] : Manifest.descend(this.#options.root, root);
  }

  #inside(path: string): string | undefined {
    const { root, skipped } = this.#options;
    return skipped.some((directory) => isWithin(directory, path)) ? undefined : relative(root, path);
  }

  /** Nothing watches the directory above the root. */
  #isRootInPlace(): boolean {
    const [node, stat] = [this.#root(), this.#disk.stat(this.#options.root)];
    return node?.folder !== undefined && node.inode === stat?.inode && node.mode === stat.mode;
  }
}
