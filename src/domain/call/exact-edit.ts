import * as Schema from "effect/Schema";

const isEditInput = Schema.is(
  Schema.Struct({ edits: Schema.Array(Schema.Struct({ oldText: Schema.NonEmptyString, newText: Schema.String })) }),
);

/** The result of an `edit` whose every `oldText` stands exactly once in `text`, with no overlap; else `undefined`. */
export function applyExactEdits(text: string, input: unknown): string | undefined {
  if (!isEditInput(input)) return undefined;
  const places = input.edits.map((edit) => ({ ...edit, at: text.indexOf(edit.oldText) })).sort((a, b) => a.at - b.at);
  let result = "";
  let done = 0;
  for (const { oldText, newText, at } of places) {
    if (at < done || text.includes(oldText, at + 1)) return undefined;
    result += text.slice(done, at) + newText;
    done = at + oldText.length;
  }
  return result + text.slice(done);
}
