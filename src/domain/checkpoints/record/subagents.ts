// A pi that a call starts works for that call's run, for as long as the run lasts.
import type { Journal } from "../store/journal.ts";

/** A host sets it while a call runs, so that a child process knows the run that it works for. */
export const PARENT_RUN_VARIABLE = "PI_BELAY_RUN";

/** The value holds the `pid`, because another conversation in the same process is no subagent. */
export function parentRunValue(run: string, pid: number): string {
  return `${run} ${pid}`;
}

export function parentRunIn(value: string | undefined, ownPid: number): string | undefined {
  const [run, pid] = value?.split(" ") ?? [];
  return run === "" || pid === String(ownPid) ? undefined : run;
}

export interface Employer {
  readonly run: string;
  readonly journal: string;
  /** When that run was last heard of. */
  readonly until: number;
}

/** For each subagent's run, the outermost run that it works for. */
export function employersIn(journals: ReadonlyArray<Journal>): Map<string, Employer> {
  const runs = new Map<string, Employer>();
  const starts: Array<{ readonly run: string; readonly parent: string; readonly at: number }> = [];
  for (const { name, records, isAtWork } of journals) {
    for (const record of records) {
      if (record.t !== "run" && record.t !== "call" && record.t !== "step" && record.t !== "finish") continue;
      const until = record.t !== "finish" && isAtWork === true ? Infinity : record.at;
      runs.set(record.run, { run: record.run, journal: name, until });
      if (record.t === "run" && record.parent !== undefined) starts.push({ ...record, parent: record.parent });
    }
  }
  const employers = new Map<string, Employer>();
  for (const { run, parent, at } of starts.sort((a, b) => a.at - b.at)) {
    const employer = employers.get(parent) ?? runs.get(parent);
    // The variable outlives the run in whatever the call left running, such as a terminal multiplexer.
    if (employer !== undefined && employer.run !== run && at < employer.until) employers.set(run, employer);
  }
  return employers;
}
