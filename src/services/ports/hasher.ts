import * as Context from "effect/Context";

export class Hasher extends Context.Service<
  Hasher,
  {
    /** The id that git gives a blob of these bytes (SHA-1, in hex). Text is hashed as UTF-8. */
    blobId(content: Uint8Array | string): string;
  }
>()("pi-belay/Hasher") {}
