import { stringify } from "yaml";

/** A first descriptor, which opens these names and no others. */
export function draftDescriptor(names: Iterable<string>): string {
  const frontmatter = stringify({ visible: [...names].sort() }, { lineWidth: 0 });
  return `---\n${frontmatter}---\n\nThe visible list holds the names that code outside this directory uses.\n`;
}
