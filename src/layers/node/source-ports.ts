import type * as Layer from "effect/Layer";
import type { ScriptParser } from "../../services/ports/script-parser.ts";
import { inChild, inThread } from "./parse/apart.ts";
import { scriptParser } from "./parse/oxc.ts";

/** What `sourcesLayer` needs beyond the foundation. */
export const nodeSourcePorts: Layer.Layer<ScriptParser> = scriptParser(inChild);

/** The same for layers that may start no process. */
export const sourcePortsInProcess: Layer.Layer<ScriptParser> = scriptParser(inThread);
