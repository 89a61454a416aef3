// Putting the gates' objections to the user, in a dialog or through a command.
import * as Effect from "effect/Effect";
import type { Call } from "../../domain/call/tool-call.ts";
import type { Amendment } from "../../domain/gates/amendment.ts";
import {
  allowedReport,
  amendedReport,
  cannotBeListed,
  CHOICES,
  CLOSINGS,
  consentQuestion,
  gistOf,
  NOTHING_REFUSED,
} from "../../domain/gates/consent.ts";
import { callIdentity } from "../../domain/loop/identity.ts";
import { oneLine } from "../../domain/text/text.ts";
import { Checkpoints } from "../checkpoints/checkpoints.ts";
import { amendedDescriptors } from "../gates/calls/amendments.ts";
import { Consent } from "../gates/calls/consent.ts";
import type { Objection } from "../gates/calls/enforcement.ts";
import type { Fault } from "../ports/fault.ts";
import { FileError, Files } from "../ports/files.ts";
import { Hasher } from "../ports/hasher.ts";
import { User } from "../ports/user.ts";
import { Project } from "../project/project.ts";
import { Settings } from "../project/settings.ts";
import { Questions } from "../session/questions.ts";
import type { OpenCall } from "./open-call.ts";
import { Policy } from "./policy.ts";
import { providerOf } from "../ports/provider.ts";

export type YesNeeds = Checkpoints | Consent | Files | Hasher | Policy | Project | Questions | Settings | User;
type Refusal = { readonly reason: string };

/** Records the write as one of the run, so that undo takes it back with the change that it was made for. */
const writeDescriptor = Effect.fnUntraced(function* (file: string, bytes: Uint8Array) {
  const checkpoints = yield* Checkpoints;
  const files = yield* Files;
  const policy = yield* Policy;
  const path = yield* files.realPath(file);
  const write = files.write(path, bytes);
  if (!(yield* Settings).isOn("checkpoints")) return yield* write;
  const call: Call = {
    id: `amendment of ${path}`,
    tool: "edit",
    input: {},
    action: { _tag: "Edit", path, named: file },
  };
  const step = { part: "checkpoints", step: "checkpoint" } as const;
  yield* policy.orWarn(step, checkpoints.beginCall(call));
  return yield* Effect.ensuring(write, policy.orWarn(step, checkpoints.endCall(call)));
});

/** It reads the descriptors again, since the user may have edited them while the question was open. */
const addToContracts = Effect.fnUntraced(function* (amendments: ReadonlyArray<Amendment>) {
  const descriptors = yield* amendedDescriptors(amendments);
  if (descriptors === undefined) {
    const message = "the descriptor has changed, and cannot take the entry";
    return yield* new FileError({ reason: "Other", path: amendments[0]?.file ?? "", message });
  }
  return yield* Effect.forEach(descriptors, ([file, bytes]) => writeDescriptor(file, bytes), { discard: true });
}, Effect.uninterruptible);

const gistIn = ({ attempt, isOfDescriptor }: Objection): Effect.Effect<string | undefined, Fault> =>
  isOfDescriptor ? Effect.map(attempt, gistOf) : Effect.undefined;

/** Says whether the answer is a yes. */
const ask = Effect.fnUntraced(function* (objection: Objection) {
  const consent = yield* Consent;
  const { show } = yield* Project;
  const user = yield* User;
  const { violations, isOfDescriptor } = objection;
  const amendments = yield* objection.amendments;
  const question = consentQuestion(violations, { attempt: yield* objection.attempt, isOfDescriptor }, amendments, show);
  const options = [CHOICES.refuse, CHOICES.once, ...(amendments === undefined ? [] : [CHOICES.always])];
  const answer = yield* (yield* Questions).choose(question, options);
  if (answer !== CHOICES.once && answer !== CHOICES.always) {
    consent.decline(objection);
    return false;
  }
  consent.settle(objection);
  if (answer === CHOICES.once) consent.keep({ violations, gist: yield* gistIn(objection) });
  else {
    yield* Effect.catch(addToContracts(amendments ?? []), ({ message }) =>
      user.warn(`gate: could not add to the contract: ${oneLine(message)}`),
    );
  }
  return true;
});

const askOrWarn = Effect.fnUntraced(function* (call: OpenCall, objection: Objection) {
  const asking = (yield* providerOf<YesNeeds>())(ask(objection));
  const outcome = (isYes: boolean): string => (isYes ? "yes" : "no");
  return (yield* (yield* Policy).orWarn({ part: "gates", step: "question", call, outcome }, asking)) === true;
});

/** Gives the call the yes that the user has given to just these violations, if there is one. */
const takeYes = Effect.fnUntraced(function* (call: OpenCall, objection: Objection) {
  const gist = yield* Effect.orElseSucceed(gistIn(objection), () => undefined);
  call.yes = (yield* Consent).take(objection, gist);
  return call.yes !== undefined;
});

const closingFor = Effect.fnUntraced(function* (objection: Objection) {
  if ((yield* Consent).isDeclined(objection)) return CLOSINGS.declined;
  if ((yield* Questions).canAsk) return CLOSINGS.willAsk;
  const command = (yield* Project).commands.allow;
  return command === undefined ? undefined : CLOSINGS.byCommand(command);
});

/** The gates' verdict, once the user has had their say. `judge` runs again after a yes, on the files as they are then. */
export const withUsersSay = Effect.fnUntraced(function* <R>(
  call: OpenCall,
  judge: Effect.Effect<Objection | Refusal | undefined, never, R>,
): Effect.fn.Return<Refusal | undefined, never, R | YesNeeds> {
  const consent = yield* Consent;
  for (let mayAsk = (yield* Questions).canAsk; ; mayAsk = false) {
    const objection = yield* judge;
    if (objection === undefined || "reason" in objection) return objection;
    if (yield* takeYes(call, objection)) return undefined;
    const sent = (yield* Hasher).blobId(callIdentity(call.tool, call.input));
    const isDue = objection.isOfDescriptor || consent.isRepeat(objection, sent);
    // Before the question, so that a command can still allow it if the run is stopped there.
    consent.refused(objection, sent);
    if (mayAsk && isDue && !consent.isDeclined(objection) && (yield* askOrWarn(call, objection))) continue;
    return { reason: yield* objection.refuse(yield* closingFor(objection)) };
  }
});

/** `/gates allow`. With `always` it writes to the checkpoint of the latest run, which the caller ends if it is over. */
export const allowLastRefused = Effect.fnUntraced(function* (
  always: boolean,
): Effect.fn.Return<ReadonlyArray<string>, Fault, YesNeeds> {
  const consent = yield* Consent;
  const { show, commands } = yield* Project;
  const objection = consent.lastRefused();
  if (objection === undefined) return [NOTHING_REFUSED];
  const amendments = always ? yield* objection.amendments : undefined;
  if (always && amendments === undefined) return [cannotBeListed(commands)];
  if (amendments !== undefined) yield* addToContracts(amendments);
  consent.settle(objection);
  if (amendments !== undefined) return [amendedReport(amendments, show)];
  consent.keep({ violations: objection.violations });
  return allowedReport(objection.violations, show);
});
