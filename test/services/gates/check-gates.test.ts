import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import * as Tracer from "effect/Tracer";
import { expect, it } from "vitest";
import { checkGates } from "../../../src/services/gates/check-gates.ts";
import { Gates } from "../../../src/services/gates/gates.ts";
import { debugLogLayer } from "../../../src/services/pipeline/debug-log.ts";
import { policyLayer } from "../../../src/services/pipeline/policy.ts";
import { gated } from "../../support/gates.ts";
import { markdown } from "../../support/scratch.ts";

it("is one span for the caller's tracer, and works inside it", async () => {
  const { gates, layer, targetOf } = await gated({ "src/a/MODULE.md": markdown("visible: []"), "src/a/b.ts": "" });
  const spans: Array<string> = [];
  const tracer = Tracer.make({ span: (options) => (spans.push(options.name), new Tracer.NativeSpan(options)) });
  const edited = () => Effect.withSpan(Effect.succeed("export let a;"), "the host's edit");
  const services = Layer.mergeAll(Layer.succeed(Gates, gates), Layer.provide(policyLayer, debugLogLayer));
  const refusal = await checkGates({ _tag: "Edit", ...(await targetOf("src/a/b.ts")) }, edited).pipe(
    Effect.withTracer(tracer),
    Effect.provide(Layer.provideMerge(services, layer)),
    Effect.runPromise,
  );
  expect(refusal?.reason).toMatch(/^gate: .*export a /s);
  expect(spans).toEqual(["gates.check", "the host's edit"]);
});
