import { CARD_FEE_PERCENT } from "./rates.ts";

function fee(cents: number): number {
  return Math.round((cents * CARD_FEE_PERCENT) / 100);
}

export function charge(cents: number): number {
  return cents + fee(cents);
}
