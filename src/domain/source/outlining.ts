// From a file's text to its outline, given a parser.
import type { Parse, SyntaxTree } from "../syntax.ts";
import { abridge } from "./abridge.ts";
import type { Syntax } from "./language.ts";
import { type Outline, UNREADABLE_OUTLINE } from "./outline.ts";
import { skeletonOf, withSkeleton } from "./skeleton.ts";

/** A tree can be deeper than the stack of the code that reads it. */
export function unlessTooDeep(read: () => Outline): Outline {
  try {
    return read();
  } catch (error) {
    if (error instanceof RangeError) return UNREADABLE_OUTLINE;
    throw error;
  }
}

/** For a shorter text the short cut saves nothing. */
const LEAST_TO_ABRIDGE = 1500;

function roughOutline({ grammar, bodies, outline }: Syntax, text: string, parse: Parse): Outline | undefined {
  const rules = text.length < LEAST_TO_ABRIDGE ? undefined : bodies?.(text);
  const abridged = rules && abridge(text, grammar, rules);
  const tree = abridged && parse(abridged.text, abridged.cuts);
  if (abridged === undefined || tree?.complete !== true) return undefined;
  return { ...outline(tree.root, abridged.text, abridged.unparsed), complete: true, isRough: true };
}

/** A text that does not parse is tried again with its valid oddities mended, and then without its bodies. */
function exactOutline({ grammar, mend, isMisread, outline }: Syntax, text: string, parser: Parse): Outline {
  const parse = (source: string): SyntaxTree => {
    const { root, complete } = parser(source);
    return { root, complete: complete && isMisread?.(root) !== true };
  };
  const tree = parse(text);
  const mended = tree.complete ? text : (mend?.(text) ?? text);
  const { root, complete } = mended === text ? tree : parse(mended);
  const skeleton = complete || grammar === "python" ? undefined : skeletonOf(mended, grammar);
  const bare = skeleton === undefined || skeleton === mended ? undefined : parse(skeleton);
  const whole = outline(root, mended, []);
  if (skeleton === undefined || bare?.complete !== true) return { ...whole, complete };
  return withSkeleton(mended, whole, outline(bare.root, skeleton, []));
}

export function grammarOutline(syntax: Syntax, written: string, parse: Parse, mayBeRough: boolean): Outline {
  const text = written.endsWith("\n") ? written : `${written}\n`;
  return unlessTooDeep(
    () => (mayBeRough ? roughOutline(syntax, text, parse) : undefined) ?? exactOutline(syntax, text, parse),
  );
}
