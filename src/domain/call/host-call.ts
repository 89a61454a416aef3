// What a host tells of a call. `/promise` exports these types, so this file imports nothing.

/** A call as the model wrote it. */
export interface ToolCall {
  /** Unique among the calls that are under way. */
  readonly id: string;
  readonly tool: string;
  readonly input: Readonly<Record<string, unknown>>;
  /** Without it, the tool and its fields are taken to go by pi's names, or else are known by their shape. */
  readonly does?: Description | undefined;
  /** The call of the script that made this call. The model does not see a nested result. */
  readonly parentId?: string | undefined;
  /** The tool declares that it changes nothing, as with MCP's `readOnlyHint`. */
  readonly isReadOnly?: boolean | undefined;
  /** A permission check may still see what `replace` puts into the input, so rtk rewrites only with `rtk.enabled: true`. */
  readonly isJudgedLater?: boolean | undefined;
}

/** Counted from 1. Without a `count`, to the end of the file. */
export interface Lines {
  readonly first: number;
  readonly count?: number | undefined;
}

/** `oldText` must stand once in the text, unless `all`. An empty one fills a file that is empty or missing. */
export interface Replacement {
  readonly oldText: string;
  readonly newText: string;
  readonly all?: boolean | undefined;
}

/** One step of a patch, taken after those before it. */
export type PatchStep =
  | { readonly _tag: "Write"; readonly path: string; readonly content: string }
  | { readonly _tag: "Edit"; readonly path: string; readonly replacements: ReadonlyArray<Replacement> }
  | { readonly _tag: "Move"; readonly path: string; readonly to: string }
  | { readonly _tag: "Remove"; readonly path: string };

/** What a call does, whatever its tool and fields are named. A path is absolute, or relative to the agent's directory. */
export type Description =
  /** Without `lines`, the result's text is compared with the file. */
  | { readonly _tag: "Read"; readonly path: string; readonly lines?: Lines | undefined }
  | { readonly _tag: "Write"; readonly path: string; readonly content: string }
  /** Each replacement is made in the result of the one before. Without them, pass `beforeCall` an `ApplyEdit`. */
  | { readonly _tag: "Edit"; readonly path: string; readonly replacements?: ReadonlyArray<Replacement> | undefined }
  /** `patch` is a text in the format of `apply_patch`, or a list of steps. Its paths start from `directory`. */
  | {
      readonly _tag: "Patch";
      readonly patch: string | ReadonlyArray<PatchStep>;
      readonly directory?: string | undefined;
    }
  /** rtk rewrites the command only if `field` names where the input has it. */
  | {
      readonly _tag: "Shell";
      readonly command: string;
      readonly directory?: string | undefined;
      readonly field?: string | undefined;
    }
  /** It searches or lists a directory or a file. */
  | { readonly _tag: "Search"; readonly path?: string | undefined }
  /** It changes no file. */
  | { readonly _tag: "Nothing" }
  /** It acts only through calls that name it as their `parentId`. */
  | { readonly _tag: "Script" }
  /** It may change any file, and is known to rewrite `path`. */
  | { readonly _tag: "Other"; readonly path?: string | undefined };

export interface ToolResult {
  /** All the text that the tool gave. */
  readonly text: string;
  readonly isError: boolean;
  /** What a read has shown, if that is not what the call said. */
  readonly lines?: Lines | undefined;
  /** Its pictures, each as its data or a hash of that. Results whose pictures differ are no repeats. */
  readonly images?: ReadonlyArray<string> | undefined;
  /** The call ran without the fields that its verdict gave in `replace`. */
  readonly isUnreplaced?: boolean | undefined;
}
