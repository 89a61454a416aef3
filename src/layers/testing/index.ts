// `pi-belay/testing`: a project in memory, and the ports' contract checks.
import "../node/host-effect.ts";

export { type ContractCheck, ContractError } from "./contracts/check.ts";
export { filesContract } from "./contracts/files.ts";
export { gitContract } from "./contracts/git.ts";
export { subprocessContract } from "./contracts/subprocess.ts";
export type { MemoryDisk } from "./memory-disk.ts";
export type { ProgramReply, Programs } from "./scripted-subprocess.ts";
export { type TestBelay, testBelay, type TestBelayOptions } from "./test-belay.ts";
