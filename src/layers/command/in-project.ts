import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Reply } from "../../domain/commands/reply.ts";
import type { Given } from "../../domain/commands/verbs.ts";
import type { CommandHost } from "../../services/commands/command-host.ts";
import { PROJECT_VERBS, type ProjectVerb } from "../../services/commands/project-verbs.ts";
import { gatesLayer } from "../../services/gates/gates.ts";
import { inspectorLayer } from "../../services/gates/tree/inspector.ts";
import { type OutlineReader, ReadAhead } from "../../services/ports/read-ahead.ts";
import { rulesLayer } from "../../services/rules/rules.ts";
import { servicesIn } from "./services.ts";

export function runInProject(
  verb: ProjectVerb,
  given: Given,
  host: CommandHost,
  reader?: OutlineReader,
): Promise<Reply> {
  const layer = Layer.provideMerge(Layer.mergeAll(gatesLayer, inspectorLayer, rulesLayer), servicesIn("."));
  return PROJECT_VERBS[verb](given, host).pipe(
    Effect.provideService(ReadAhead, reader),
    Effect.provide(layer),
    Effect.runPromise,
  );
}
