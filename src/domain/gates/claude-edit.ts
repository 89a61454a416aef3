/** One replacement of Claude Code's Edit or MultiEdit. */
export interface ClaudeEdit {
  readonly old_string: string;
  readonly new_string: string;
  readonly replace_all?: boolean | null | undefined;
}

const withLineFeeds = (text: string): string => text.replaceAll("\r\n", "\n");
const withPlainQuotes = (text: string): string => text.replace(/[\u2018\u2019]/g, "'").replace(/[\u201C\u201D]/g, '"');

function applyEdit(text: string, edit: ClaudeEdit): string | undefined {
  const typed = withLineFeeds(edit.old_string);
  const replacement = withLineFeeds(edit.new_string);
  if (typed === "") return text.trim() === "" ? replacement : undefined;
  const at = text.includes(typed) ? text.indexOf(typed) : withPlainQuotes(text).indexOf(withPlainQuotes(typed));
  if (at < 0) return undefined;
  const parts = text.split(text.slice(at, at + typed.length));
  return parts.length === 2 || edit.replace_all === true ? parts.join(replacement) : undefined;
}

/**
 * What the edits, each applied to the result of the one before, make of a text with `\n` line ends.
 * `undefined` where the tool will refuse them. A missing file is an empty text.
 */
export function applyClaudeEdits(text: string, edits: ReadonlyArray<ClaudeEdit>): string | undefined {
  return edits.reduce<string | undefined>((now, edit) => (now === undefined ? now : applyEdit(now, edit)), text);
}
