// Two places to parse a text that might overflow this thread's stack, which in native code would end the process.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import * as Effect from "effect/Effect";
import { fromBytes, toBytes } from "../../../domain/text/text.ts";
import { subprocessWith } from "../subprocess.ts";

/** Gives the parser's errors, comments and tree as JSON, or `undefined` if it ran out of stack or time. */
export type ParseApart = (binding: string, text: string, options: object) => Effect.Effect<string | undefined>;

const TIMEOUT_MS = 10_000;
const PARSE = `
function parse(binding, text, options) {
  const result = require(binding).parseSync("", text, options);
  const { errors, comments } = result;
  return JSON.stringify({ errors, comments }).slice(0, -1) + ',"program":' + result.program + "}";
}`;

const CHILD = `${PARSE}
process.stdout.write(parse(process.argv[1], require("node:fs").readFileSync(0, "utf8"), JSON.parse(process.argv[2])));`;

export const inChild: ParseApart = (binding, text, options) =>
  subprocessWith(process.env)
    .run({
      program: process.execPath,
      args: ["-e", CHILD, binding, JSON.stringify(options)],
      directory: import.meta.dirname,
      // A host that is compiled with Bun would otherwise start itself again.
      env: { ...process.env, NODE_OPTIONS: "", BUN_BE_BUN: "1" },
      input: toBytes(text),
      timeoutMs: TIMEOUT_MS,
    })
    .pipe(
      Effect.match({
        onFailure: () => undefined,
        onSuccess: ({ code, stdout }) => (code === 0 ? fromBytes(stdout) : undefined),
      }),
    );

const THREAD = `${PARSE}
const { parentPort, workerData } = require("node:worker_threads");
parentPort.postMessage(parse(...workerData));`;

/** A level of nesting takes at least one token, and at most about 3 KB of stack, which costs memory only if used. */
const TOKENS_PER_MB = 256;
const LEAST_STACK_MB = 8;
const MOST_STACK_MB = 1024;

/** The thread's stack would hold the text even if each token were a level. */
export const inThread: ParseApart = (binding, text, options) => {
  const stackSizeMb = LEAST_STACK_MB + Math.ceil((text.match(/\w+|\S/g)?.length ?? 0) / TOKENS_PER_MB);
  if (stackSizeMb > MOST_STACK_MB) return Effect.succeed(undefined);
  const parse = async (interrupted: AbortSignal): Promise<string> => {
    const workerData = [binding, text, options];
    const worker = new Worker(THREAD, { eval: true, execArgv: [], workerData, resourceLimits: { stackSizeMb } });
    const signal = AbortSignal.any([interrupted, AbortSignal.timeout(TIMEOUT_MS)]);
    const [reply] = await once(worker, "message", { signal }).finally(() => void worker.terminate());
    return reply;
  };
  return Effect.orElseSucceed(Effect.tryPromise(parse), () => undefined);
};
