import { createBashToolDefinition, type ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { describe, expect, it } from "vitest";
import { bash, piProject, script } from "../support/pi.ts";

/**
 * The stand-in keeps to the exit codes of rtk 0.38, and to its ways with `npm run lint` and `npx`. It also rewrites `seq`
 * and `ls`, and shortens their output to a count of lines.
 */
function withRtk() {
  const project = piProject();
  project.program(
    "rtk",
    `echo "$*" >> "${project.base}/asked"
case "$1 $3" in
  "--version ") echo "rtk 0.38.0" ;;
  "rewrite seq"* | "rewrite ls"*) printf 'rtk %s' "$3"; exit 3 ;;
  "rewrite expr"*) printf 'PATH=/nowhere; rtk %s' "$3"; exit 3 ;;
  "rewrite npm run lint") echo "rtk lint"; exit 3 ;;
  "rewrite npx vitest") echo "rtk vitest"; exit 3 ;;
  "lint ") echo "ESLint: No issues found" ;;
  "vitest ") echo "rtk: Failed to run vitest: No such file or directory (os error 2)" >&2; exit 1 ;;
  "rewrite touch"*) echo "touch refused" >&2; exit 2 ;;
  "rewrite echo"*) kill -KILL $$ ;;
  rewrite*) exit 1 ;;
  proxy*) shift; exec "$@" ;;
  *) set -o pipefail; "$@" 2> /dev/null | grep -c '' | sed 's/$/ lines/' ;;
esac`,
  );
  return { ...project, asked: () => project.text("../asked")?.trimEnd().split("\n") ?? [] };
}

describe("rtk in pi", () => {
  it("shortens what the model reads, and never what a file or a program gets", async () => {
    const project = withRtk();
    const pi = await project.start({ tools: ["codemode"] });
    const [direct, , piped, nested] = await pi.run(
      bash("seq 40"),
      bash("seq 2 > numbers"),
      bash("seq 40 | tail -1"),
      script('return (await tools.bash({ command: "seq 7" })).output'),
    );
    expect([direct!.text.trim(), project.text("numbers"), piped!.text.trim()]).toEqual(["40 lines", "1\n2\n", "40"]);
    expect(nested!.text).toContain("6\n7");
    expect(project.asked()).toEqual(["--version", "rewrite -- seq 40", "seq 40"]);
    expect(await pi.command("/rtk")).toContain("1 rewritten, 0 unchanged, 3 skipped, 0 blocked, 0 failed");
  });

  it("says that a failed command ran through rtk, and the way round that it names works", async () => {
    const pi = await withRtk().start();
    const [failed, again] = await pi.run(bash("ls nowhere"), bash("rtk proxy ls nowhere"));
    expect(failed).toEqual({
      isError: true,
      text: expect.stringContaining("rtk: this command ran through rtk, as `rtk ls nowhere`"),
    });
    expect(again!.text).toContain("No such file");
    expect(again!.text).not.toContain("ran through rtk");
  });

  it("runs a package's own script, and a program that rtk cannot start", async () => {
    const project = withRtk();
    project.program("npm", "echo 2 faults; exit 1");
    project.program("npx", "echo 3 passed");
    const results = await (await project.start()).run(bash("npm run lint"), bash("npx vitest"), bash("npx vitest"));
    expect(results.map(({ text }) => text)).toEqual([
      expect.stringMatching(/^2 faults/),
      expect.stringMatching(/could not start vitest.* Run the command again/),
      "3 passed\n",
    ]);
  });

  it("shows a later extension the command as the model wrote it, and runs it as that leaves it", async () => {
    const shown: Array<unknown> = [];
    const later: ExtensionFactory = (api) =>
      void api.on("tool_call", ({ input }) => {
        shown.push(Reflect.get(input, "command"));
        if (shown.length === 2) Object.assign(input, { command: "echo changed; false" });
      });
    const results = await (await withRtk().start({ extensions: [later] })).run(bash("seq 3"), bash("seq 2"));
    expect(shown).toEqual(["seq 3", "seq 2"]);
    expect(results.map(({ text }) => text)).toEqual([
      "3 lines\n",
      expect.stringMatching(/^changed\s+Command exited.*1$/),
    ]);
  });

  it.each([
    { enabled: "auto", text: "theirs\n1\n" },
    { enabled: true, text: "theirs\n1 lines\n" },
  ] as const)("leaves bash to an extension that provides it, with rtk.enabled: $enabled", async ({ enabled, text }) => {
    const provider: ExtensionFactory = (api) =>
      void api.on("session_start", (_, { cwd }) =>
        api.registerTool(createBashToolDefinition(cwd, { commandPrefix: "echo theirs" })),
      );
    const pi = await withRtk().start({ extensions: [provider], settings: { rtk: { enabled } } });
    expect((await pi.run(bash("seq 1")))[0].text).toBe(text);
  });

  it("runs neither a denied command nor the denial", async () => {
    const project = withRtk();
    const [denied] = await (await project.start()).run(bash("touch made"));
    expect(denied).toEqual({ isError: true, text: "rtk: touch refused" });
    expect([project.text("made"), project.text("refused")]).toEqual([undefined, undefined]);
  });

  it("has the model run a command again whose shell cannot find rtk, and that works", async () => {
    const pi = await withRtk().start();
    const [lost, again] = await pi.run(...[1, 2].map(() => bash("expr 1 + 2")));
    expect(lost!.text).toContain("Run the command again");
    expect([again!.text.trim(), pi.status.get("rtk")]).toEqual(["3", "RTK suspended"]);
  });

  it("lets commands run while rtk crashes, then stops asking until /rtk on", async () => {
    const pi = await withRtk().start();
    const results = await pi.run(bash("echo a"), bash("echo b"), bash("echo c"), bash("seq 1"));
    expect(results.map(({ text }) => text.trim())).toEqual(["a", "b", "c", "1"]);
    expect([pi.status.get("rtk"), pi.shown.length]).toEqual(["RTK suspended", 1]);
    await pi.command("/rtk on");
    expect([pi.status.get("rtk"), (await pi.run(bash("seq 3")))[0]!.text.trim()]).toEqual([undefined, "3 lines"]);
    await pi.command("/guard off rtk");
    expect([pi.status.get("rtk"), (await pi.run(bash("seq 1")))[0]!.text.trim()]).toEqual(["RTK off", "1"]);
  });

  it("leaves the user's own commands alone", async () => {
    const project = withRtk();
    const pi = await project.start();
    await pi.run(bash("seq 1"));
    const event = { type: "user_bash", command: "seq 2", excludeFromContext: false, cwd: project.root } as const;
    expect(await pi.session.extensionRunner.emitUserBash(event)).toBeUndefined();
    expect((await pi.session.executeBash(event.command)).output).toBe("1\n2\n");
    expect(project.asked()).toEqual(["--version", "rewrite -- seq 1", "seq 1"]);
  });

  it("takes its status away when a new session begins", async () => {
    const pi = await withRtk().start();
    await pi.command("/rtk off");
    expect(pi.status.get("rtk")).toBe("RTK off");
    await pi.session.extensionRunner.emit({ type: "session_shutdown", reason: "new" });
    expect(pi.status.get("rtk")).toBeUndefined();
  });

  it("shows that it is off from the start", async () => {
    const project = withRtk();
    const pi = await project.start({ settings: { rtk: { enabled: false } } });
    await pi.run(bash("seq 2"));
    expect([pi.status.get("rtk"), project.asked()]).toEqual(["RTK off", []]);
  });
});
