import * as Context from "effect/Context";
import type { Outline } from "../../domain/source/outline.ts";

/** Outlines a project's source files before they are asked for. */
export interface OutlineReader {
  /** These files will be taken in this order. It is called once. */
  begin(paths: ReadonlyArray<string>, mayBeRough: boolean): void;
  /** The outline of a file whose turn has not come. `undefined` leaves the file to the caller. It never rejects. */
  peek(path: string): Promise<Outline | undefined>;
  /** The same in the file's turn, after which it is forgotten. */
  take(path: string): Promise<Outline | undefined>;
}

/** Only a command that has the process to itself provides one. */
export const ReadAhead: Context.Reference<OutlineReader | undefined> = Context.Reference("pi-belay/ReadAhead", {
  defaultValue: (): OutlineReader | undefined => undefined,
});
