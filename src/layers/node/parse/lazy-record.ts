// oxc can leave its result in native memory, and hand over only what is asked for. Its types do not describe that yet.
import type * as Oxc from "oxc-parser";
import type { TextSpan } from "../../../domain/syntax.ts";
import type { ScriptTree } from "../../../domain/source/script/outline.ts";
import type { ModuleRecord, RecordedName } from "../../../domain/source/script/record.ts";

type LazyName = string | { readonly value?: string; readonly start: number };
type ModuleRequest = { readonly value: string; readonly start: number };

interface LazyResult {
  readonly errors: { readonly length: number };
  readonly comments: Iterable<TextSpan>;
  readonly module: {
    readonly staticImports: Iterable<
      TextSpan & {
        moduleRequest: ModuleRequest;
        entries: Iterable<{ importName: LazyName; localName: ModuleRequest; isType: boolean }>;
      }
    >;
    readonly staticExports: Iterable<{
      start: number;
      entries: Iterable<
        Record<"importName" | "exportName" | "localName", LazyName> & {
          start: number;
          moduleRequest: ModuleRequest | null;
          isType: boolean;
        }
      >;
    }>;
  };
  dispose(): void;
}

const named = (lazy: LazyName): RecordedName =>
  typeof lazy === "string" ? { name: null, start: null } : { name: lazy.value ?? null, start: lazy.start };

const request = ({ value, start }: ModuleRequest): ModuleRequest => ({ value, start });

/** `undefined` if the text has an error. It throws where raw transfer is not possible. */
export function lazyRecord(oxc: typeof Oxc, text: string, options: Oxc.ParserOptions): ModuleRecord | undefined {
  const lazily = { ...options, experimentalLazy: true };
  // The tests hold this shape to the documented one, and the parser's version is exact.
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion
  const result = oxc.parseSync("", text, lazily) as unknown as LazyResult;
  try {
    if (result.errors.length > 0) return undefined;
    return {
      comments: Array.from(result.comments, ({ start, end }) => ({ start, end })),
      staticImports: Array.from(result.module.staticImports, ({ start, end, moduleRequest, entries }) => ({
        start,
        end,
        moduleRequest: request(moduleRequest),
        entries: Array.from(entries, ({ importName, localName, isType }) => ({
          importName: named(importName),
          localName: request(localName),
          isType,
        })),
      })),
      staticExports: Array.from(result.module.staticExports, ({ start, entries }) => ({
        start,
        entries: Array.from(entries, (entry) => ({
          start: entry.start,
          moduleRequest: entry.moduleRequest && request(entry.moduleRequest),
          importName: named(entry.importName),
          exportName: named(entry.exportName),
          localName: named(entry.localName),
          isType: entry.isType,
        })),
      })),
    };
  } finally {
    result.dispose();
  }
}

/** A script with its record. Its tree is built only if the record does not suffice. */
export function lazyTree(oxc: typeof Oxc, text: string, options: Oxc.ParserOptions): ScriptTree | undefined {
  const record = lazyRecord(oxc, text, options);
  return (
    record && {
      get program() {
        return oxc.parseSync("", text, { ...options, rawTransfer: true }).program;
      },
      comments: record.comments,
      record,
      complete: true,
    }
  );
}
