// The commands for checkpoints, as processes on a store that another process wrote.
import { spawnSync } from "node:child_process";
import { expect, it } from "vitest";
import { COMMIT, diskProject } from "../support/checkpoints.ts";
import { BELAY } from "../support/command.ts";
import { CHECKOUT, scratchEnvironment } from "../support/pi-process.ts";
import { scratchDirectory } from "../support/scratch.ts";

it("lists, shows, undoes and redoes the project's checkpoints", async () => {
  const project = diskProject(scratchDirectory());
  project.sh(String.raw`printf 'caf\351\r\n' > a; echo same > b`);
  const agent = project.start();
  await agent.runAs("Older", project.bash("echo new > a"));
  await agent.runAs("Newer", project.bash("echo made > c"));
  await project.stopAll();
  const [older, newer] = agent.runs;
  const belay = (...args: Array<string>) =>
    spawnSync(process.execPath, [BELAY, ...args], {
      cwd: project.root,
      env: { ...scratchEnvironment(project.home), NODE_COMPILE_CACHE: `${CHECKOUT}/node_modules/.cache/node` },
      encoding: "latin1",
    });

  expect(belay("show", older, "a").stdout).toBe("caf\xE9\r\n");
  expect(belay("show", newer, "b").stdout).toBe("same\n");
  expect(belay("show", newer, "c")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("c: it was not there before"),
  });
  expect(belay("undo").stdout).toContain("Add --yes");
  expect(project.text("c")).toBe("made\n");
  expect(belay("undo", "--yes").stdout).toContain("belay redo reverses this.");
  expect(JSON.parse(belay("checkpoints", "--format", "json").stdout).checkpoints).toEqual([
    { id: newer, time: expect.stringMatching(/^\d{4}-.*Z$/), prompt: "Newer", files: ["c"], undone: true },
    { id: older, time: expect.any(String), prompt: "Older", files: ["a"], undone: false },
  ]);
  project.sh("echo mine > c");
  expect([belay("redo", "--yes").status, project.text("c")]).toEqual([1, "mine\n"]);
  expect([belay("redo", "--yes", "--force").status, project.text("c")]).toEqual([0, "made\n"]);
  expect(belay("undo", "nosuchid", "--yes")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("belay checkpoints lists them"),
  });
});

it("prints a patch that git applies to the commit before, whatever the files are", async () => {
  const project = diskProject(scratchDirectory());
  project.sh(String.raw`seq 20 > moved; printf 'caf\351\r\n' > crlf; head -c 999 /dev/urandom > bin; printf '\0' >> bin
    echo x > tool; echo x2 > gone; ln -s tool link; echo x3 > to-link; printf unended > 'é "q"'; ${COMMIT}`);
  const agent = project.start();
  await agent.run(
    project.script(String.raw`mkdir d; mv moved 'd/new name'; echo 21 >> 'd/new name'; printf 'th\351\r\n' >> crlf
      head -c 333 /dev/urandom >> bin; chmod +x tool; rm gone; ln -sf crlf link; ln -sf tool to-link; touch empty
      printf '\0new' > new.bin; printf ' still' >> 'é "q"'; echo 1 > $'\xff'`),
  );
  await project.stopAll();
  const belay = `${process.execPath} ${BELAY}`;
  project.sh(`${belay} checkpoints ${agent.runs[0]} --format patch > ../patch; git apply --cached ../patch`);
  expect([project.sh("git diff --stat; git ls-files -o"), project.text("../patch")]).toEqual([
    "",
    expect.stringContaining("rename from moved"),
  ]);
});
