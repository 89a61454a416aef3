// From a file's text to its outline, given a parser.
import type { Parse, SyntaxTree } from "../syntax.ts";
import type { Syntax } from "./language.ts";
import { type Outline, UNREADABLE } from "./outline.ts";
import { skeletonOf, withSkeleton } from "./skeleton.ts";

/** A tree can be deeper than the stack of the code that reads it. */
export function unlessTooDeep(read: () => Outline): Outline {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) return UNREADABLE;
    throw error;
  }
}

/** A text that does not parse is tried again with its valid oddities mended, and then without its bodies. */
export function grammarOutline({ grammar, mend, isMisread, outline }: Syntax, written: string, parser: Parse): Outline {
  const parse = (source: string): SyntaxTree => {
    const { root, complete } = parser(source);
    return { root, complete: complete && isMisread?.(root) !== true };
  };
  const text = written.endsWith("\n") ? written : `${written}\n`;
  const tree = parse(text);
  const mended = tree.complete ? text : (mend?.(text) ?? text);
  const { root, complete } = mended === text ? tree : parse(mended);
  const skeleton = complete || grammar === "python" ? undefined : skeletonOf(mended, grammar);
  const bare = skeleton === undefined || skeleton === mended ? undefined : parse(skeleton);
  return unlessTooDeep(() => {
    const whole = outline(root, mended);
    if (skeleton === undefined || bare?.complete !== true) return { ...whole, complete };
    return withSkeleton(mended, whole, outline(bare.root, skeleton));
  });
}
