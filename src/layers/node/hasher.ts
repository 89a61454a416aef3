import * as Layer from "effect/Layer";
import { Hasher } from "../../services/ports/hasher.ts";
import { idOf } from "./store/loose.ts";

export const nodeHasher: Layer.Layer<Hasher> = Layer.succeed(Hasher, {
  blobId: (content) => idOf(typeof content === "string" ? Buffer.from(content) : content),
});
