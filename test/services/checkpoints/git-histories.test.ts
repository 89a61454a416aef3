import { expect, it } from "vitest";
import { playGitHistory, REPOSITORY } from "../../support/git-histories.ts";
import { sharedProject } from "../../support/shared-project.ts";

const HISTORIES = Number(process.env.SOAK_GIT_HISTORIES ?? 8);
const FIRST = Number(process.env.SOAK_FIRST_SEED ?? 1);
const project = sharedProject();

it(
  `--git gives the state before, and redo the state after, in ${HISTORIES} random runs on real git`,
  { timeout: 90_000 + HISTORIES * 5000 },
  async () => {
    const tally: Record<string, number> = {};
    for (let seed = FIRST; seed < FIRST + HISTORIES; seed++) {
      await project.reset(REPOSITORY);
      await playGitHistory(seed, project, project.agent, tally);
    }
    if (process.env.SOAK_GIT_HISTORIES) console.log(tally);
    expect(tally.done).toBeGreaterThan(0);
  },
);
