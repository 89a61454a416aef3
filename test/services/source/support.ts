import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { ResolvedImport } from "../../../src/domain/source/outline.ts";
import { testFoundation, type TestOptions } from "../../../src/layers/testing/foundation.ts";
import { sourcePortsInProcess } from "../../../src/layers/node/source-ports.ts";
import { type Overlay, Sources, sourcesLayer } from "../../../src/services/source/sources.ts";

/** A project in memory, with findings written short: `src/a.ts: x, type Y`, `package fs`, `missing src/b`. */
export function project(files: Record<string, string> = {}, options: TestOptions = {}) {
  const world = testFoundation({ ...options, files });
  const layer = sourcesLayer.pipe(Layer.provide(sourcePortsInProcess), Layer.provide(world.layer));
  const sources = Effect.runSync(Effect.provide(Effect.service(Sources), layer));
  const short = (path = "?") => path.replace(`${world.root}/`, "");
  const describe = ({ target, names, typeOnly }: ResolvedImport) => {
    if (target._tag === "Package") return `package ${target.name}`;
    const place =
      target._tag === "Missing"
        ? `missing ${short(target.path)}`
        : short(target.path) + (target.isDirectory ? "/" : "");
    const listed = names.map((name) => (name.typeOnly || typeOnly ? `type ${name.name}` : name.name)).sort();
    return names.length === 0 ? place : `${place}: ${listed.join(", ")}`;
  };
  const outline = (file: string, text: string) => Effect.runPromise(sources.outline(world.path(file), text));
  const resolved = async (file: string, text: string, overlay?: Overlay) =>
    Effect.runPromise(sources.importsOf(world.path(file), await outline(file, text), overlay));
  return {
    ...world,
    sources,
    outline,
    resolved,
    imports: async (file: string, text: string, overlay?: Overlay) =>
      (await resolved(file, text, overlay)).map(describe).join("; "),
    /** With the modifier where it is not the usual one; `?` first if the text did not parse. */
    exports: async (file: string, text: string, overlay?: Overlay) => {
      const read = await outline(file, text);
      const found = await Effect.runPromise(sources.exportsOf(world.path(file), read, overlay));
      const names = found.map(
        ({ name, modifier, isDefault }) =>
          (isDefault ? "=" : "") + name + (/^(?:export|pub|public)$/.test(modifier) ? "" : `@${modifier}`),
      );
      return [...(read.complete ? [] : ["?"]), ...names].join(" ");
    },
  };
}
