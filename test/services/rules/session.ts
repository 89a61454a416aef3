import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as ManagedRuntime from "effect/ManagedRuntime";
import { onTestFinished } from "vitest";
import { makeMark } from "../../../src/domain/call/mark.ts";
import type { Action } from "../../../src/domain/call/tool-call.ts";
import { testFoundation, type TestOptions } from "../../../src/layers/testing/foundation.ts";
import { MemoryRepository } from "../../../src/layers/testing/memory-git.ts";
import type { Delivery } from "../../../src/services/rules/due.ts";
import { ModelContext } from "../../../src/services/session/model-context.ts";
import { Rules, rulesLayer } from "../../../src/services/rules/rules.ts";
import { Shell, shellLayer } from "../../../src/services/shell/shell.ts";
import { markdown } from "../../support/scratch.ts";

export const always = (body: string, more = "") => markdown(`alwaysApply: true\n${more}`, body);
export const scoped = (globs: string, body: string, more = "") => markdown(`globs: ${globs}\n${more}`, body);

/** The files whose text stands in a message, in order. */
export const filesIn = (text: string | undefined) =>
  [...(text ?? "").matchAll(/<belay-\w+ file="([^"]*)">/g)].map(([, file]) => file);

/** Plays the host of `Rules` in a project in memory, whose files are committed unless `repository` is false. */
export async function session(options: TestOptions & { links?: Record<string, string>; repository?: boolean } = {}) {
  const world = testFoundation(options);
  for (const [name, target] of Object.entries(options.links ?? {})) world.disk.makeLink(world.path(name), target);
  const git = new MemoryRepository(world.disk, world.root);
  if (options.repository !== false) git.commit();
  const runtime = ManagedRuntime.make(
    Layer.provideMerge(Layer.mergeAll(rulesLayer, shellLayer), Layer.merge(world.layer, git.layer)),
  );
  onTestFinished(() => runtime.dispose());
  const run = <A, E>(effect: Effect.Effect<A, E>) => runtime.runPromise(effect);
  const [rules, shell, model] = await runtime.runPromise(Effect.all([Rules, Shell, ModelContext]));

  let context: Array<string> = [];
  const kept = (delivery: Delivery | undefined) => {
    context.push(...(delivery?.keys ?? []));
    return delivery?.text;
  };
  const target = (name: string) => ({ named: world.path(name), path: world.disk.realPath(world.path(name)) });
  const call = (action: Action) => ({ id: "1", tool: action._tag, input: {}, action });
  const after = (action: Action, { text = "", isError = false, changed = [] as Array<string> } = {}) =>
    run(rules.afterCall(call(action), { text, isError, changed: changed.map(world.path) })).then(kept);
  type Result = Parameters<typeof after>[1];

  return {
    ...world,
    rules,
    run,
    save: (name: string, text: string) => world.disk.write(world.path(name), text),
    prompt: () => run(rules.promptSection),
    read: (name: string, result?: Result) => after({ _tag: "Read", ...target(name) }, result),
    search: (name: string) => after({ _tag: "Search", ...target(name) }),
    wrote: (name: string) => after({ _tag: "Write", content: "", ...target(name) }),
    hold: (name: string) => run(rules.holdWrite(call({ _tag: "Edit", ...target(name) }))).then(kept),
    bash: async (command: string, result?: Result) => {
      const directory = world.path(options.launchDirectory ?? ".");
      return after({ _tag: "Shell", command, directory, script: await run(shell.read(command, directory)) }, result);
    },
    /** Gives the directory context, and lets the model see all that was sent. */
    endTurn: async () => {
      const text = kept(await run(rules.takeContext));
      model.see([makeMark(undefined, [], context)]);
      return text;
    },
    compact: () => {
      context = [];
      model.see([]);
    },
    problems: async () =>
      (await run(rules.survey)).problems.map(
        ({ file, line, message }) => `${file}${line ? `:${line}` : ""}: ${message}`,
      ),
  };
}
