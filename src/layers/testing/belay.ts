import * as Layer from "effect/Layer";
import { type AllParts, allParts } from "../../services/layer.ts";
import type { NodeFoundation } from "../node/foundation.ts";
import { testCheckpointPorts } from "./checkpoint-ports.ts";
import { testFoundation, type TestOptions, type TestProject } from "./foundation.ts";
import { MemoryRepository } from "./memory-git.ts";
import { testSourcePorts } from "./source-ports.ts";

/** Every service, on a project in memory. */
export function testServices(
  options: TestOptions = {},
): TestProject<AllParts | NodeFoundation> & { readonly repository: MemoryRepository } {
  const project = testFoundation(options);
  const repository = new MemoryRepository(project.disk, project.root);
  const layer = allParts.pipe(
    Layer.provide([testCheckpointPorts(project.disk), repository.layer, testSourcePorts]),
    Layer.provideMerge(project.layer),
  );
  return { ...project, repository, layer };
}
