import { enableCompileCache } from "node:module";
import * as Arbitrary from "effect/Arbitrary";

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 22 || (major === 22 && minor < 19)) {
  throw new Error(`The tests need Node 22.19 or newer, not ${process.version}. Run "npm ci" with install scripts on.`);
}
process.env.PI_OFFLINE = "1";
// As pi does. Our threads need it: see `startThread`.
enableCompileCache(`${import.meta.dirname}/../../node_modules/.cache/node`);
Arbitrary.configureGlobal({ check: { seed: 1 } });
