import { extension } from "../paths/paths.ts";
import type { Language } from "./language.ts";
import { go } from "./languages/go.ts";
import { java } from "./languages/java.ts";
import { kotlin } from "./languages/kotlin.ts";
import { python } from "./languages/python.ts";
import { rust } from "./languages/rust.ts";
import { scala } from "./languages/scala.ts";
import { component, typescript } from "./languages/typescript.ts";

const LANGUAGES: ReadonlyArray<Language> = [typescript, component, rust, go, python, java, kotlin, scala];

export function languageOf(path: string): Language | undefined {
  const own = extension(path);
  return LANGUAGES.find(({ extensions }) => extensions.includes(own));
}
