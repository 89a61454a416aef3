// The thread that holds the manifest of a project behind a `Files` port. It loads no Effect runtime.
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { messageOf } from "../../domain/text/thrown.ts";
import type { TreeOptions } from "../../services/ports/tree-scanner.ts";
import type { TreeReply, TreeRequest } from "../node/scan/tree-worker.ts";
import { Tree } from "../tree/tree.ts";
import { type RunErrand, waitingDisk } from "./waiting-disk.ts";

export interface FilesWorkerStart {
  readonly options: TreeOptions;
  /** Errands go out on it, and their outcomes come back. */
  readonly port: MessagePort;
  /** Counts the outcomes, since a thread that waits hears no message. */
  readonly answered: Int32Array;
}

const { options, port, answered }: FilesWorkerStart = workerData;

const ask: RunErrand = (name, ...args) => {
  const before = Atomics.load(answered, 0);
  port.postMessage({ name, args });
  while (Atomics.load(answered, 0) === before) Atomics.wait(answered, 0, before);
  const outcome = receiveMessageOnPort(port)?.message;
  if ("fault" in outcome) throw new Error(outcome.fault);
  return outcome.value;
};

const { disk, openBlobs, forget } = waitingDisk(ask);
const tree = new Tree(options, disk, openBlobs);

parentPort?.on("message", ({ id, name, args }: TreeRequest) => {
  try {
    const value: unknown = Reflect.apply(tree[name], tree, args);
    parentPort?.postMessage({ id, value } satisfies TreeReply<unknown>);
  } catch (error) {
    parentPort?.postMessage({ id, fault: messageOf(error) } satisfies TreeReply<unknown>);
  } finally {
    forget();
  }
});
