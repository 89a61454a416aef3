// The facts of `whose.ts`, as far as a look at the project and the text of the commands show them.
import { below } from "../../paths/path-sets.ts";
import { mainFileOf } from "../database.ts";
import { type FoundChange, type PathState, entryKey } from "../entry.ts";
import { hasToolsName } from "../not-ours.ts";
import { type Evidence, isPackageList } from "./evidence.ts";
import type { ChangeFacts } from "./whose.ts";

/** A command this quick owns what changed meanwhile. The user seldom saves a file in just that time. */
const QUICK_MS = 2000;
const BURST = { files: 10, withinMs: 1000 };

/** What else was going on while the commands ran. A field that is left out means "nothing of the kind". */
export interface Circumstances {
  /** How long the commands had been running. It is unset between calls. */
  readonly durationMs: number | undefined;
  /** What the user's `!` commands plainly write. */
  readonly usersWrites?: ReadonlyArray<string> | undefined;
  readonly hasGitMovedUnasked?: boolean | undefined;
  readonly changedByGit?: ReadonlySet<string> | undefined;
  readonly keepsChanging?: ((path: string) => boolean) | undefined;
  readonly isLastOutput?: ((change: FoundChange) => boolean) | undefined;
}

/** A rewrite of a file that is not covered, by the user's choice or for its size. Nothing is known of it. */
function isUncoveredRewrite({ before, after }: FoundChange): boolean {
  if (before?.kind !== "uncaptured" || after?.kind !== "uncaptured") return false;
  return before.isFile && (before.reason === "ignored" || before.reason === "excluded" || before.reason === "cache");
}

function inBursts(differences: ReadonlyArray<FoundChange>): Set<FoundChange> {
  const timed = differences
    .flatMap((change) => {
      const { changedAt: at, ignored, after } = change;
      return at === undefined || ignored === true || after?.kind === "directory" ? [] : { change, at };
    })
    .sort((a, b) => a.at - b.at);
  const found = new Set<FoundChange>();
  for (const [first, { at }] of timed.entries()) {
    const isBurst = (timed[first + BURST.files - 1]?.at ?? Infinity) - at <= BURST.withinMs;
    if (isBurst) for (const { change } of timed.slice(first, first + BURST.files)) found.add(change);
  }
  return found;
}

function aimOf(evidence: Evidence, differences: ReadonlyArray<FoundChange>): (change: FoundChange) => boolean {
  const [isWritten, isSwept] = [below(evidence.writes), below(evidence.swept)];
  const [aimed, handed] = [new Set(evidence.aimed), new Set(evidence.handed)];
  // A path that a program is given and that then appears is its output, as in `tar cf out.tar src`.
  const isNewlyNamed = below(
    differences.flatMap(({ path, before }) =>
      before === undefined && (handed.has(path) || aimed.has(path)) ? path : [],
    ),
  );
  const made = new Set(evidence.made);
  return ({ path, before, after }) =>
    isWritten(path) ||
    aimed.has(path) ||
    (evidence.installs && isPackageList(path)) ||
    (before === undefined && (isNewlyNamed(path) || made.has(path))) ||
    (after === undefined && isSwept(path));
}

/** `isHeldOpen` and `isLayoutOnly` are false, and `isNewOrAppended` holds for any file that grew: only the disk can tell. */
export function factsOf(
  found: ReadonlyArray<FoundChange>,
  evidence: Evidence,
  circumstances: Circumstances,
): Map<FoundChange, ChangeFacts> {
  const differences = found.filter((difference) => !isUncoveredRewrite(difference));
  const { durationMs, changedByGit, keepsChanging, isLastOutput } = circumstances;
  const isAimedAt = aimOf(evidence, differences);
  const isUsers = below(circumstances.usersWrites ?? []);
  const handed = new Set(evidence.handed);
  const bursts = inBursts(differences);
  const removed = new Set(differences.flatMap(({ before, after }) => (after === undefined ? entryKey(before) : [])));
  const hasOtherNames = (entry: PathState | undefined): boolean => entry?.kind === "file" && entry.inode !== undefined;
  const facts = (change: FoundChange): ChangeFacts => {
    const { path, before, after } = change;
    const isAimed = isAimedAt(change) || changedByGit?.has(path) === true;
    const hasMovedHere = after?.kind !== "directory" && removed.has(entryKey(after));
    return {
      isOutOfReach: evidence.isConfined && !isAimed && !hasOtherNames(before) && !hasOtherNames(after),
      isUsers: isUsers(path),
      isAimedAt: isAimed,
      hasGitMovedUnasked: circumstances.hasGitMovedUnasked === true && change.ignored !== true,
      isHeldOpen: false,
      keepsChanging: after !== undefined && keepsChanging?.(path) === true,
      isIgnored: change.ignored === true,
      isNamed: handed.has(mainFileOf(path)),
      isNewOrAppended: (before === undefined && !hasMovedHere) || change.hasGrown === true,
      isLastOutput: hasToolsName(path) || isLastOutput?.(change) === true,
      isBetweenCalls: durationMs === undefined,
      isGone: after === undefined,
      isLayoutOnly: false,
      isQuick: (durationMs ?? Infinity) < QUICK_MS,
      isInBurst: bursts.has(change),
    };
  };
  return new Map(differences.map((change) => [change, facts(change)]));
}
