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

/** A hook or a configuration file in `.git`: the user wrote it, and git can do without it. */
export function isGitSetting(path: string): boolean {
  return /\/\.git\/(?:hooks(?:\/.+)?|config|info\/(?:exclude|attributes))$/.test(path);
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

/** Names that only a tool would give a directory. */
const TOOL_DIRECTORIES = names(`node_modules bower_components jspm_packages .pnpm-store .npm .venv site-packages
  __pycache__ .tox .nox .eggs .mypy_cache .pytest_cache .ruff_cache .hypothesis .gradle .dart_tool DerivedData .next
  .nuxt .svelte-kit .astro .angular .turbo .parcel-cache .vite .docusaurus .expo .nyc_output .zig-cache zig-out
  .stack-work dist-newstyle elm-stuff .bloop .metals htmlcov playwright-report storybook-static`);
/** Files with which a tool marks a directory as its own. */
const MARKS = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta", "CMakeCache.txt", "build.ninja", "project.assets.json"];
const BUILDS = `package.json deno.json pyproject.toml setup.py go.mod Cargo.toml Makefile CMakeLists.txt meson.build
  build.gradle build.gradle.kts pubspec.yaml`;
/** A person might choose these names too, as for the `target` of a data set. Each needs one of its manifests beside it. */
const OUTPUTS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    build: BUILDS,
    dist: BUILDS,
    coverage: `${BUILDS} Gemfile`,
    ".cache": BUILDS,
    "test-results": "package.json",
    ".output": "package.json",
    target: "Cargo.toml pom.xml build.sbt project.clj dbt_project.yml",
    vendor: "go.mod composer.json Gemfile Cargo.toml",
    deps: "mix.exs rebar.config",
    _build: "mix.exs rebar.config dune-project conf.py",
    _site: "_config.yml package.json _quarto.yml",
    obj: "Makefile",
    ".build": "Package.swift",
    Pods: "Podfile",
  }),
);

/** Whether a directory can be built or installed again. `has` says whether a path, given from the directory, exists. */
export function isRebuildable(directory: string, has: (relativePath: string) => boolean): boolean {
  const name = baseName(directory);
  if (TOOL_DIRECTORIES.has(name) || name.endsWith(".egg-info") || MARKS.some((mark) => has(mark))) return true;
  const manifests = OUTPUTS.get(name)?.split(/\s+/) ?? [];
  return manifests.some((manifest) => has(`../${manifest}`));
}

const TOOL_FILE =
  /(?:\/\.(?:coverage|eslintcache|stylelintcache|DS_Store|phpunit\.result\.cache)|\.(?:tsbuildinfo|py[co]|class|o))$/;

/** Whether a file has a name that only a tool would give it, such as `.coverage`. */
export function hasToolsName(path: string): boolean {
  return TOOL_FILE.test(path);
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
