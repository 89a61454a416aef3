// The browser, in a real terminal.
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
import path from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { CHECKOUT } from "../support/pi-process.ts";
import { diskProject } from "../support/checkpoints.ts";
import { scratchDirectory } from "../support/scratch.ts";
import { bash, piProject } from "../support/pi.ts";
import { startTerminal } from "../support/terminal.ts";

const WHEEL_UP = "\u001b[<64;20;12M";

it("opens, moves, shows a diff, takes back a file and a run, and redoes", async () => {
  const lines = Array.from({ length: 60 }, (_, line) => `line ${line + 1}\n`).join("");
  const project = piProject({ "a.txt": lines });
  const pi = await startTerminal({ directory: project.root, home: project.home, extension: CHECKOUT });
  onTestFinished(() => pi.stop());
  await pi.run(
    "First prompt",
    [bash(String.raw`sed -i 's/^line 2$/FIRST/' a.txt; printf '\033[2Jx\n' > 名前.txt`)],
    "2 files, +2 -1. Alt+U to review",
  );

  // Opened during a run, it refuses an undo, and shows the run once that has ended.
  const gate = path.join(project.home, "gate");
  execFileSync("mkfifo", [gate]);
  const second = `cat ${gate}; sed -i 's/^line 50$/SECOND/' a.txt; seq 99 > b.txt`;
  await pi.run("Second prompt", [bash(second)], "Elapsed");
  await pi.press("M-u", "enter files");
  await pi.press("u", "The agent is still at work.");
  await pi.press("Enter", "enter files");
  await writeFile(gate, "");
  await pi.shows(/ 2 .* Second prompt +2 files \+100 -1/);
  project.write({ "a.txt": project.text("a.txt")!.replace("line 30", "MINE") });
  const whole = project.text("a.txt");

  await pi.press("Enter", "> M a.txt");
  await pi.press("NPage", "> A b.txt");
  await pi.press("Enter", "lines 1-16 of 99");
  await pi.press("NPage", "lines 17-32 of 99");
  await pi.press(WHEEL_UP, "lines 16-31 of 99");
  await pi.press("Left", "enter diff");
  await pi.press("Left", "enter files");
  await pi.press("Down", /M a\.txt \+1 -1 +A 名前\.txt \+1/);
  await pi.press("Enter", "> M a.txt");
  expect(await pi.press("Enter", "+2 FIRST")).toContain("-2 line 2");
  expect(pi.screen("-e")).toMatch(/\[[34][\d;]+m\+2 /);
  await pi.press("n", String.raw`+1 \u001b[2Jx`);

  await pi.press("u", "Undo part of checkpoint 1?");
  await pi.press("Enter", "removed   名前.txt");
  expect([project.text("名前.txt"), project.text("a.txt")]).toEqual([undefined, whole]);
  await pi.press("Enter", "名前.txt (undone)");
  await pi.press("Left", "enter diff");
  await pi.press("Left", "(partly undone)");

  await pi.press("u", "Undo checkpoints 1 to 2?");
  await pi.press("Enter", "Undid checkpoints 1 to 2.");
  expect([project.text("a.txt"), project.text("b.txt")]).toEqual([lines.replace("line 30", "MINE"), undefined]);
  await pi.press("Enter", /0 stand, 2 undone[^]*0 checkpoints/);
  await pi.press("r", "Redo checkpoints 1 to 2?");
  await pi.press("Enter", "Redid checkpoints 1 to 2.");
  expect(project.text("a.txt")).toBe(whole);
  await pi.press("Enter", "2 stand");

  await pi.press("Home", "u undo all");
  await pi.press("Enter", "enter diff");
  await pi.press("Enter", "hunk 1 of 2");
  await pi.press("]", "hunk 2 of 2");
  await pi.press("x", "Undo 2 lines of checkpoint 2?");
  await pi.press("Enter", "r reverses that");
  expect(project.text("a.txt")).toBe(whole!.replace("SECOND", "line 50"));
  await pi.press("[", /> *▌-2 line 2/);
  await pi.press("C", "Comment:");
  await pi.type("Why so loud?");

  // It leaves nothing in the chat, and the editor has the keys again.
  expect(await pi.press("q", /a\.txt:2\s+> - line 2\s+> \+ FIRST\s+Why so loud\?/)).not.toMatch(
    /Undid|Redid|Checkpoints/,
  );
  await pi.press("C-c", /^(?![^]*Why so loud)/);
  await pi.type("/guard off gates");
  await pi.shows("2 checkpoints · gates off");
});

it("is the same in belay review, which opens the editor and prints the comments", async () => {
  const project = diskProject(scratchDirectory());
  project.sh("seq -f 'let a%g = 0;' 20 > a.ts");
  await project.start().runAs("Two changes", project.bash("sed -i '2s/0/1/; 19s/0/2/' a.ts"));
  await project.stopAll();
  const belay = await startTerminal({
    directory: project.root,
    home: project.home,
    extension: CHECKOUT,
    env: { EDITOR: "echo > ../edited" },
    instead: { args: [`${CHECKOUT}/src/extension/cli/main.ts`, "review"], shows: "Two changes" },
  });
  onTestFinished(() => belay.stop());
  await belay.shows("M a.ts");
  await belay.press("Enter", "enter diff");
  await belay.press("Enter", "hunk 1 of 2");
  await belay.press("x", "Undo 2 lines");
  await belay.press("Enter", "r reverses that");
  expect(project.text("a.ts")).toMatch(/a2 = 0[^]*a19 = 2/);
  await belay.press("]", /> *▌-19/);
  expect(belay.screen("-e")).toContain("\u001B[35mlet");
  await belay.press("c", "Comment:");
  await belay.type("Keep zero");
  await belay.shows("* Keep zero");
  await belay.press("e", "");
  await expect.poll(() => project.text("../edited")).toBe(`+19 ${project.path("a.ts")}\n`);
  await belay.shows("* Keep zero");
  await belay.press("q", "Exited with 0");
  expect(belay.screen("-S", "-5")).toContain("a.ts:19\n> - let a19 = 0;\nKeep zero");
});
