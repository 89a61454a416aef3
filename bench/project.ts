// A synthetic repository: ten files to a directory, 3.5 KB on average, a contract for each thousand files, 20 rules.
import fs from "node:fs";
import path from "node:path";
import { sh } from "../test/support/package.ts";

const GIT_ENV = { PATH: process.env["PATH"], GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
const IDENTITY = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];

function source(seed: number, lines: number): string {
  const body = Array.from(
    { length: lines - 1 },
    (_, line) => `const value${line} = compute(${(seed * 7919 + line * 104_729) % 99_991}, "${seed}");\n`,
  );
  return `export const shared = ${seed};\n${body.join("")}`;
}

export function put(root: string, name: string, content: string): void {
  fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
  fs.writeFileSync(path.join(root, name), content);
}

export function makeProject(root: string, files: number): void {
  for (let index = 0; index < files; index++) {
    const module = `src/m${Math.floor(index / 1000)}`;
    if (index % 1000 === 0)
      put(
        root,
        `${module}/MODULE.md`,
        "---\nvisible: [shared]\nreadonly: [generated]\nimports: { deny: [fs] }\n---\nA module.\n",
      );
    put(root, `${module}/d${Math.floor(index / 10) % 100}/f${index % 10}.ts`, source(index, 10 + ((index * 31) % 157)));
  }
  for (let rule = 0; rule < 20; rule++)
    put(root, `.pi/rules/r${rule}.md`, `---\nglobs: src/m${rule}/**/*.ts\n---\nRule ${rule}.\n`);
  put(root, ".gitignore", "node_modules/\ndist/\n*.log\n.env\n");
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "start"],
  ])
    sh(root, "git", [...IDENTITY, ...args], GIT_ENV);
}

/** A 200-line TypeScript file under a contract, which imports from another module. */
export function addSubject(root: string, name: string): string {
  const file = `src/m0/d0/${name}.ts`;
  put(root, file, `import { shared as other } from "../../m1/d0/f0.ts";\nlet counter = 0;\n${source(0, 198)}`);
  return file;
}

/** What comparable tools do for each call: `git add -A` and a commit in a private store. */
export function shadowGit(root: string, store: string): () => void {
  sh(root, "git", ["init", "-q", "--bare", store], GIT_ENV);
  const git = [...IDENTITY, `--git-dir=${store}`, `--work-tree=${root}`];
  return () => {
    sh(root, "git", [...git, "add", "-A"], GIT_ENV);
    sh(root, "git", [...git, "commit", "-qm", "snapshot", "--allow-empty"], GIT_ENV);
  };
}
