// A thread that outlines files for `belay check`, `init` and `graph`.
import { type MessagePort, parentPort } from "node:worker_threads";
import { claimNext, MOST_AHEAD, outlineFile, type OutlineJob } from "./outline-job.ts";

async function work(job: OutlineJob, results: MessagePort): Promise<void> {
  for (let last = 0; ;) {
    const turn = Atomics.load(job.turn, 0);
    const index = claimNext(job, Math.max(last, turn));
    if (index !== undefined) results.postMessage(await outlineFile(job, (last = index)));
    else if (turn + MOST_AHEAD < job.paths.length) Atomics.wait(job.turn, 0, turn);
    else return;
  }
}

// The listener stays, so that the thread ends only with its process: see `startThread` for why it must not end sooner.
parentPort?.on("message", ([job, results]: [OutlineJob, MessagePort]) => void work(job, results));
