import * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Predicate from "effect/Predicate";
import * as Random from "effect/Random";
import * as TestClock from "effect/testing/TestClock";
import {
  DIALOGS,
  mustBe,
  type OptionChecks,
  PLATFORM,
  readOptions,
  SHARED_CHECKS,
  tableOf,
  TEXT,
} from "../../domain/settings/options.ts";
import { Undo } from "../../services/checkpoints/undo/undo.ts";
import {
  type BelayServices,
  embedded,
  type EmbeddingOptions,
  type HostServices,
  oncePerBuild,
  warnOfOptions,
} from "../../services/embedded.ts";
import { Commands } from "../../services/commands/commands.ts";
import { HostEvents } from "../../services/hosting/host-events.ts";
import { type AllParts, allParts } from "../../services/layer.ts";
import { Belay } from "../../services/pipeline/belay.ts";
import type { NodeFoundation } from "../node/foundation.ts";
import { sourcePortsInProcess } from "../node/source-ports.ts";
import { testCheckpointPorts } from "./checkpoint-ports.ts";
import { testFoundation, type TestOptions, type TestProject } from "./foundation.ts";
import { MemoryDisk } from "./memory-disk.ts";
import { MemoryRepository } from "./memory-git.ts";

export type TestBelayOptions = TestOptions & EmbeddingOptions;

export interface TestBelay extends TestProject<BelayServices | HostServices> {
  /** Git's history of the project. */
  readonly repository: Pick<MemoryRepository, "commit" | "checkout">;
}

const CHECKS: OptionChecks<TestBelayOptions> = {
  ...SHARED_CHECKS,
  files: tableOf("strings or bytes", (value) => Predicate.isString(value) || value instanceof Uint8Array),
  programs: tableOf("functions", Predicate.isFunction),
  disk: mustBe("the disk of an earlier testBelay", (value) => value instanceof MemoryDisk),
  launchDirectory: TEXT,
  platform: PLATFORM,
  dialogs: DIALOGS,
};

const testClock: Layer.Layer<never> = Layer.unwrap(
  Effect.map(Effect.service(Clock.Clock), (clock) => ("adjust" in clock ? Layer.empty : TestClock.layer())),
);

/** Each build on a disk has the next seed, so its ids are new there, and the same in every run of the test. */
const builds = new WeakMap<MemoryDisk, number>();

/** The service draws from `random`, and the test's own numbers stay as they were. */
function drawingFrom<Service extends object>(random: Random.Random, service: Service): Service {
  const seeded = (member: unknown): unknown => {
    if (Effect.isEffect(member)) return Effect.provideService(member, Random.Random, random);
    return Predicate.isFunction(member) ? (...args: Array<unknown>) => seeded(member(...args)) : member;
  };
  return { ...service, ...Object.fromEntries(Object.entries(service).map(([name, one]) => [name, seeded(one)])) };
}

function withRepeatableIds(
  disk: MemoryDisk,
  layer: Layer.Layer<BelayServices | HostServices>,
): Layer.Layer<BelayServices | HostServices> {
  const make = Effect.gen(function* () {
    const seed = (builds.get(disk) ?? 0) + 1;
    builds.set(disk, seed);
    const random = yield* Random.withSeed(Effect.service(Random.Random), `pi-belay ${seed}`);
    return Layer.flatMap(Layer.provide(layer, Layer.succeed(Random.Random, random)), (context) =>
      Layer.succeedContext(
        context.pipe(
          Context.add(Belay, drawingFrom(random, Context.get(context, Belay))),
          Context.add(Undo, drawingFrom(random, Context.get(context, Undo))),
          Context.add(Commands, drawingFrom(random, Context.get(context, Commands))),
          Context.add(HostEvents, drawingFrom(random, Context.get(context, HostEvents))),
        ),
      ),
    );
  });
  return Layer.unwrap(make);
}

/** @internal Every service, on a project in memory. */
export function testServices(
  options: TestOptions = {},
): TestProject<AllParts | NodeFoundation> & { readonly repository: MemoryRepository } {
  const project = testFoundation(options);
  const repository = new MemoryRepository(project.disk, project.root);
  const layer = allParts.pipe(
    Layer.provide([testCheckpointPorts(project.disk), repository.layer, sourcePortsInProcess]),
    Layer.provideMerge(project.layer),
  );
  return { ...project, repository, layer };
}

/** pi-belay on a project in memory, with scripted programs. It runs on the test's `TestClock`, or provides one. */
export function testBelay(given: TestBelayOptions = {}): TestBelay {
  const { options, problems } = readOptions(given, CHECKS);
  const project = testServices({ host: {}, ...options });
  const services = Layer.provide(Layer.merge(embedded(options), warnOfOptions(problems)), project.layer);
  return { ...project, layer: oncePerBuild(Layer.provideMerge(withRepeatableIds(project.disk, services), testClock)) };
}
