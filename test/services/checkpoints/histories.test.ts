import { expect, it } from "vitest";
import { memoryProject } from "../../support/checkpoints.ts";
import { playHistory } from "../../support/histories.ts";

const HISTORIES = Number(process.env.SOAK_HISTORIES ?? 200);
const FIRST = Number(process.env.SOAK_FIRST_SEED ?? 1);
const PLATFORMS = ["linux", "darwin", "linux", "win32"] as const;

it(`loses nothing in ${HISTORIES} random histories`, { timeout: 90_000 + HISTORIES * 200 }, async () => {
  const tally: Record<string, number> = {};
  for (let seed = FIRST; seed < FIRST + HISTORIES; seed++) {
    const project = memoryProject({ platform: PLATFORMS[seed % PLATFORMS.length]! });
    const { disk, path } = project;
    const ground = {
      ...project,
      makeDirectory: (name: string) => disk.makeDirectory(path(name)),
      remove: (name: string) => disk.remove(path(name)),
      move: (from: string, to: string) => disk.move(path(from), path(to)),
      link: (name: string, target: string) => disk.makeLink(path(name), target),
      setMode: (name: string, mode: number) => disk.setMode(path(name), mode),
    };
    await playHistory(seed, ground, tally);
  }
  if (process.env.SOAK_HISTORIES) console.log(tally);
  expect(Object.keys(tally)).toEqual(expect.arrayContaining(["done", "conflict", "nothing", "merged", "reversed"]));
});
