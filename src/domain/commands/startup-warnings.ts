// What we say about the pi that runs us, and about the extensions that we replace.

const OLDEST_PI = "1.5.1";

const REPLACED = /(?:^|[/\\:])(pi-module-gate(?=s?(?:$|[/\\@.#]))s?|pi-rules|pi-rtk|pi-edit-guard)(?:$|[/\\@.#])/;

export function oldPiWarning(version: string): string | undefined {
  const numbers = (text: string): ReadonlyArray<number> => /(\d+)\.(\d+)\.(\d+)/.exec(text)?.slice(1).map(Number) ?? [];
  const oldest = numbers(OLDEST_PI);
  const difference =
    numbers(version)
      .map((number, index) => number - (oldest[index] ?? 0))
      .find((by) => by !== 0) ?? 0;
  if (difference >= 0) return undefined;
  return `pi-belay needs pi ${OLDEST_PI} or newer, and this is ${version}. Parts of it may not work until you update pi.`;
}

/** `sources` are the paths and package specifiers of what pi has loaded. */
export function replacedWarning(sources: ReadonlyArray<string>): string | undefined {
  const names = [...new Set(sources.flatMap((source) => REPLACED.exec(source)?.[1] ?? []))];
  if (names.length === 0) return undefined;
  const [verb, them] = names.length === 1 ? ["is", "it"] : ["are", "them"];
  return `${names.join(", ")} ${verb} loaded too. pi-belay replaces ${them}: remove ${them} (see "pi list"), or the same work is done twice.`;
}

/** `rtk init --agent pi` saves its hook as `rtk.ts` among pi's extensions. */
export function rtkHookWarning(sources: ReadonlyArray<string>): string | undefined {
  const hook = sources.find((source) => /(?:^|[/\\])rtk(?:\.[jt]s)?$/.test(source));
  if (hook === undefined) return undefined;
  return `rtk's own hook for pi (${hook}) is loaded too. It rewrites the commands that pi-belay leaves alone, such as "git diff > fix.patch", and spoils their output: remove it.`;
}
