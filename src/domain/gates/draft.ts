import { stringify } from "yaml";
import { entryFor } from "./descriptor.ts";

/** A first descriptor, which opens these names and no others. */
export function draftDescriptor(names: Iterable<string>): string {
  const frontmatter = stringify({ visible: [...names].sort().map(entryFor) }, { lineWidth: 0 });
  return `---\n${frontmatter}---\n\nThe visible list holds the names that code outside this directory uses.\n`;
}
