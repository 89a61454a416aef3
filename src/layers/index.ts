// The names of `pi-belay/layers`.
export { type BelayServices, type HostServices, OptionsError } from "../services/embedded.ts";
export { gitOnSubprocess } from "./git/git.ts";
export { nodeBelay, type NodeBelayOptions } from "./node/belay.ts";
export { nodeFiles } from "./node/files.ts";
export { nodeSubprocess } from "./node/subprocess.ts";
export { platformPorts } from "./platform/ports.ts";
export { belayOn, type BelayOnOptions } from "./portable/belay.ts";
