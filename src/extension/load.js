// Node runs this file itself, so nothing below it goes through pi's transpiler.
import { existsSync } from "node:fs";
import module from "node:module";
import { fileURLToPath } from "node:url";
import { isBuildCurrent } from "./fingerprint.js";

/**
 * Resolving some 2,000 imports is a third of the time that the source takes to load. Those between our own files, and
 * between Effect's, name a file exactly, and each of Effect's modules need be looked up only once.
 */
function shortCuts(ours) {
  const effect = new Map();
  let library;
  return {
    resolve(specifier, context, next) {
      const { parentURL = "" } = context;
      const isOurs = parentURL.startsWith(ours);
      if (specifier.startsWith(".") && (isOurs || (library !== undefined && parentURL.startsWith(library))))
        return { url: new URL(specifier, parentURL).href, shortCircuit: true };
      if (!isOurs || !specifier.startsWith("effect/")) return next(specifier, context);
      if (!effect.has(specifier)) effect.set(specifier, next(specifier, context).url);
      if (specifier === "effect/Effect") library ??= new URL(".", effect.get(specifier)).href;
      return { url: effect.get(specifier), shortCircuit: true };
    },
  };
}

/** A packed package holds only the bundle. A clone runs its bundle if that is of today's source, and else the source. */
export async function load() {
  const source = new URL("./pi/register.ts", import.meta.url);
  if (!existsSync(source) || isBuildCurrent(fileURLToPath(new URL("../..", import.meta.url))))
    return import(new URL("../../dist/bundle/extension.js", import.meta.url).href);
  const hooks = module.registerHooks?.(shortCuts(new URL("..", import.meta.url).href));
  try {
    return await import(source.href);
  } finally {
    hooks?.deregister();
  }
}
