// `/promise` exports this type, so this file imports nothing.

/** What the agent around pi-belay has, and what it does by itself. */
export interface HostOptions {
  /** What its user types for these, as messages should name it. Default: the `belay` command. */
  readonly commands?:
    | {
        readonly undo?: string | undefined;
        readonly redo?: string | undefined;
        readonly checkpoints?: string | undefined;
        readonly guard?: string | undefined;
        readonly gates?: string | undefined;
        readonly rules?: string | undefined;
        readonly rtk?: string | undefined;
      }
    | undefined;
  /** The rule folders that it loads itself, such as `.claude/rules`. */
  readonly ruleFolders?: ReadonlyArray<string> | undefined;
  /** The names of context files, of which it loads the first that a directory has. */
  readonly contextFiles?: ReadonlyArray<string> | undefined;
  /** The context files that it loads beside that one, such as `CLAUDE.local.md`. */
  readonly otherContextFiles?: ReadonlyArray<string> | undefined;
  /** Its user has told it to load no context files, so those of the agent's directory are not sent either. */
  readonly declinesContextFiles?: boolean | undefined;
  /** Its `read`, `edit` and `write` are pi's, and it checks each call's input against its tool. */
  readonly hasPiTools?: boolean | undefined;
  /** Gives the text that it runs before each shell command, in the same shell. */
  readonly commandPrefix?: (() => string) | undefined;
  /** It can add text only to a result, so `afterCall` also gives what `endTurn` would. */
  readonly addsOnlyToResults?: boolean | undefined;
  /** It refuses by itself to change a file that has changed since it was read. */
  readonly refusesStaleFiles?: boolean | undefined;
  /** With `false`, each call is a turn of its own, and `beginTurn` and `endTurn` need not be called. */
  readonly hasTurns?: boolean | undefined;
}
