// Tells whether a clone's build was made from the files that the clone has now.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const INPUTS = new Set(["src", "package.json", "package-lock.json", "tsdown.config.ts"]);
const STAMP = "dist/fingerprint";

/** It goes by names and contents. Times would miss a file that was removed, or put back with its old time. */
function fingerprint(clone) {
  const hash = createHash("sha1");
  const add = (path, entry) => {
    if (entry.isFile()) hash.update(`${path}\0`).update(readFileSync(`${clone}/${path}`, "utf8"));
    else if (entry.isDirectory()) for (const child of list(path)) add(`${path}/${child.name}`, child);
  };
  const list = (path) => readdirSync(`${clone}/${path}`, { withFileTypes: true });
  for (const entry of list(".")) if (INPUTS.has(entry.name)) add(entry.name, entry);
  return hash.digest("hex");
}

/** Runs `build`, and records what it was given. A file that changes meanwhile leaves the build out of date. */
export function withFingerprint(clone, build) {
  const before = fingerprint(clone);
  build();
  writeFileSync(`${clone}/${STAMP}`, before);
}

export function isBuildCurrent(clone) {
  return existsSync(`${clone}/${STAMP}`) && readFileSync(`${clone}/${STAMP}`, "utf8") === fingerprint(clone);
}
