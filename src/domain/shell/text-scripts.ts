// Whether a script for sed or awk does nothing but print. What is not understood is taken to do more.

/** A regular expression up to `end`. Versions of sed differ on a delimiter inside brackets, so none is accepted. */
const pattern = (end: string): string =>
  String.raw`(?:\\.|\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:\w+:\]|\\[^\]\[${end}\n]|[^\]\[\\${end}\n])*\]|[^\[\\${end}\n])*`;
const replacement = (end: string): string => String.raw`(?:\\.|[^\\${end}\n])*`;

const ADDRESS = String.raw`(?:[+~]?\d+(?:~\d+)?|\$|/${pattern("/")}/[IM]*)`;
const SUBSTITUTIONS = ["/", "\\|", "#", ",", "@", "!", "%"].map(
  (end) => String.raw`[sy]${end}${pattern(end)}${end}${replacement(end)}${end}[gpiImM\d]*`,
);
const SED_COMMAND = new RegExp(
  String.raw`[\s;]*(?:${ADDRESS}(?: *, *${ADDRESS})? *)?(?:! *)?(?:\{|(?:[pPdDnNgGhHxlqQz=}]|${SUBSTITUTIONS.join("|")}) *(?=[;}\n]|$))`,
  "y",
);
const MAX_SCRIPT = 4096;

export function sedOnlyPrints(script: string): boolean {
  if (script.length > MAX_SCRIPT) return false;
  let position = 0;
  for (SED_COMMAND.lastIndex = 0; SED_COMMAND.test(script);) position = SED_COMMAND.lastIndex;
  return /^[\s;]*$/.test(script.slice(position));
}

/** Only `print` can redirect, so a `>` or `|` before the first one compares or is part of a pattern. */
export function awkOnlyPrints(script: string): boolean {
  if (/system|getline|ARGV|@|\\\r?\n/.test(script)) return false;
  const printing = script.includes("print") ? script.slice(script.indexOf("print")) : "";
  return !/[>|]/.test(printing.replace(/\|\||>=/g, ""));
}
