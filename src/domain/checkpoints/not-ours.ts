// What lies in a project without being its work: repositories' own data, pi's conversations, and what can be built again.
import { ancestors, baseName, isWithin, resolve } from "../paths/paths.ts";

const names = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

const REPOSITORY_DATA = /\/\.(?:git|jj|hg|sl|svn)(?=\/|$)/;

/** The `.git`, or the like, that a path is or lies in. */
export function repositoryDataAt(path: string): string | undefined {
  const found = REPOSITORY_DATA.exec(path);
  return found === null ? undefined : path.slice(0, found.index + found[0].length);
}

export function isRepositoryData(path: string): boolean {
  return repositoryDataAt(path) === path;
}

const SESSION_NAME = /^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z_.+\.jsonl$/;
export const SESSION_HEADER_BYTES = 2048;

export function mayBeSession(path: string): boolean {
  return path.endsWith(".jsonl");
}

/**
 * A session file has pi's kind of name, or a first line which says that it was begun in this project. A sample that
 * the project keeps for its tests was begun elsewhere.
 */
export function isSession(path: string, start: string, root: string): boolean {
  if (SESSION_NAME.test(baseName(path))) return true;
  const written = /^\{"type":"session",.*?"cwd":"((?:[^"\\]|\\.)+)"/.exec(start)?.[1];
  return written !== undefined && isWithin(root, resolve(root, written.replace(/\\(.)/g, "$1")));
}

const CACHES = names(`node_modules bower_components jspm_packages .pnpm-store .npm .venv venv site-packages __pycache__
  .tox .nox .eggs .cache .mypy_cache .pytest_cache .ruff_cache .hypothesis .gradle .dart_tool .build DerivedData Pods
  .next .nuxt .svelte-kit .astro .angular .turbo .parcel-cache .vite .docusaurus .expo .nyc_output .zig-cache
  .stack-work dist-newstyle elm-stuff .bloop .metals htmlcov test-results playwright-report storybook-static`);
/** These may be anything, such as the `target` of a data set, unless they lie where a project is built. */
const OUTPUTS = names("build _build dist target obj coverage vendor deps _site zig-out .output");
const CACHE_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];
const PROJECT_MARKS = [".git", "package.json", "Cargo.toml", "pyproject.toml", "pom.xml", "go.mod", "Makefile"];

export interface Neighbourhood {
  /** Whether a path, given from the directory, exists. */
  readonly has: (relativePath: string) => boolean;
  readonly isAmongSources: boolean;
}

/** Whether a directory that we do not cover can be built or installed again. */
export function isRebuildable(directory: string, { has, isAmongSources }: Neighbourhood): boolean {
  const name = baseName(directory);
  if (CACHES.has(name) || name.endsWith(".egg-info") || CACHE_MARKS.some((mark) => has(mark))) return true;
  const isOutput = OUTPUTS.has(name) || name.startsWith("cmake-build-");
  return isOutput && (isAmongSources || PROJECT_MARKS.some((mark) => has(`../${mark}`)));
}

/** The directories above `path` that it does not share with the project, outermost first. */
export function ownAncestors(path: string, root: string): Array<string> {
  return ancestors(path)
    .slice(1)
    .filter((above) => !isWithin(above, root))
    .reverse();
}

/** Devices, and the temporary directories that the project is not in. */
export function neverRescued(root: string, temporary: ReadonlyArray<string>): Array<string> {
  return ["/dev", "/proc", "/sys", ...temporary].filter((directory) => !isWithin(directory, root));
}
