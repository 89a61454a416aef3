// What Python code takes from a module without writing `module.name`: by `getattr`, in a string, or by handing it on.
import type { SyntaxNode } from "../../syntax.ts";
import { matchAt, matchesAt } from "../../text/text.ts";
import type { Mention } from "../mentions.ts";
import { WHOLE_MODULE } from "../outline.ts";

/** Python gives these to every module, so they are nothing that one exports. */
const MODULE_ATTRIBUTE = /^__(?:all|annotations|builtins|cached|class|dict|doc|file|loader|name|package|path|spec)__$/;
const IN_GETATTR = /(?<=\bgetattr\(\s{0,80})/y;
/** The rest of `getattr(pay.card, "secret"`. */
const FIXED_ATTRIBUTE = /[\w.]+\s*,\s*["'](\w+)["']\s*[,)]/y;
/** `hasattr(pay, …)`, `del pay` and `if not pay` take nothing from it. */
const ONLY_TESTED_BEFORE = /(?<=\b(?:hasattr\(|reload\(|(?:del|if|not) ))/y;
/** Nor do `pay = None` and `pay is None`. */
const ONLY_TESTED_AFTER = /[\w.]+ *(?:=|is\b)/y;

/** The mention without `__file__` and its kin, and with the name that `getattr` selects from it. */
export function selectedBy(text: string, mention: Mention): Mention {
  const { rest, start } = mention;
  const cut = rest.findIndex((name) => MODULE_ATTRIBUTE.test(name));
  if (cut >= 0) return { ...mention, rest: rest.slice(0, cut), staysHere: rest[cut] !== "__dict__" };
  const fixed = matchesAt(IN_GETATTR, text, start) ? matchAt(FIXED_ATTRIBUTE, text, start)?.[1] : undefined;
  if (fixed !== undefined) return selectedBy("", { ...mention, rest: [...rest, fixed] });
  const staysHere = matchesAt(ONLY_TESTED_BEFORE, text, start) || matchesAt(ONLY_TESTED_AFTER, text, start);
  return staysHere ? { ...mention, staysHere } : mention;
}

/** A dotted name that ends at a module hands all of it on. Only resolution can tell whether it does. */
export function withWholeModule(mention: Mention): Mention {
  return mention.staysHere === true ? mention : { ...mention, rest: [...mention.rest, WHOLE_MODULE] };
}

/** The dotted names in annotations that are strings, as in `card: "pay.Card"`. */
export function mentionsInAnnotations(root: SyntaxNode): Array<Mention> {
  const types = root.findAll(["type"]).filter(({ text }) => /["']/.test(text));
  const strings = types.flatMap((type) => type.findAll(["string_content"]));
  return strings.flatMap(({ text, start, line }) =>
    Array.from(text.matchAll(/(?<![\w.])([A-Za-z_]\w*)((?:\.\w+)*)/g), ([, name = "", members = ""]) => ({
      name,
      rest: members.split(".").slice(1),
      line,
      typeOnly: true,
      start,
      staysHere: true,
    })),
  );
}
