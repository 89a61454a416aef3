// Programs whose job is to run another one.
import { MAX_DEPTH } from "./budget.ts";
import { readArguments } from "./options.ts";
import { mayDoAnything } from "./reach.ts";
import { assign, type ExpandedWord, pathInShell, type ShellProcess } from "./state.ts";

interface Wrapper {
  readonly valued?: string;
  /** Operands that come before the command. */
  readonly skip?: number;
  /** Options with which it runs nothing. */
  readonly inert?: string;
  /** Options that name the directory to run in. */
  readonly chdir?: string;
  /** Options that leave the directory or the command unknown. */
  readonly opaque?: string;
  /** The command runs in this very shell, so a `cd` lasts. */
  readonly inShell?: boolean;
}

const WRAPPERS: Readonly<Record<string, Wrapper>> = {
  builtin: { inShell: true },
  busybox: {},
  command: { inert: "v V", inShell: true },
  doas: { valued: "u a", inert: "C L" },
  env: { valued: "u unset C chdir S split-string P", chdir: "C chdir", inert: "S split-string" },
  exec: { valued: "a" },
  ionice: { valued: "c class n classdata", inert: "p P u" },
  nice: { valued: "n adjustment" },
  nohup: {},
  rtk: {},
  setsid: {},
  stdbuf: { valued: "i o e input output error" },
  sudo: {
    valued: "u user g group h host p prompt C close-from D chdir R chroot r role t type T command-timeout U other-user",
    chdir: "D chdir",
    inert: "l list e edit v validate V K R chroot",
    opaque: "i login",
  },
  time: { valued: "f format o output", inShell: true },
  timeout: { valued: "s signal k kill-after", skip: 1 },
};

/** The words before a command that leave it as it is and write nothing themselves. */
const TRANSPARENT =
  /^(?:builtin|command|time(?: -p)?|nice(?: -n ?\d+)?|stdbuf(?: -[ioe]\w+)+|timeout(?: -[sk] ?\w+)* [\d.]+[smh]?|env(?: \w+=\S*)*|rtk proxy)$/;
/** Other subcommands of rtk are not the programs that they are named after. */
const SAME_UNDER_RTK = /^(?:git|ls|wc)$/;

export interface Unwrapped {
  readonly words: ReadonlyArray<ExpandedWord>;
  readonly wrappers: ReadonlyArray<string>;
  /** A copy, unless the command runs in the shell itself. */
  readonly scope: ShellProcess;
}

/** The base name without `.exe`. */
export function programName(word: string): string {
  return word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1).replace(/\.exe$/i, "");
}

export function isPosixShell(program: string): boolean {
  return /^(?:ba|z|da|k)?sh$/.test(program);
}

export function unwrap(
  scope: ShellProcess,
  words: ReadonlyArray<ExpandedWord>,
  wrappers: ReadonlyArray<string> = [],
): Unwrapped {
  const name = programName(words[0] ?? "");
  const wrapper = Object.hasOwn(WRAPPERS, name) ? WRAPPERS[name] : undefined;
  if (wrapper === undefined) return { words, wrappers, scope };
  if (wrappers.length > MAX_DEPTH) {
    scope.run.budget.complete = false;
    return { words, wrappers, scope };
  }
  const args = readArguments(words.slice(1), { valued: wrapper.valued ?? "", ordered: true });
  const inner = wrapper.inShell ? scope : { ...scope };
  let first = wrapper.skip ?? 0;
  if (name === "rtk" && /^(?:proxy|err|summary)$/.test(args.operands[0] ?? "")) first++;
  for (let set; (set = /^(\w+)=([^]*)$/.exec(args.operands[first] ?? "")); first++) assign(inner, set[1] ?? "", set[2]);
  if (first >= args.operands.length || args.has(`help version ${wrapper.inert ?? ""}`))
    return { words, wrappers, scope };
  const own = words.slice(0, words.length - args.operands.length + first);
  const prefix = own.includes(undefined) ? "" : own.join(" ");
  if (!TRANSPARENT.test(prefix) && !(prefix === "rtk" && SAME_UNDER_RTK.test(args.operands[0] ?? "")))
    mayDoAnything(scope);
  if (name === "env" && (args.has("i ignore-environment") || args.values("u unset").includes("PATH"))) {
    assign(inner, "PATH", undefined);
  }
  for (const directory of args.values(wrapper.chdir ?? "")) inner.directory = pathInShell(inner, directory);
  if (args.has(wrapper.opaque ?? "")) inner.directory = undefined;
  return unwrap(inner, args.operands.slice(first), [...wrappers, name]);
}
