// A `Files` port as an embedder's might be: asynchronous, with its own paths and clock, and only the members that are required.
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { type FileInfo, Files } from "../../src/services/ports/files.ts";

type Method = (...args: Array<unknown>) => Effect.Effect<FileInfo | undefined>;

export interface Distance {
  /** The directory that the port shows, and where it really is. */
  readonly paths?: readonly [shown: string, real: string];
  readonly clockAhead?: number;
  /** Runs before each request, with the paths as shown. */
  readonly before?: (method: string, args: Array<unknown>) => Effect.Effect<unknown, unknown> | undefined;
}

export function farFiles(near: Layer.Layer<Files>, { paths = ["", ""], clockAhead = 0, before }: Distance = {}) {
  const swap = (from: string, to: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => swap(from, to, item));
    return typeof value === "string" && value.startsWith(from) ? to + value.slice(from.length) : value;
  };
  const plain = (info: FileInfo | undefined) =>
    info && { ...info, inode: undefined, bornAt: undefined, modifiedAt: info.modifiedAt + clockAhead };
  const far = (files: Files["Service"]) =>
    Object.keys(files).flatMap((name) => {
      const method: Method = Reflect.get(files, name);
      const request = Effect.fnUntraced(function* (...args: Array<unknown>) {
        yield* before?.(name, args) ?? Effect.promise(() => new Promise(setImmediate));
        const value = yield* method(...args.map((arg) => swap(paths[0], paths[1], arg)));
        return name.endsWith("stat") ? plain(value) : swap(paths[1], paths[0], value);
      });
      return name === "space" ? [] : [[name, request]];
    });
  return Layer.effect(
    Files,
    Files.useSync((files) => Object.fromEntries(far(files))),
  ).pipe(Layer.provide(Layer.fresh(near)));
}
