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
  /** It destroys no bytes: `>>`, `tee -a`, `touch`, `chmod`. Unset if the command also overwrites the path. */
  readonly keepsContent?: true;
  /** It changes no bytes at all: `touch`, `chmod`, `chown`. */
  readonly onlyMetadata?: true;
}

/** A use of git that may change the repository. */
export interface GitCommand {
  /** The subcommand, such as `commit`; empty where the text does not show it. */
  readonly action: string;
  readonly args: ReadonlyArray<string | undefined>;
  /** Where it runs, following `cd` and `-C`. */
  readonly directory: string | undefined;
}

/** A recursive removal whose target neither the text nor the environment shows, as in `rm -rf "$(cat list)"`. */
export interface UnknownRemoval {
  /** As the command has it. */
  readonly text: string;
  /** The directory that the word plainly starts with: `/tmp` for `/tmp/build-$$`. */
  readonly within: string | undefined;
}

/** A place where a command removes, moves or overwrites files that it does not name one by one. */
export interface Sweep {
  readonly path: string;
  /** All that lies below is meant, and no filter picks among it. */
  readonly isWhole: boolean;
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
  /** It provably changes no file. */
  readonly readOnly: boolean;
  /** It provably changes nothing but what lies at or below the paths in `writes`, and directories that it makes. */
  readonly confined: boolean;
  /** It may read or remove files that its text does not name. */
  readonly opaque: boolean;
  /** Paths given to a program that is not known to only read them, or quoted in inline code. They need not exist. */
  readonly handed: ReadonlyArray<string>;
  /** Those of `handed` that it means to change: quoted in inline code, after `--output`, or given with `--fix`. */
  readonly aimed: ReadonlyArray<string>;
  /** The directories that it plainly makes. */
  readonly made: ReadonlyArray<string>;
  readonly unknownRemovals: ReadonlyArray<UnknownRemoval>;
  /** Set if it leaves a job running, by `&` with no `wait`: the paths that the job plainly writes or removes. */
  readonly jobWrites: ReadonlyArray<string> | undefined;
  readonly git: ReadonlyArray<GitCommand>;
  /** Each plain move. `to` is the path of the arrival itself, if the text shows it. */
  readonly moves: ReadonlyArray<{ readonly from: string; readonly to: string | undefined }>;
  /** Where it removes, moves or overwrites files that `writes` does not list.  */
  readonly sweeps: ReadonlyArray<Sweep>;
}

/** Stands for a command that could not be read, and so may do anything. */
export const UNREAD_SCRIPT: ShellScript = {
  complete: false,
  commands: [],
  named: [],
  writes: [],
  hereDocuments: [],
  entered: [],
  entersUnknown: false,
  diverts: [],
  setsPath: false,
  waits: false,
  readOnly: false,
  confined: false,
  opaque: true,
  handed: [],
  aimed: [],
  made: [],
  unknownRemovals: [],
  jobWrites: undefined,
  git: [],
  moves: [],
  sweeps: [],
};
