// The entries that hand out layers import this first. npm gives us a copy of our own where the host's does not fit,
// and layers of one version fail in the runtime of another with errors that name neither.
import { createRequire } from "node:module";
import * as path from "node:path";

/** Keep it the same as the range in package.json. */
const SUPPORTED = "4.2.";

function versionSeenFrom(file: string | undefined): ReadonlyArray<string> {
  try {
    return file === undefined ? [] : [createRequire(file)("effect/package.json").version];
  } catch {
    return [];
  }
}

const besideThisPackage = path.join(import.meta.dirname, "../../../../index.js");
const ours = versionSeenFrom(import.meta.url);
// In a workspace only one of these need be the host.
const hosts = [process.argv[1], path.resolve("index.js"), besideThisPackage].flatMap(versionSeenFrom);
const [unfit] = [ours, hosts].find((seen) => seen.length > 0 && !seen.some((one) => one.startsWith(SUPPORTED))) ?? [];

if (unfit !== undefined) {
  throw new Error(
    `pi-belay needs effect ${SUPPORTED}x, and this program has effect ${unfit}. ` +
      `Install effect@~${SUPPORTED}0, or use pi-belay/promise, which needs no effect of yours.`,
  );
}
