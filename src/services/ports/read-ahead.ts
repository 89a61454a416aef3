import * as Context from "effect/Context";
import type { Outline } from "../../domain/source/outline.ts";

/** Sketches a project's scripts before they are asked for. */
export interface Reader {
  /** These may be asked for, in this order. It is called once. */
  begin(paths: ReadonlyArray<string>): void;
  /** The outline, which may be rough. `undefined` leaves the file to the caller. It never rejects. */
  take(path: string): Promise<Outline | undefined>;
}

/** Only a command that has the process to itself provides one. */
export const ReadAhead: Context.Reference<Reader | undefined> = Context.Reference("pi-belay/ReadAhead", {
  defaultValue: (): Reader | undefined => undefined,
});
