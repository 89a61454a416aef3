export function median(values: ReadonlyArray<number>): number {
  const sorted = values.toSorted((a, b) => a - b);
  return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2;
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The items, starting one further on in each round, so that none always goes first. */
export function rotated<A>(items: ReadonlyArray<A>, round: number): Array<A> {
  return [...items.slice(round % items.length), ...items.slice(0, round % items.length)];
}

export const ms = (value: number): string => `${value < 10 ? value.toFixed(2) : value.toFixed(0)} ms`;
export const times = (ratio: number): string => `${ratio < 10 ? ratio.toFixed(2) : ratio.toFixed(0)}x`;

export interface Target {
  readonly text: string;
  readonly isMet: boolean;
}

/** Prints a figure. One that misses its target makes the benchmark fail. */
export function report(name: string, figure: string, target?: Target): void {
  console.log(
    `  ${name.padEnd(36)}${figure.padEnd(34)}${target === undefined ? "" : `${target.isMet ? "ok" : "MISSED"}: ${target.text}`}`,
  );
  if (target?.isMet === false) process.exitCode = 1;
}
