// `pi-belay/testing`. Every name here is kept for good.
import "../node/host-effect.ts";

export type { MemoryDisk } from "./memory-disk.ts";
export type { ProgramReply, Programs } from "./scripted-subprocess.ts";
export { type TestBelay, testBelay, type TestBelayOptions } from "./test-belay.ts";
