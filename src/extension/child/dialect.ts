import type { Description, HostOptions, ToolSurroundings } from "../../domain/index.ts";
import { COMMANDS } from "./client.ts";
import type { HostStep } from "./protocol.ts";

/** How one host's calls are to be read. */
export interface HostDialect {
  readonly options: HostOptions;
  describe(this: void, before: Extract<HostStep, { step: "before" }>, surroundings: ToolSurroundings): Description;
}

/** A command's name in the host is ours with this in front, since both hosts have an `/undo` or the like of their own. */
export const COMMAND_PREFIX = "belay-";

export const SHARED_OPTIONS: HostOptions = {
  commands: Object.fromEntries(COMMANDS.map(({ name }) => [name.slice(COMMAND_PREFIX.length), `/${name}`])),
  addsOnlyToResults: true,
};

/** The fields are what the model wrote. The pipeline checks them, and takes a missing one for a fault. */
export function unchecked(does: { readonly _tag: Description["_tag"] } & Record<string, unknown>): Description {
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- the pipeline decodes every description before its use
  return does as Description;
}

/** Models send `null` or an empty text for a field that they mean to leave out. */
export const optionalText = (value: unknown): string | undefined =>
  typeof value === "string" && value !== "" ? value : undefined;

/** A read with `offset` and `limit`, in lines from 1. */
export function readOf(path: unknown, { offset, limit }: Readonly<Record<string, unknown>>): Description {
  return unchecked({ _tag: "Read", path, lines: { first: Number(offset) || 1, count: Number(limit) || undefined } });
}
