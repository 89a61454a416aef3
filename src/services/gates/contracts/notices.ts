import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type Finding, flawsOf, problemNotice } from "../../../domain/gates/report.ts";
import { Project } from "../../project/project.ts";
import { Warnings } from "../../session/warnings.ts";
import type { ContractView } from "./modules.ts";

/** Tells the user of each problem in a descriptor once. */
export class Notices extends Context.Service<
  Notices,
  {
    /** One notice for all that is news. */
    tell(findings: ReadonlyArray<Finding>): Effect.Effect<void>;
    /** Of the descriptors that a view has read. */
    tellOfFlaws(view: ContractView): Effect.Effect<void>;
  }
>()("pi-belay/Notices") {}

const make = Effect.gen(function* () {
  const { show, commands } = yield* Project;
  const warnings = yield* Warnings;
  const told = new Set<string>();

  const tell = (findings: ReadonlyArray<Finding>): Effect.Effect<void> =>
    Effect.suspend(() => {
      const news = findings.filter(({ file, message }) => !told.has(`${file}\0${message}`));
      for (const { file, message } of news) told.add(`${file}\0${message}`);
      return news.length === 0 ? Effect.void : warnings.once(problemNotice(news, commands));
    });

  return Notices.of({ tell, tellOfFlaws: (view) => tell(view.met().flatMap((module) => flawsOf(module, show))) });
});

export const noticesLayer = Layer.effect(Notices, make);
