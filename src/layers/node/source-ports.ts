import * as Layer from "effect/Layer";
import type { Environment } from "../../services/ports/environment.ts";
import type { ScriptParser } from "../../services/ports/script-parser.ts";
import { nodeScriptParser } from "./parse/oxc.ts";
import { nodeSubprocess } from "./subprocess.ts";

/** What `Sources.layer` needs beyond the foundation. */
export const nodeSourcePorts: Layer.Layer<ScriptParser, never, Environment> = Layer.provide(
  nodeScriptParser,
  nodeSubprocess,
);
