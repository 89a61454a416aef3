import type * as Effect from "effect/Effect";
import type { Fault } from "../ports/fault.ts";

/** One state of a regular file or a link. */
export interface FileVersion {
  readonly kind: "file" | "link";
  /** Git's blob id of the content or of the link's target; `undefined` if it was not read. */
  readonly blobId: string | undefined;
  /** `undefined` if the content was not kept. */
  readonly bytes: Effect.Effect<Uint8Array | undefined, Fault>;
}

/** A file or link that a call changed; a side is `undefined` where it did not exist. Equal ids mean a new mode. */
export interface ChangedFile {
  readonly path: string;
  readonly before: FileVersion | undefined;
  readonly after: FileVersion | undefined;
  /** It changed while the call ran, but the user or another program may have done it. */
  readonly isUnsure?: boolean | undefined;
}
