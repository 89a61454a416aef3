// The thread that holds a project's manifest. It loads no Effect runtime.
import { setImmediate } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { isSilent } from "../../../domain/checkpoints/record/silent.ts";
import { messageOf } from "../../../domain/text/thrown.ts";
import type { Look, LookRequest, TreeOperations, TreeOptions } from "../../../services/ports/tree-scanner.ts";
import { statOrNothing } from "../../tree/disk.ts";
import { Tree } from "../../tree/tree.ts";
import { openGitBlobs } from "../store/blobs.ts";
import { StatAhead } from "./stat-ahead.ts";
import { nodeDisk } from "./disk.ts";
import { type Halt, heed } from "./halt.ts";
import { TreeWatcher } from "./watcher.ts";

export interface TreeWorkerStart {
  readonly options: TreeOptions;
  readonly halting: Halt;
}

export interface TreeRequest {
  readonly id: number;
  readonly name: keyof TreeOperations;
  readonly args: ReadonlyArray<unknown>;
}

export type TreeReply<A> = { readonly id: number } & ({ readonly value: A } | { readonly fault: string });

/** How long an audit may keep a look waiting. */
const SLICE_MS = 0.25;

const { options, halting }: TreeWorkerStart = workerData;
heed(halting);
const canWatch = process.platform === "linux" && options.maxWatches > 0;
const watcher = canWatch ? new TreeWatcher(options.root, options.maxWatches) : undefined;
const ahead = new StatAhead(nodeDisk);
const tree = new Tree(options, ahead.disk, openGitBlobs, watcher);
let suspects: Array<string> = [];
let queue = Promise.resolve();

async function look(request: LookRequest): Promise<Look> {
  // The watcher's events stay for the next look at the whole project.
  if (request.only !== undefined) return tree.look(request);
  const hints = await watcher?.take();
  const suspected = new Set(suspects);
  suspects = [];
  // A watch must be in place before what it covers is seen, which a second thread would not wait for.
  if (watcher?.isWorking !== true) return ahead.walk(() => tree.look(request));
  const seen = tree.look(request, hints && [...hints, ...suspected]);
  if (!seen.differences.some((change) => isSilent(change, suspected, hints))) return seen;
  // The event of a change that came during the look is still on its way.
  const late = await watcher?.peek();
  const differences = seen.differences.map((change) =>
    isSilent(change, suspected, hints) && isSilent(change, suspected, late)
      ? { ...change, silentAt: statOrNothing(nodeDisk, change.path)?.changed }
      : change,
  );
  return { ...seen, differences };
}

async function audit(): Promise<void> {
  let pausedAt = performance.now();
  for (const paths of watcher?.isWorking === true ? tree.suspects() : []) {
    for (const path of paths) suspects.push(path);
    if (performance.now() - pausedAt < SLICE_MS) continue;
    await setImmediate();
    await queue;
    pausedAt = performance.now();
  }
}

function attach(store: string | undefined, snapshot: string | undefined): void {
  watcher?.useStore(store);
  tree.attach(store, snapshot);
}

const special: Partial<Record<TreeRequest["name"], (...args: Array<never>) => unknown>> = { look, audit, attach };

async function answer({ id, name, args }: TreeRequest): Promise<void> {
  try {
    const value: unknown = await Reflect.apply(special[name] ?? tree[name].bind(tree), undefined, args);
    parentPort?.postMessage({ id, value } satisfies TreeReply<unknown>);
  } catch (error) {
    parentPort?.postMessage({ id, fault: messageOf(error) } satisfies TreeReply<unknown>);
  }
}

parentPort?.on("message", (request: TreeRequest) => {
  if (request.name === "audit") void queue.then(() => answer(request));
  else queue = queue.then(() => answer(request));
});
