import * as fs from "node:fs";
import * as os from "node:os";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { Processes } from "../../services/ports/processes.ts";
import { orNothing } from "../tree/disk.ts";
import { isRunning } from "./errors.ts";

/** Pids mean the same to two processes only within one machine and one namespace. */
function realm(): string {
  return os.hostname() + (orNothing(() => fs.readlinkSync("/proc/self/ns/pid")) ?? "");
}

/** When a process started; empty where the system does not say. A zombie gives a text that matches no start. */
function startOf(pid: number): string {
  const line = orNothing(() => fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = line?.split(") ").at(-1)?.split(" ") ?? [];
  return fields[0] === "Z" ? "ended" : (fields[19] ?? "");
}

export const nodeProcesses: Layer.Layer<Processes> = Layer.succeed(Processes, {
  self: Effect.sync(() => `${process.pid} ${startOf(process.pid)} ${realm()}`),
  isAlive: (name) =>
    Effect.sync(() => {
      const [pid, start, ...rest] = name.split(" ");
      if (rest.join(" ") !== realm()) return undefined;
      return isRunning(Number(pid)) && startOf(Number(pid)) === start;
    }),
});
