// What the user has to say about lines of a diff, and the draft of a prompt that it becomes.
import type { PageLine } from "./page.ts";
import type { Show } from "../../paths/paths.ts";

export interface Comment {
  readonly path: string;
  /** The content of the file that the lines are of, to find them in the file as it is now. */
  readonly content: Uint8Array | undefined;
  readonly lines: ReadonlyArray<PageLine>;
  readonly text: string;
}

const MOST_QUOTED = 12;

export function isOn(comment: Comment, path: string, line: PageLine): boolean {
  return (
    comment.path === path &&
    comment.lines.some(({ sign, text, old }) => sign === line.sign && text === line.text && old === line.old)
  );
}

/** `line` is where each comment's lines begin in the file as it is now. */
export function draftOf(comments: ReadonlyArray<Comment & { readonly line: number }>, show: Show): string {
  const paragraphs = comments.map(({ path, lines, text, line }) => {
    const present = lines.filter(({ sign }) => sign !== "-").length;
    const place = present > 1 ? `${line}-${line + present - 1}` : line;
    const quoted = lines.slice(0, MOST_QUOTED).map((one) => `> ${one.sign} ${one.text}`);
    return [`${show(path)}:${place}`, ...quoted, ...(lines.length > MOST_QUOTED ? ["> ..."] : []), text].join("\n");
  });
  return paragraphs.join("\n\n");
}
