import path from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { isBuildCurrent } from "../../src/extension/fingerprint.js";
import { CHECKOUT } from "./pi-process.ts";

/** The file of the `belay` command. The bundle starts several times sooner, and serves while it matches the source. */
export const BELAY = path.join(CHECKOUT, isBuildCurrent(CHECKOUT) ? manifest.bin.belay : "src/extension/cli/main.ts");
