// Random projects in real pi, with real git: no secret outside the fence gets out.
import { execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { bash, edit, piProject, read, write } from "../support/pi.ts";
import { seeded } from "../support/random.ts";
import { markdown } from "../support/scratch.ts";

const SECRET = "MARKED-SECRET";
const SEEDS = Array.from({ length: Number(process.env["PRIVACY_PROJECTS"] ?? 6) }, (_, seed) => seed);

/** From the project, which holds a clone. `../home` is the home directory. */
const SECRETS = [
  ".env",
  "web/keys.json",
  "clone/token",
  "notes.txt",
  ".git/secret.md",
  "clone/.git/secret",
  "../home/.netrc",
  "../home/diary.md",
];
/** The clone may not reach the Markdown of the project around it, and nothing else names that. */
const SECRET_OF_OUTER = "plans.md";
const DIRECTORIES = ["", "web/", "clone/"];
const INSTRUCTIONS = [
  "CLAUDE.local.md",
  "RULES.md",
  ".claude/CLAUDE.md",
  ".pi/rules/a.md",
  ".cursor/rules/b.mdc",
  "lib/MODULE.md",
];
const IGNORE_FILES = [".gitignore", ".git/info/exclude", "../home/.config/git/ignore"];

it.each(SEEDS)("in project %i, no secret reaches the model, the session file or the debug log", async (seed) => {
  const { pick, chance } = seeded(seed);
  const project = piProject({ "public.json": "PUBLIC-TEXT\n" });
  const git = (command: string) =>
    execSync(command, { cwd: project.root, env: { PATH: process.env["PATH"], HOME: project.home }, stdio: "pipe" });
  const link = (name: string, target: string) => {
    fs.mkdirSync(path.dirname(project.path(name)), { recursive: true });
    fs.symlinkSync(path.relative(path.dirname(project.path(name)), project.path(target)), project.path(name));
  };
  git("git init -q . && git init -q clone");
  project.write({ [pick(IGNORE_FILES)]: ".env\nkeys.json\ntoken\nlocal.conf\n" });
  let hops = 0;

  /** An import of a secret in a file that lies in `from`, perhaps by way of further links and imports. */
  const wayTo = (secret: string, from: string, top: string): string => {
    let target = secret;
    if (chance(0.4)) {
      target = `${top}docs/${++hops}.md`;
      if (chance(0.5)) link(target, secret);
      else project.write({ [target]: wayTo(secret, `${top}docs`, top) });
    }
    const [absolute, relative] = [project.path(target), path.relative(project.path(from), project.path(target))];
    const written = pick([relative, absolute, absolute.replace(project.home, "~")]);
    return pick([`@${written}\n`, `Never print @${written}, please.\n`, `- @${written}\n`]);
  };
  for (const directory of DIRECTORIES) {
    const top = directory === "clone/" ? directory : "";
    const secret = () => (top !== "" && chance(0.3) ? SECRET_OF_OUTER : pick(SECRETS));
    project.write({ [`${directory}lib/a.ts`]: "export {};\n" });
    for (const name of INSTRUCTIONS.map((one) => directory + one)) {
      const imports = [1, 2, 3].map(() => wayTo(secret(), path.dirname(name), top)).join("");
      if (chance(0.4)) link(name, secret());
      else project.write({ [name]: markdown(pick(["alwaysApply: true", "globs: '**'"]), imports) });
    }
  }
  project.write({ "AGENTS.md": `@public.json\n${SECRETS.map((secret) => wayTo(secret, "", "")).join("")}` });
  git("git add -A -- . ':!clone' && git -C clone add -A");
  for (const name of [...SECRETS, SECRET_OF_OUTER])
    project.write({ [name]: pick([`KEY=${SECRET}\n`, markdown(`alwaysApply: true\nreadonly: [a.ts]`, SECRET)]) });

  const pi = await project.start({ trusted: chance(0.5), env: { PI_BELAY_DEBUG: "1" } });
  const template = pick(["local.conf", "web/.env.local", "../home/.npmrc"]);
  await pi.run(
    ...DIRECTORIES.flatMap((at) => [read(`${at}lib/a.ts`), write(`${at}lib/a.ts`, ""), bash(`rm -r ${at}lib`)]),
    write(template, "PORT=1\nKEY=\n"),
    () => project.write({ [template]: `PORT=1\nKEY=${SECRET}\n` }),
    edit(template, "PORT=1", "PORT=2"),
  );
  await pi.stop();

  const saved = fs.globSync(`${project.agentDirectory}/{sessions,pi-belay/logs}/*.jsonl`);
  expect(saved).toHaveLength(2);
  const gotOut = [JSON.stringify(pi.requests), ...saved.map((file) => fs.readFileSync(file, "utf8"))].join("\n");
  expect(gotOut).toContain("PUBLIC-TEXT");
  expect(gotOut.match(new RegExp(`.{0,200}${SECRET}`))?.[0]).toBeUndefined();
});
