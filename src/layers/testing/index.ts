// `pi-belay/testing`. Every name here is kept for good.
import * as Layer from "effect/Layer";
import * as TestClock from "effect/testing/TestClock";
import { type BelayServices, embedded, type EmbeddingOptions } from "../../services/embedded.ts";
import { testServices } from "./belay.ts";
import type { TestOptions, TestProject } from "./foundation.ts";
import type { MemoryRepository } from "./memory-git.ts";

export type { MemoryDisk } from "./memory-disk.ts";

export type TestBelayOptions = TestOptions & EmbeddingOptions;

export interface TestBelay extends TestProject<BelayServices> {
  /** Git's history of the project. */
  readonly repository: Pick<MemoryRepository, "commit" | "checkout">;
}

/** pi-belay on a project in memory, with scripted programs. Its time is a `TestClock`, which the layer provides. */
export function testBelay(options: TestBelayOptions = {}): TestBelay {
  const project = testServices(options);
  const layer = embedded(options).pipe(Layer.provideMerge(project.layer), Layer.provideMerge(TestClock.layer()));
  return { ...project, layer };
}
