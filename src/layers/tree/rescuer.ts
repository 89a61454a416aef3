// Saves what commands are about to destroy where the manifest does not reach, and follows those paths while they run.
import { ancestors, isWithin, parent } from "../../domain/paths/paths.ts";
import { databaseFiles } from "../../domain/checkpoints/database.ts";
import { type PathChange, type FoundChange, type PathState, same } from "../../domain/checkpoints/entry.ts";
import { isRepositoryData } from "../../domain/checkpoints/not-ours.ts";
import type { Endangered, Threat } from "../../domain/checkpoints/record/rescue.ts";
import type { Rescued, RescueRequest } from "../../services/ports/tree-scanner.ts";
import { type Blobs, entryWithoutContent, isRacy, saveFiles, type Stat, statOrNothing, uncaptured } from "./disk.ts";
import {
  type Allowance,
  type UncoveredPath,
  type RescueGround,
  isAllMadeSince,
  measure,
  type RescueUnit,
  partsOf,
  reasonsAbove,
} from "./uncovered.ts";

/** The share of the budget for paths that a command may well leave alone, since they are copied before each such command. */
const SMALL_SHARE = 0.1;
const BY_URGENCY: ReadonlyArray<Threat> = ["destroyed", "swept", "appended", "sifted", "touched", "made", "named"];

interface Followed {
  readonly entry: PathState | undefined;
  /** Empty where it changed too lately to tell. */
  readonly stamp: string;
  readonly ignored: boolean;
  /** The store does not hold the content that `entry` names. */
  readonly isHashOnly?: boolean;
  /** For a path that is not saved, what a look reports: only that it is `gone`, any `changed` stamp, or an `assumed` change. */
  readonly news?: "gone" | "changed" | "assumed";
}

const allowanceOf = ({ maxBytes, maxFiles }: RescueRequest, share: number): Allowance => ({
  bytes: maxBytes * share,
  files: maxFiles * share,
  directories: maxFiles * share,
});

/** A directory's stamp says nothing of what is in it, but a removal in it moves its time. */
const overBudget = (stat: Stat): PathState => ({
  ...uncaptured(stat, "budget"),
  stamp: `${stat.inode}:${stat.size}:${stat.modified}`,
});

/** A sweep such as `git clean` takes what is ignored, and hardly ever a large tracked file. */
const isDoomed = (threat: Threat, { reason }: RescueUnit): boolean =>
  threat === "destroyed" || (threat === "swept" && reason !== "large");

/** Of a file that was only hashed, a change of mode can be taken back, and a change of content cannot. */
function stateBefore({ entry, isHashOnly }: Followed, now: Followed): PathState | undefined {
  if (isHashOnly !== true || entry?.kind !== "file" || (now.entry?.kind === "file" && now.entry.id === entry.id))
    return entry;
  return { kind: "uncaptured", reason: "outside", isFile: true, stamp: entry.id };
}

export class Rescuer {
  readonly #ground: RescueGround;
  readonly #maxFileBytes: number;
  readonly #followed = new Map<string, Followed>();
  /** Where the commands may make something. */
  readonly #targets = new Map<string, Threat>();
  #request: RescueRequest | undefined;

  constructor(ground: RescueGround, maxFileBytes: number) {
    this.#ground = ground;
    this.#maxFileBytes = maxFileBytes;
  }

  /** `undefined` for a path that is not followed. */
  entryAt(path: string): PathState | undefined {
    return this.#followed.get(path)?.entry;
  }

  release(): void {
    this.#followed.clear();
    this.#targets.clear();
    this.#request = undefined;
  }

  save(request: RescueRequest, blobs: Blobs): Rescued {
    this.#request = request;
    const whole = allowanceOf(request, 1);
    const small = allowanceOf(request, SMALL_SHARE);
    const saved: Array<PathChange> = [];
    const doomed: Array<string> = [];
    const unsaved: Array<string> = [];
    const spared: Array<string> = [];
    const pending = request.endangered.toSorted((a, b) => BY_URGENCY.indexOf(a.threat) - BY_URGENCY.indexOf(b.threat));
    const met = new Set<string>();
    const runStart = this.#ground.disk.now() - request.runAgeMs;

    const take = (part: RescueUnit, threat: Threat, survives: boolean): void => {
      const { path, reason } = part;
      const stat = met.has(path) ? undefined : statOrNothing(this.#ground.disk, path);
      if (stat === undefined || this.#isSpared(path) || (isRepositoryData(path) && threat !== "destroyed")) return;
      const ignored = reason === "ignored" || reason === "live" || (threat !== "destroyed" && reason === "outside");
      const isWanted = threat !== "made" && (threat !== "named" || reason === "live");
      const allowance = isDoomed(threat, part) || reason === "live" ? whole : small;
      const isClosed = (below: string): boolean => !isWanted || part.isShallow === true || this.#isSpared(below);
      const found = measure(this.#ground, path, isWanted ? allowance : allowanceOf(request, Infinity), isClosed);
      const [top] = found ?? [];
      if (top?.reason === "cache") spared.push(path);
      const isMissed = isDoomed(threat, part) && (found !== undefined || !isAllMadeSince(this.#ground, path, runStart));
      if (isMissed && !survives && top?.reason === undefined) (found === undefined ? unsaved : doomed).push(path);
      if (found === undefined && isDoomed(threat, part) && !isMissed) spared.push(path);
      else if (found === undefined && isMissed) {
        this.#follow(path, {
          entry: overBudget(stat),
          stamp: "",
          ignored,
          news: threat === "swept" ? "assumed" : "changed",
        });
      } else if (found === undefined || (!isWanted && top?.reason === undefined)) {
        this.#follow(path, { entry: uncaptured(stat, reason), stamp: "", ignored, news: "gone" });
      } else {
        const unmet = found.filter((one) => !met.has(one.path));
        const isHashOnly = threat === "touched";
        for (const [below, followed] of this.#capture(unmet, { ignored, isHashOnly }, blobs)) {
          this.#follow(below, followed);
          if (!isHashOnly) saved.push({ path: below, before: followed.entry });
        }
        if (stat.kind === "file" && !isHashOnly) pending.push(...this.#companionsOf(path, threat));
      }
      for (const item of isWanted ? (found ?? [{ path }]) : []) met.add(item.path);
    };

    const reasonAbove = reasonsAbove(this.#ground);
    for (const { path, threat, movedTo } of pending) {
      const reason = this.#isSpared(path) ? "cache" : reasonAbove(path);
      if (reason === "cache") spared.push(path);
      if (reason !== undefined) continue;
      if (!this.#targets.has(path)) this.#targets.set(path, threat);
      const parts = threat === "named" || threat === "made" ? this.#ownPart(path) : partsOf(this.#ground, path);
      const survives = movedTo !== undefined && !this.#isSpared(movedTo) && reasonAbove(movedTo) === undefined;
      for (const part of parts) take(part, threat, survives);
    }
    const { written, fault } = blobs.flush();
    return { saved, unsaved: fault === undefined ? unsaved : [...unsaved, ...doomed], spared, written, fault };
  }

  /** The differences of a look, with what we know better of the followed paths. */
  revisit(differences: ReadonlyArray<FoundChange>, blobs: Blobs): ReadonlyArray<FoundChange> {
    if (this.#request === undefined) return differences;
    const merged = new Map(differences.map((difference) => [difference.path, difference]));
    const before = new Map(this.#followed);
    const allowance = allowanceOf(this.#request, 1);
    for (const path of [...before.keys()].sort()) this.#update(path, allowance, blobs);
    this.#discover(before, allowance, blobs);
    for (const [path, now] of this.#followed) {
      const seen = merged.get(path);
      const old = before.get(path);
      if (old === undefined && seen?.before?.kind === "uncaptured" && seen.before.reason !== "live") continue;
      if (old?.news === "gone" && seen !== undefined) continue;
      const was = old === undefined ? seen?.before : stateBefore(old, now);
      const after =
        seen?.after !== undefined && now.entry?.kind === "uncaptured" && now.news === undefined
          ? seen.after
          : now.entry;
      if (same(was, after) || (was?.kind === "uncaptured" && was.reason === "session")) merged.delete(path);
      else merged.set(path, { ...seen, path, before: was, after, ignored: seen?.ignored === true || now.ignored });
    }
    return [...merged.values()];
  }

  #follow(path: string, followed: Followed): void {
    const known = this.#followed.get(path);
    // Where two calls overlap, the copy that the first one saved stays, since it is from before both.
    if (known === undefined || known.news !== undefined || known.entry === undefined)
      this.#followed.set(path, followed);
  }

  #update(path: string, allowance: Allowance, blobs: Blobs): void {
    const old = this.#followed.get(path);
    const above = this.#followed.get(parent(path));
    // What lay in a directory has gone with it, whatever a link in its place now leads to.
    const isCutOff = above !== undefined && above.entry?.kind !== "directory" && above.news === undefined;
    const stat = isCutOff ? undefined : statOrNothing(this.#ground.disk, path);
    if (old === undefined || (stat !== undefined && old.stamp !== "" && old.stamp === this.#stampOf(stat))) return;
    const { entry, ignored, news, isHashOnly = false } = old;
    if (stat === undefined) this.#followed.set(path, { entry: undefined, stamp: "", ignored });
    else if (news === "assumed") {
      this.#followed.set(path, { ...old, entry: { ...uncaptured(stat, "budget"), stamp: "swept" }, news: "gone" });
    } else if (news === "changed") this.#followed.set(path, { ...old, entry: overBudget(stat) });
    else if (entry?.kind !== "uncaptured") {
      const tooLarge = stat.kind === "file" && (allowance.bytes -= stat.size) < 0 ? "large" : undefined;
      // A repository that was made again is another one, however much the two have in common.
      const reason = isRepositoryData(path) ? "repository" : stat.kind === "other" ? "special" : tooLarge;
      for (const [, now] of this.#capture([{ path, stat, reason }], { ignored, isHashOnly }, blobs))
        this.#followed.set(path, now);
    }
  }

  /** Follows what has appeared at the targets, where we know that nothing was. */
  #discover(before: ReadonlyMap<string, Followed>, allowance: Allowance, blobs: Blobs): void {
    const isOpaque = (path: string): boolean => before.get(path)?.entry?.kind === "uncaptured";
    const savedSizes = new Set(Array.from(before.values(), ({ entry }) => entry?.kind === "file" && entry.size));
    const reasonAbove = reasonsAbove(this.#ground);
    for (const [target, threat] of this.#targets) {
      if (threat === "swept" || threat === "sifted" || reasonAbove(target) !== undefined) continue;
      for (const part of threat === "destroyed" ? partsOf(this.#ground, target) : this.#ownPart(target)) {
        const { path, reason } = part;
        // That a directory is named tells nothing of what is in it, so only a target below it can.
        const isHidden = ancestors(path).some(
          (above) => isOpaque(above) && (isWithin(target, above) || before.get(above)?.news === undefined),
        );
        if (isHidden || this.#isSpared(path) || (threat === "named" && reason !== "live")) continue;
        const isClosed = (below: string): boolean =>
          threat === "made" ||
          part.isShallow === true ||
          isRepositoryData(below) ||
          isOpaque(below) ||
          this.#isSpared(below);
        const stat = statOrNothing(this.#ground.disk, path);
        const found =
          stat && (measure(this.#ground, path, allowance, isClosed) ?? [{ path, stat, reason: "budget" } as const]);
        const arrivals = (found ?? []).flatMap((item): Array<UncoveredPath> => {
          const { kind, size } = item.stat;
          // Over the cap, only what may be a saved file in a new place is worth a copy.
          const isLarge = kind === "file" && size > this.#maxFileBytes && !savedSizes.has(size);
          const left = item.reason ?? (isRepositoryData(item.path) ? "repository" : isLarge ? "large" : undefined);
          return left === "session" || this.#followed.has(item.path) ? [] : [{ ...item, reason: left }];
        });
        for (const [below, followed] of this.#capture(arrivals, { ignored: reason !== "large" }, blobs))
          this.#followed.set(below, followed);
      }
    }
  }

  #capture(
    found: ReadonlyArray<UncoveredPath>,
    traits: Pick<Followed, "ignored" | "isHashOnly">,
    blobs: Blobs,
  ): Array<readonly [string, Followed]> {
    const { disk } = this.#ground;
    const files = found.filter(({ stat, reason }) => reason === undefined && stat.kind === "file");
    const unread = files.map(({ path, stat }) => ({ path, stat, isHashOnly: traits.isHashOnly }));
    const contents = new Map(saveFiles(disk, blobs, unread).map((entry, index) => [files[index], entry]));
    return found.map((item) => {
      const { path, stat, reason } = item;
      const entry =
        reason === undefined
          ? (contents.get(item) ?? entryWithoutContent(disk, path, stat, Infinity))
          : uncaptured(stat, reason);
      return [path, { entry, stamp: this.#stampOf(stat), ...traits }];
    });
  }

  /** The unit for the path itself, without those below it. A covered directory has none. */
  #ownPart(path: string): Array<RescueUnit> {
    const node = this.#ground.find(path);
    if (typeof node !== "string" && node.folder !== undefined) return [];
    const [first] = partsOf(this.#ground, path);
    return first === undefined ? [] : [first];
  }

  #companionsOf(path: string, threat: Threat): Array<Endangered> {
    const others = databaseFiles(path).filter((other) => !this.#targets.has(other));
    return others.map((other) => ({ path: other, threat: threat === "named" ? threat : "appended" }));
  }

  #isSpared(path: string): boolean {
    return this.#request?.spared.some((directory) => isWithin(directory, path)) === true;
  }

  #stampOf({ changed, modified, size, inode, mode }: Stat): string {
    return isRacy(changed, this.#ground.disk.now()) ? "" : [changed, modified, size, inode, mode].join();
  }
}
