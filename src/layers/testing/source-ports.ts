// Parsing is pure and imports resolve over `Files`, so a project in memory needs no fake.
export { sourcePortsInProcess as testSourcePorts } from "../node/source-ports.ts";
