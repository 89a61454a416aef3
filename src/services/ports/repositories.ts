import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";

/** What checkpoints ask of git. Without git, or outside a repository that it accepts, the answers are empty. */
export class Repositories extends Context.Service<
  Repositories,
  {
    /** The commit that is checked out, then a space and its branch, if it is on one. */
    head(top: string): Effect.Effect<string | undefined>;
    /** Absolute paths of the tracked files, or of those among them that the repository's own rules ignore. */
    tracked(top: string, which: "all" | "ignored"): Effect.Effect<ReadonlyArray<string>>;
  }
>()("pi-belay/Repositories") {}
