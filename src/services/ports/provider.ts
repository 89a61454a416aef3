import * as Context from "effect/Context";
import * as Effect from "effect/Effect";

type Provider<Services> = <A, E, R>(work: Effect.Effect<A, E, R>) => Effect.Effect<A, E, Exclude<R, Services>>;

/**
 * For a service's `make`: takes our services once, and gives the way to provide them to a method's work. The rest of the
 * layer's context is left out, since its scope, clock and tracer would replace those of the caller.
 */
export function providerOf<Services>(): Effect.Effect<Provider<Services>, never, Services> {
  return Effect.map(Effect.context<Services>(), (context) => {
    const ours = [...context.mapUnsafe].filter(([key]) => key.startsWith("pi-belay/"));
    return Effect.provideContext(Context.makeUnsafe<Services>(new Map(ours)));
  });
}
