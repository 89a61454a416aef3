import type { ParserOptions } from "oxc-parser";

/** The ways in which a file of this name may be written, the likeliest first. */
export function dialectsOf(path: string): Array<ParserOptions> {
  const name = path.toLowerCase();
  const lang = /\.d\.(?:[^./]+\.)?[cm]?ts$/.test(name)
    ? "dts"
    : name.endsWith(".tsx")
      ? "tsx"
      : name.endsWith("ts")
        ? "ts"
        : "jsx";
  const dialects: Array<ParserOptions> = [
    { lang, sourceType: "unambiguous" },
    // A `return` at the top level.
    { lang, sourceType: "commonjs" },
  ];
  // Much of Flow reads as TypeScript.
  if (lang === "jsx") dialects.push({ lang: "tsx", sourceType: "unambiguous" });
  return dialects.map((dialect) => ({ ...dialect, preserveParens: false }));
}
