/** One command a line, with `⏎` for a line feed inside it, `´` for a backtick and `§` for a dollar before a brace. */
export const table = (text: TemplateStringsArray) =>
  text.raw
    .join("")
    .trim()
    .split("\n")
    .map((line) => line.replaceAll("⏎", "\n").replaceAll("´", "`").replaceAll("§", "$"));
