import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { identityOf } from "../../../domain/gates/consent.ts";
import type { Violation } from "../../../domain/gates/violation.ts";
import { Lru } from "../../../domain/lru.ts";
import type { Objection } from "./enforcement.ts";

const MOST_REMEMBERED = 20_000;

/** The user's leave for one call. */
export interface Yes {
  readonly violations: ReadonlyArray<Violation>;
  /** For a descriptor, the edit that the user saw. Any other could open what they meant to keep shut. */
  readonly gist?: string | undefined;
}

/** What was refused in this session, and what the user has said to it. Nothing that the model sends adds a yes. */
export class Consent extends Context.Service<
  Consent,
  {
    beginRun(): void;
    /** The model has now read the refusals so far. */
    beginTurn(): void;
    /** `call` is equal for equal calls. */
    refused(objection: Objection, call: string): void;
    /** Whether the model insists. Another call of the same message does not, since it has not seen the refusal. */
    isRepeat(objection: Objection, call: string): boolean;
    decline(objection: Objection): void;
    /** Whether the user has said no to any of it in this run. */
    isDeclined(objection: Objection): boolean;
    /** Keeps a yes until a call takes it. */
    keep(yes: Yes): void;
    /** The yes that covers all of the objection, which no other call can then have. */
    take(objection: Objection, gist: string | undefined): Yes | undefined;
    /** The latest refusal, unless the user has said yes to it. */
    lastRefused(): Objection | undefined;
    /** The user has said yes to this, which replaces what they said to any of it before. */
    settle(objection: Objection): void;
  }
>()("pi-belay/Consent") {}

const make = Effect.sync(() => {
  const refusals = new Lru<string, { readonly turn: number; readonly call: string }>(MOST_REMEMBERED);
  const declined = new Set<string>();
  const kept = new Set<Yes>();
  let last: Objection | undefined;
  let turn = 0;
  const identities = ({ violations }: Pick<Objection, "violations">): Array<string> => violations.map(identityOf);
  const includes = (outer: Pick<Objection, "violations">, inner: Pick<Objection, "violations">): boolean => {
    const all = new Set(identities(outer));
    return identities(inner).every((identity) => all.has(identity));
  };

  return Consent.of({
    beginRun: () => declined.clear(),
    beginTurn: () => {
      turn++;
    },
    refused: (objection, call) => {
      last = objection;
      for (const identity of identities(objection)) refusals.set(identity, refusals.get(identity) ?? { turn, call });
    },
    isRepeat: (objection, call) =>
      identities(objection).some((identity) => {
        const first = refusals.get(identity);
        return first !== undefined && (first.turn < turn || first.call === call);
      }),
    decline: (objection) => {
      for (const identity of identities(objection)) declined.add(identity);
    },
    isDeclined: (objection) => identities(objection).some((identity) => declined.has(identity)),
    keep: (yes) => void kept.add(yes),
    take: (objection, gist) => {
      const yes = [...kept].find((one) => includes(one, objection) && (one.gist ?? gist) === gist);
      if (yes !== undefined) kept.delete(yes);
      return yes;
    },
    lastRefused: () => last,
    settle: (objection) => {
      if (last !== undefined && includes(objection, last)) last = undefined;
      for (const identity of identities(objection)) declined.delete(identity);
      for (const yes of kept) if (includes(objection, yes)) kept.delete(yes);
    },
  });
});

export const consentLayer = Layer.effect(Consent, make);
