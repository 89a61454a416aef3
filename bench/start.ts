// The time from starting pi to its first answer.
import path from "node:path";
import { copyOfCheckout } from "../test/support/package.ts";
import { CHECKOUT, startPiProcess } from "../test/support/pi-process.ts";
import { median, ms, report, rotated, times } from "./figures.ts";
import type { Setting } from "./setting.ts";

const ROUNDS = 31;

export async function measureStart({ scratch, directory, installed }: Setting): Promise<void> {
  const entrant = (...extensions: Array<string>) => ({ extensions, samples: new Array<number>() });
  // Packing has built the checkout.
  const [bare, tarball, built] = [entrant(), entrant(installed), entrant(CHECKOUT)];
  const source = entrant(copyOfCheckout(path.join(scratch, "clone")));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { extensions, samples } of rotated([bare, tarball, built, source], round)) {
      const start = performance.now();
      const pi = await startPiProcess({ directory, home: path.join(scratch, "start"), extensions, withoutModel: true });
      samples.push(performance.now() - start);
      await pi.stop();
    }
  }
  report("Start of bare pi", ms(median(bare.samples)));
  for (const [name, { samples }, most] of [
    ["Start, from the tarball", tarball, 1.22],
    ["Start, from a built clone", built, 1.3],
    ["Start, from the source", source, 2],
  ] as const) {
    const ratio = median(samples) / median(bare.samples);
    report(name, `${ms(median(samples))}, ${times(ratio)}`, { text: `at most ${most}x`, isMet: ratio <= most });
  }
}
