/** One simple command, seen through `rtk`, `sudo`, `env`, `sh -c` and the like. */
export interface ShellCommand {
  /** The base name, or `undefined` where the text does not show it. */
  readonly program: string | undefined;
  /** Unquoted; `undefined` for a word that depends on a variable or a substitution. */
  readonly args: ReadonlyArray<string | undefined>;
  /** The programs that it was seen through, outermost first. */
  readonly wrappers: ReadonlyArray<string>;
  /** Where it runs, following `cd`, if the text shows that. */
  readonly directory: string | undefined;
}

/** A change that the text of a command plainly asks for. */
export interface ShellWrite {
  readonly path: string;
  /**
   * `content` writes through a link at `path`, and `entry` creates or replaces `path` itself.
   * `removal` removes or moves `path` and all below it.
   */
  readonly kind: "content" | "entry" | "removal";
  /** What does it, for a message: `rm`, `sed -i`, `>`. */
  readonly by: string;
}

/** What the text of a shell command shows. Paths are absolute, with wildcards expanded and links not followed. */
export interface ShellScript {
  /** False if the text did not parse whole, or asked for more work than we spend on one command. */
  readonly complete: boolean;
  readonly commands: ReadonlyArray<ShellCommand>;
  /** Each argument and redirection target read as a path, whether or not it exists. */
  readonly named: ReadonlyArray<string>;
  readonly writes: ReadonlyArray<ShellWrite>;
  /** Files that a here-document replaces whole, and the text it gives them. */
  readonly hereDocuments: ReadonlyArray<{ readonly path: string; readonly content: string }>;
  /** Targets of `cd` and `pushd`. */
  readonly entered: ReadonlyArray<string>;
  /** Some `cd` has a target that the text does not show. */
  readonly entersUnknown: boolean;
  /** Where standard output goes other than to the caller. */
  readonly diverts: ReadonlyArray<"pipe" | "file" | "substitution">;
  readonly setsPath: boolean;
  /** It lets time pass: `sleep`, `wait`, `watch` and the like. */
  readonly waits: boolean;
}
