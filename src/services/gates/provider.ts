import * as Context from "effect/Context";
import * as Effect from "effect/Effect";

/**
 * Takes these services once, and gives the way to provide them to a method's work. The rest of the layer's context is
 * left out: its scope, clock and tracer would replace the caller's.
 */
export function providerOf<const Keys extends ReadonlyArray<Context.Key<unknown, unknown>>>(
  ...keys: Keys
): Effect.Effect<Provider<Context.Service.Identifier<Keys[number]>>, never, Context.Service.Identifier<Keys[number]>> {
  return Effect.map(Effect.context<Context.Service.Identifier<Keys[number]>>(), (context) =>
    Effect.provideContext(Context.pick(...keys)(context)),
  );
}

type Provider<Services> = <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, Exclude<R, Services>>;
