// The disk space that the package and its dependencies take.
import fs from "node:fs";
import path from "node:path";
import { megabytesOf, piInstall } from "../test/support/package.ts";
import { report } from "./figures.ts";
import type { Setting } from "./setting.ts";

const MOST_MB = 50;
const mb = (value: number): string => `${value.toFixed(1)} MB`;

export async function measureSize(
  { scratch, installed }: Pick<Setting, "scratch" | "installed">,
  tarball: string,
): Promise<void> {
  const home = fs.mkdtempSync(path.join(scratch, "size-"));
  await piInstall(home, `npm:pi-belay@file:${tarball}`);
  const byPi = megabytesOf(path.join(home, ".pi/agent/npm"));
  report("The tarball", mb(fs.statSync(tarball).size / 2 ** 20));
  report("pi install of it", mb(byPi), { text: `at most ${MOST_MB} MB`, isMet: byPi <= MOST_MB });
  report("npm install of it", mb(megabytesOf(path.dirname(installed))));
}
