import { createHash } from "node:crypto";
import * as Layer from "effect/Layer";
import { Hasher } from "../../services/ports/hasher.ts";

export const nodeHasher: Layer.Layer<Hasher> = Layer.succeed(Hasher, {
  blobId: (content) =>
    createHash("sha1")
      .update(`blob ${Buffer.byteLength(content)}\0`)
      .update(content)
      .digest("hex"),
});
