// What a store's `format.json` says, and what the directories beside it are called.
import * as Option from "effect/Option";
import * as Schema from "effect/Schema";

export const FORMAT_FILE = "format.json";
export const FORMAT_VERSION = 3;
/** The user's `checkpoints.exclude` as the store was last swept of it, one pattern to a line. */
export const EXCLUDED_FILE = "excluded";

/** These keep a directory out of a repository of dot files, and out of backups. The tag's first line is a standard. */
export const PRIVATE_MARKS: Readonly<Record<string, string>> = {
  ".gitignore": "*\n",
  "CACHEDIR.TAG":
    "Signature: 8a477f597d28d172789f06886806bc55\n# pi-belay's checkpoints: plain copies of files, secrets included.\n",
};

export interface Format {
  readonly version: number;
  /** It changes when the store is begun anew. */
  readonly id: string;
  readonly root: string | undefined;
  readonly keepDays: number | undefined;
  /** When a process last began to use it. */
  readonly openedAt: number | undefined;
}

const anything = Schema.optional(Schema.Unknown);
const decode = Schema.decodeUnknownOption(
  Schema.fromJsonString(
    Schema.Struct({ version: Schema.Int, id: anything, root: anything, keepDays: anything, openedAt: anything }),
  ),
);
const amount = (value: unknown): number | undefined => (typeof value === "number" && value > 0 ? value : undefined);

/** `undefined` if it is damaged. Of a newer format, only the version can be understood. */
export function readFormat(text: string): Format | undefined {
  const { version = 0, id, root, keepDays, openedAt } = Option.getOrUndefined(decode(text)) ?? {};
  if (version < 1 || (version <= FORMAT_VERSION && typeof id !== "string")) return undefined;
  return {
    version,
    id: String(id),
    root: typeof root === "string" ? root : undefined,
    keepDays: amount(keepDays),
    openedAt: amount(openedAt),
  };
}

export function formatText(format: Omit<Format, "version">): string {
  return `${JSON.stringify({ version: FORMAT_VERSION, ...format })}\n`;
}

export function storeName(projectName: string, pathHash: string): string {
  return `${projectName.replace(/[^\w-]+/g, "_").slice(0, 32)}-${pathHash.slice(0, 16)}`;
}

/** Beside a store lie one that is being begun, one that was set aside, and the bin into which one is dropped. */
export type StoreStage = "new" | "damaged" | "dropped";

export function stagedName(store: string, stage: StoreStage, tag: string | number): string {
  return `${store}.${stage}-${tag}`;
}

export interface StoreName {
  readonly store: string;
  readonly stage: StoreStage | undefined;
}

/** `undefined` for a name that we never give. */
export function parseStoreName(name: string): StoreName | undefined {
  const [, store, stage] = /^([\w-]{0,32}-[0-9a-f]{16})(?:\.(new|damaged|dropped)-[0-9a-z]+)?$/.exec(name) ?? [];
  if (store === undefined) return undefined;
  return { store, stage: stage === "new" || stage === "damaged" || stage === "dropped" ? stage : undefined };
}

/** Eight characters, of which the first is a letter, so that it is never taken for a checkpoint's number. */
export function idFrom(fraction: number): string {
  return Math.floor((10 + 26 * fraction) * 36 ** 7).toString(36);
}
