import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Foundation, foundation, type FoundationOptions } from "../../services/foundation.ts";
import type { Environment } from "../../services/ports/environment.ts";
import type { Files } from "../../services/ports/files.ts";
import type { Hasher } from "../../services/ports/hasher.ts";
import type { Subprocess } from "../../services/ports/subprocess.ts";
import type { SyntaxParser } from "../../services/ports/syntax-parser.ts";
import { User } from "../../services/ports/user.ts";
import type { EnvironmentOptions } from "./environment-options.ts";
import { nodeEnvironment } from "./environment.ts";
import { nodeFiles } from "./files.ts";
import { nodeHasher } from "./hasher.ts";
import { subprocessInEnvironment } from "./subprocess.ts";
import { nodeSyntaxParser } from "./parse/tree-sitter.ts";

export interface NodeOptions extends EnvironmentOptions, FoundationOptions {
  /** Where warnings and status lines go. Default: warnings to Effect's logger. */
  readonly user?: User["Service"] | undefined;
}

export type NodeFoundation = Foundation | Environment | Files | Hasher | Subprocess | SyntaxParser | User;

/** The user of the `belay` command and of `/promise`, which have no logger of an embedder's to write to. */
export const standardError: User["Service"] = {
  warn: (text) => Effect.sync(() => void process.stderr.write(`${text}\n`)),
  setStatus: () => Effect.void,
};

/** The shared ports on Node, and the shared services on them. */
export function nodeFoundation(options: NodeOptions = {}): Layer.Layer<NodeFoundation> {
  return Layer.mergeAll(foundation(options), subprocessInEnvironment).pipe(
    Layer.provideMerge(nodeEnvironment(options)),
    Layer.provideMerge([nodeFiles, nodeHasher, nodeSyntaxParser, Layer.succeed(User, options.user ?? standardError)]),
  );
}
