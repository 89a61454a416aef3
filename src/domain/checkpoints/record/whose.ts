// Whose a change is that happened while a command or another extension's tool ran.

export type Whose = "agent" | "foreign" | "unsure" | "live" | "output";

export interface ChangeFacts {
  /** The command provably writes only other paths. */
  readonly isOutOfReach: boolean;
  /** A `!` command of the user's plainly writes it. `rivals.ts` does the same for other conversations. */
  readonly isUsers: boolean;
  /** The command plainly writes it, names it in inline code or in a script that the run wrote, or git or an installer changes it by nature. */
  readonly isAimedAt: boolean;
  /** HEAD or the stash moved, though the command's text runs no git that could move it. */
  readonly hasGitMovedUnasked: boolean;
  readonly isHeldOpen: boolean;
  /** It changed between the run's last few calls too. */
  readonly keepsChanging: boolean;
  readonly isIgnored: boolean;
  /** The command has it as an argument. */
  readonly isNamed: boolean;
  readonly isNewOrAppended: boolean;
  /** The same command wrote it last time and nothing has changed it since, or it has a tool's name such as `.coverage`. */
  readonly isLastOutput: boolean;
  /** No call was running, only a job that an earlier one left in the background. */
  readonly isBetweenCalls: boolean;
  readonly isGone: boolean;
  readonly isLayoutOnly: boolean;
  /** The command took under 2 s. */
  readonly isQuick: boolean;
  /** It is one of ten files, not ignored, that changed within a second. */
  readonly isInBurst: boolean;
}

/** The first row that fits decides. */
export function whose(change: ChangeFacts): Whose {
  if (change.isOutOfReach || change.isUsers) return "foreign";
  if (change.isAimedAt) return "agent";
  if (change.hasGitMovedUnasked) return "unsure";
  if (change.isHeldOpen || change.keepsChanging) return "live";
  if (change.isIgnored && !change.isNamed && change.isNewOrAppended) return "live";
  if (change.isIgnored && change.isLastOutput) return "output";
  if (change.isBetweenCalls) return "unsure";
  if (change.isGone || change.isLayoutOnly) return "agent";
  if (change.isQuick || change.isInBurst) return "agent";
  return "unsure";
}

/** Whether a fact that is costly to learn could change the answer. */
export function dependsOn(change: ChangeFacts, fact: keyof ChangeFacts): boolean {
  return whose({ ...change, [fact]: true }) !== whose({ ...change, [fact]: false });
}
