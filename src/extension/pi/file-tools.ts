// Asks pi's own file tools what they would do, by running them on operations that change nothing.
import { lstat } from "node:fs/promises";
import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import * as Effect from "effect/Effect";
import * as Schema from "effect/Schema";
import { applyExactEdits } from "../../domain/index.ts";
import type { ApplyEdit } from "../../services/index.ts";
import type { PiValues } from "./host.ts";

const tryOut = ({ execute }: Pick<ToolDefinition<never>, "execute">, input: unknown): Promise<unknown> =>
  // The real call fails in the same way, and says why.
  Promise.resolve(Reflect.apply(execute, undefined, ["dry-run", input])).catch(() => undefined);

/**
 * The file that pi's `tool` opens for a path. The rules differ between its tools and its releases: 1.10 drops a leading
 * `@`, while 1.11 keeps it and lets `edit` try other spellings. `undefined` if the tool rejects the path.
 */
export async function pathOpenedBy(
  agent: PiValues["agent"],
  directory: string,
  tool: string,
  path: string,
): Promise<string | undefined> {
  let opened: string | undefined;
  const open = (absolute: string): Promise<never> => {
    opened = absolute;
    return Promise.reject(new Error("This was only a question."));
  };
  // pi tries the next spelling after each that is missing, and reports the first if all are.
  const access = (absolute: string): Promise<never> => {
    opened ??= absolute;
    return lstat(absolute).then(() => open(absolute));
  };
  const operations = { access, readFile: open, writeFile: open, mkdir: () => Promise.resolve() };
  // `grep`, `find` and `ls` look a path up as `read` does.
  const create = { write: agent.createWriteToolDefinition, edit: agent.createEditToolDefinition }[tool];
  const input = { path, content: "", edits: [{ oldText: "a", newText: "b" }] };
  await tryOut((create ?? agent.createReadToolDefinition)(directory, { operations }), input);
  return opened;
}

/** Another extension's `edit` may take other fields, of which pi's own could make nothing. */
export const isPiEdit: (input: unknown) => boolean = Schema.is(
  Schema.Struct({ edits: Schema.Array(Schema.Struct({ oldText: Schema.NonEmptyString, newText: Schema.String })) }),
);

/** What pi's edit makes of a text. Where all matches exactly and no CR is about, that is a plain replacement. */
export function previewEdit(
  agent: Pick<PiValues["agent"], "createEditToolDefinition">,
  directory: string,
  input: Readonly<Record<string, unknown>>,
): ApplyEdit {
  /** Runs pi's own edit tool, with its loose matching and its care for line endings. */
  const dryRun = async (text: string): Promise<string | undefined> => {
    let written: string | undefined;
    const tool = agent.createEditToolDefinition(directory, {
      operations: {
        access: () => Promise.resolve(),
        readFile: () => Promise.resolve(Buffer.from(text)),
        writeFile: (_, content) => Promise.resolve(void (written = content)),
      },
    });
    // Under its own name the dry run would wait for the file's lock, which a running edit may hold.
    await tryOut(tool, tool.prepareArguments?.({ ...input, path: "." }));
    return written;
  };
  return (text) => {
    const exact = text.includes("\r") ? undefined : applyExactEdits(text, input);
    return exact === undefined || exact.includes("\r") ? Effect.promise(() => dryRun(text)) : Effect.succeed(exact);
  };
}
