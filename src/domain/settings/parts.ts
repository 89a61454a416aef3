// The six parts. `/promise` exports `Part`, and `belay --help` lists them, so this file imports nothing.

/** A part as users may write it: `snapshots` is another name for `checkpoints`. */
export type Part = "gates" | "rules" | "rtk" | "freshness" | "checkpoints" | "snapshots" | "loop";
export type PartId = Exclude<Part, "snapshots">;

export const PARTS: ReadonlyArray<PartId> = ["gates", "rules", "rtk", "freshness", "checkpoints", "loop"];
export const PART_NAMES: ReadonlyArray<Part> = [...PARTS, "snapshots"];

export function partNamed(name: string): PartId | undefined {
  return name === "snapshots" ? "checkpoints" : PARTS.find((part) => part === name);
}
