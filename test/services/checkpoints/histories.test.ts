import { expect, it } from "vitest";
import { AGREES, memoryProject } from "../../support/checkpoints.ts";
import { playHistory } from "../../support/histories.ts";
import { LIVE_SETTINGS, playLiveHistory } from "../../support/live-histories.ts";
import { playSharedHistory } from "../../support/shared-histories.ts";

const HISTORIES = Number(process.env.SOAK_HISTORIES ?? 120);
const FIRST = Number(process.env.SOAK_FIRST_SEED ?? 1);
const PLATFORMS = ["linux", "darwin", "linux", "win32"] as const;

async function play(history: typeof playHistory, settings = {}) {
  const tally: Record<string, number> = {};
  for (let seed = FIRST; seed < FIRST + HISTORIES; seed++) {
    const project = memoryProject({ platform: PLATFORMS[seed % PLATFORMS.length]!, settings, dialogs: AGREES });
    const { disk, path } = project;
    const ground = {
      ...project,
      makeDirectory: (name: string) => disk.makeDirectory(path(name)),
      remove: (name: string) => disk.remove(path(name)),
      move: (from: string, to: string) => disk.move(path(from), path(to)),
      link: (name: string, target: string) => disk.makeLink(path(name), target),
      setMode: (name: string, mode: number) => disk.setMode(path(name), mode),
    };
    await history(seed, ground, tally);
  }
  if (process.env.SOAK_HISTORIES) console.log(tally);
  return Object.keys(tally);
}

const timeout = 90_000 + HISTORIES * 200;

it(`loses nothing in ${HISTORIES} random histories`, { timeout }, async () => {
  expect(await play(playHistory)).toEqual(
    expect.arrayContaining(["done", "conflict", "nothing", "merged", "reversed"]),
  );
});

it(`does no harm in ${HISTORIES} random histories with live data and unsaved files`, { timeout }, async () => {
  expect(await play(playLiveHistory, LIVE_SETTINGS)).toEqual(
    expect.arrayContaining(["done", "reversed", "only copy", "one moment", "live data"]),
  );
});

it(
  `takes back nothing of the user's that they did not pick, in ${HISTORIES} random histories`,
  { timeout },
  async () => {
    const tally: Record<string, number> = {};
    for (let seed = FIRST; seed < FIRST + HISTORIES; seed++)
      await playSharedHistory(seed, memoryProject({ platform: PLATFORMS[seed % PLATFORMS.length]! }), tally);
    if (process.env.SOAK_HISTORIES) console.log(tally);
    expect(Object.keys(tally)).toEqual(expect.arrayContaining(["done", "conflict", "unsure", "redone"]));
  },
);
