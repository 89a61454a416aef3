/** The most work that one command can ask of us, nested scripts and loops included. */
const BOUNDS = {
  parses: 32,
  nodes: 20_000,
  commands: 2000,
  words: 20_000,
  expandedCharacters: 2_000_000,
  lookups: 4000,
  entries: 50_000,
} as const;

export const MAX_DEPTH = 40;

export interface Budget {
  /** False, and the reading is incomplete, if that much is not left. */
  spend(resource: keyof typeof BOUNDS, amount?: number): boolean;
  /** Like `spend`, but a refusal leaves what there is to the commands that follow. */
  afford(resource: keyof typeof BOUNDS, amount: number): boolean;
  complete: boolean;
}

export function makeBudget(): Budget {
  const left: Record<keyof typeof BOUNDS, number> = { ...BOUNDS };
  const budget: Budget = {
    complete: true,
    spend(resource, amount = 1) {
      left[resource] -= amount;
      if (left[resource] < 0) budget.complete = false;
      return left[resource] >= 0;
    },
    afford(resource, amount) {
      if (amount <= left[resource]) return budget.spend(resource, amount);
      budget.complete = false;
      return false;
    },
  };
  return budget;
}
