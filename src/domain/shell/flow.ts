// Follows a script as the shell would, as far as its text and the disk show the way.
import { MAX_DEPTH } from "./budget.ts";
import { invoke, passesInputOn, followProgram } from "./command.ts";
import { expandWord } from "./expand.ts";
import { readArguments } from "./options.ts";
import { statementsOf } from "./parse.ts";
import type { AskingDisk } from "./questions.ts";
import { asAnyRound, hasMovedOn, noteWord, mayDoAnything, unproved } from "./reach.ts";
import { applyRedirects } from "./redirects.ts";
import type { Sweep } from "./script.ts";
import { assign, type ExpandedWord, type Invoked, join, type ShellProcess, type Status } from "./state.ts";
import type { ShellBlock, Branch, AndOrList, Compound, ShellPipeline, PipelineStage, ShellWord } from "./statements.ts";
import { listedBy } from "./sweeps.ts";
import { isPosixShell } from "./wrappers.ts";

/** Programs that do a job. Any other before `&&` may be there to pick some of a loop's values. */
const NO_FILTER = /^(?:cp|mv|rm|sed|mkdir|touch|chmod|printf|cat)$/;

export function* runText(scope: ShellProcess, text: string): AskingDisk<Status> {
  const { budget } = scope.run;
  if (text.trim() === "" || !budget.spend("parses")) return undefined;
  return yield* runBlock(scope, statementsOf(text, budget));
}

function* runSubstitutions(scope: ShellProcess, words: ReadonlyArray<ShellWord | undefined>): AskingDisk<void> {
  for (const word of words) {
    if (word !== undefined) noteWord(scope, word.text);
    for (const block of word?.substitutions ?? []) {
      scope.run.found.diverts.add("substitution");
      unproved(scope);
      yield* runBlock({ ...scope }, block);
    }
  }
}

/** A scope with `$1` and so on, counted from `first`, and the given other variables. */
function withParameters(
  scope: ShellProcess,
  kept: (name: string) => boolean,
  first: number,
  args: ReadonlyArray<ExpandedWord>,
): ShellProcess {
  const inner = { ...scope, variables: new Map([...scope.variables].filter(([name]) => kept(name))) };
  const known = args.includes(undefined) ? args.slice(0, args.indexOf(undefined)) : args;
  for (const [index, value] of known.slice(0, 10).entries()) assign(inner, String(first + index), value);
  return inner;
}

/** Runs the script or function that a command stands for, and says whether there is one. */
function* runNested({ program, args, wrappers, scope, isLiteral }: Invoked): AskingDisk<boolean> {
  const body = wrappers.length === 0 ? scope.functions.get(program) : undefined;
  if (body !== undefined) {
    const inner = withParameters(scope, (name) => !/^\d/.test(name), 1, args);
    yield* runBlock(inner, body);
    join(scope, [scope, inner]);
    scope.directory = inner.directory;
  } else if (program === "eval" && !args.includes(undefined)) {
    unproved(scope);
    yield* runText(scope, args.join(" "));
  } else if (isPosixShell(program)) {
    const options = readArguments(args, { valued: "o O rcfile init-file", ordered: true });
    const [script, ...parameters] = options.operands;
    if (!options.has("c") || options.has("n") || script === undefined) return false;
    // Other shells, `sh` too, read some text differently, and other options run start-up files.
    if (!isLiteral || !/^bash -[eu]*c$/.test(`${program} ${args[0]}`) || args[1] !== script) unproved(scope);
    const inner = withParameters(scope, (name) => name === "HOME", 0, parameters);
    yield* runText({ ...inner, stack: [], functions: new Map() }, script);
  } else return false;
  return true;
}

/** The scope of a branch. In `for f in *; do [ … ] && rm "$f"; done`, a condition is there to spare some values. */
function wayFrom(scope: ShellProcess, taken: Status): ShellProcess {
  const isInDoubt = taken === false || (taken === undefined && scope.round !== undefined);
  return { ...scope, doubtful: scope.doubtful || isInDoubt };
}

function* runChoice(scope: ShellProcess, branches: ReadonlyArray<Branch>): AskingDisk<void> {
  const ways: Array<ShellProcess> = [];
  let rest: ShellProcess = { ...scope };
  let isDecided = false;
  for (const { condition, body } of branches) {
    const status = condition === "otherwise" || (yield* runBlock(rest, condition));
    const way = wayFrom(rest, status);
    yield* runBlock(way, body);
    if (status !== false && !isDecided) ways.push(way);
    isDecided ||= status === true;
    rest = wayFrom(rest, status === undefined ? undefined : !status);
  }
  join(scope, isDecided ? ways : [...ways, rest]);
}

function* runFor(
  scope: ShellProcess,
  variable: string,
  words: ReadonlyArray<ShellWord>,
  body: ShellBlock,
): AskingDisk<void> {
  yield* runSubstitutions(scope, words);
  const values: Array<ExpandedWord> = [];
  for (const { text } of words) values.push(...(yield* expandWord(scope, text)));
  const isOverMany = values.length > 1 || words.some(({ text }) => /[*?]/.test(text));
  const outer = scope.round;
  const { reach } = scope.run;
  const { jumps } = reach;
  const filtered = outer?.filtered === true;
  for (const value of values.length > 0 ? values : [undefined]) {
    if (!scope.run.budget.spend("commands")) break;
    assign(scope, variable, value);
    if (isOverMany) scope.round = { filtered };
    const round = runBlock(scope, body);
    yield* value === undefined ? asAnyRound(scope, round) : round;
    // The reader goes on past a `break` or `continue`, through assignments that may never run.
    reach.guessed ||= reach.jumps > jumps;
  }
  scope.round = outer;
}

function* runCompound(scope: ShellProcess, compound: Compound): AskingDisk<Status> {
  switch (compound._tag) {
    case "Group":
      return yield* runBlock(compound.isolated ? { ...scope } : scope, compound.body);
    case "Choice":
      yield* runSubstitutions(scope, compound.subject);
      yield* runChoice(scope, compound.branches);
      break;
    case "For":
      yield* runFor(scope, compound.variable, compound.values, compound.body);
      break;
    case "Repeated":
      yield* asAnyRound(scope, runCompound(scope, compound.inner));
      break;
    case "Partial":
      mayDoAnything(scope);
      return yield* runCompound(scope, compound.inner);
    case "Function":
      unproved(scope);
      scope.functions = new Map(scope.functions).set(compound.name, compound.body);
  }
  return undefined;
}

interface StageResult {
  readonly status: Status;
  /** What it hands to the next stage, if that is a here-document's text. */
  readonly output?: string | undefined;
  /** Where the files lie whose names it prints. */
  readonly listed?: ReadonlyArray<Sweep>;
}

function* runStage(
  scope: ShellProcess,
  { words, redirects, compound }: PipelineStage,
  before: StageResult | undefined,
): AskingDisk<StageResult> {
  const { budget } = scope.run;
  if (!budget.spend("commands") || !budget.spend("words", words.length + redirects.length))
    return { status: undefined };
  yield* runSubstitutions(scope, [...words, ...redirects.map(({ target }) => target)]);
  const invoked = compound === undefined ? yield* invoke(scope, words) : undefined;
  const streams = yield* applyRedirects(scope, redirects, before?.output, before !== undefined);
  if (compound !== undefined) return { status: yield* runCompound(scope, compound) };
  if (invoked === undefined || (yield* runNested(invoked))) return { status: undefined };

  const status = yield* followProgram(invoked, streams);
  const output = passesInputOn(invoked) && !streams.diverted ? streams.input : undefined;
  return { status, listed: listedBy(invoked), output };
}

function* runPipeline(scope: ShellProcess, { stages, negated }: ShellPipeline): AskingDisk<Status> {
  if (stages.length > 1) scope.run.found.diverts.add("pipe");
  let outcome: StageResult | undefined;
  for (const stage of stages) {
    const inner = stages.length > 1 ? { ...scope, fed: outcome?.listed ?? scope.fed } : scope;
    outcome = yield* runStage(inner, stage, outcome);
  }
  return outcome?.status === undefined ? undefined : outcome.status !== negated;
}

function* runChain(scope: ShellProcess, { pipelines }: AndOrList): AskingDisk<Status> {
  const { doubtful } = scope;
  let status: Status = true;
  let beforeGuess: ShellProcess | undefined;
  // Past the end of a run of `&&`, nothing shows that its `cd` or assignment took place.
  const doubtGuess = (): void => {
    const { directory, variables } = beforeGuess ?? scope;
    scope.run.reach.guessed ||= directory !== scope.directory || variables !== scope.variables;
  };
  for (const pipeline of pipelines) {
    const needs = pipeline.after !== "||";
    const taken: Status = status === undefined ? undefined : status === needs;
    if (taken === true) status = yield* runPipeline(scope, pipeline);
    else if (taken === undefined && needs) {
      // What follows `&&` is expected to run, so a `cd` in it lasts.
      const isFilter = !NO_FILTER.test(scope.run.found.commands.at(-1)?.program ?? "");
      scope.doubtful ||= isFilter && scope.round !== undefined;
      const { exited } = scope;
      beforeGuess ??= { ...scope };
      if ((yield* runPipeline(scope, pipeline)) === false) status = false;
      scope.exited = exited;
    } else {
      doubtGuess();
      const way = wayFrom(scope, taken);
      yield* runPipeline(way, pipeline);
      if (taken === undefined) join(scope, [scope, way]);
      else scope.run.reach.guessed ||= hasMovedOn(scope, way);
    }
  }
  scope.doubtful = doubtful;
  doubtGuess();
  return status;
}

function* runJob(scope: ShellProcess, chain: AndOrList): AskingDisk<Status> {
  const { found, reach } = scope.run;
  const earlier = found.writes.size;
  const status = yield* runChain({ ...scope }, chain);
  const writes = [...found.writes.values()].slice(earlier).map(({ path }) => path);
  if (!reach.readOnly) found.jobWrites = [...(found.jobWrites ?? []), ...writes];
  return status;
}

function* runBlock(scope: ShellProcess, block: ShellBlock): AskingDisk<Status> {
  const { run } = scope;
  let status: Status;
  if (run.depth++ > MAX_DEPTH) run.budget.complete = false;
  else {
    for (const chain of block) {
      if (!run.budget.spend("commands", 0)) break;
      status = yield* (chain.background ? runJob : runChain)(scope, chain);
    }
  }
  run.depth--;
  return status;
}
