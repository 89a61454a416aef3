// The Python projects of a repository, and the packages that they declare.
import { ancestors, baseName, child, parent, resolve } from "../../paths/paths.ts";
import { memberDirectories, type ReadingSource, remembered, type SourceDisk, subdirectories } from "../disk.ts";
import { tomlAt } from "../toml.ts";

export const PROJECT_FILES: ReadonlyArray<string> = ["pyproject.toml", "setup.py", "setup.cfg"];

/** The keys of `pyproject.toml` that name other projects, or directories that hold packages. */
const NAMES_A_ROOT = /^tool\..*\.(?:members|path|where|from|pythonpath|package-dir|python-source|module-root|sources)$/;
/** Those that name a package's own directory, as hatch's `packages = ["python/shop"]` does. */
const NAMES_A_PACKAGE = /^tool\..*\.(?:(?:packages|package-dir)(?:\..*)?|only-include)$/;
/** The directories in `package_dir = {"": "python"}`, `find_packages("python")` or `where = python`, among other words. */
const SETUP_DIRECTORIES = /\b(?:package_dir|where|find_(?:namespace_)?packages)\s*[=(][^]{0,120}/g;
const HOLDS_NO_PROJECT = /^(?:__pycache__|site-packages|build|dist|target|vendor|tests?|testdata|fixtures)$/;
const MOST_DEPTH = 5;
const MOST_DIRECTORIES = 2000;
const LISTS_PACKAGES =
  /^(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|(?:uv|poetry|pdm)\.lock|environment\.ya?ml|.*requirements.*\.(?:txt|in))$/;
/** A package is named at the start of a line or a string, where it is not a key's path or part of a sentence. */
const LISTED_NAME = /(?<=^[ \t-]{0,12}|["'])[A-Za-z][\w.-]*(?=[ \t]*(?:[<>=!~[;@"'#]|$))/gm;

/** Well-known packages whose module is not part of their name. */
const PACKAGE_OF: Readonly<Record<string, string>> = {
  attr: "attrs",
  bs4: "beautifulsoup4",
  bson: "pymongo",
  corsheaders: "cors_headers",
  crypto: "pycryptodome",
  cv2: "opencv",
  fitz: "pymupdf",
  gi: "pygobject",
  mysqldb: "mysqlclient",
  pil: "pillow",
  pkg_resources: "setuptools",
  rest_framework: "djangorestframework",
  skimage: "scikit_image",
  sklearn: "scikit_learn",
};

/** The directories from which the project at `home` takes packages, whatever its build tool. */
export const namedRoots = remembered(function* (disk, home): ReadingSource<ReadonlyArray<string>> {
  const named: Array<string> = [];
  for (const [key, patterns] of yield* tomlAt(disk, child(home, "pyproject.toml"))) {
    if (NAMES_A_ROOT.test(key)) named.push(...(yield* memberDirectories(disk, home, patterns)));
    else if (NAMES_A_PACKAGE.test(key)) named.push(...patterns.map((path) => parent(resolve(home, path))));
  }
  for (const name of ["setup.py", "setup.cfg"]) {
    const settings = (yield* disk.text(child(home, name)))?.match(SETUP_DIRECTORIES)?.join();
    const words = settings?.match(/(?<=[=:(]\s*["']?)\w[\w./-]*/g);
    for (const path of (words ?? []).map((word) => resolve(home, word))) {
      const isPackage = (yield* disk.kind(child(path, "__init__.py"))) === "file";
      if ((yield* disk.kind(path)) === "directory") named.push(isPackage ? parent(path) : path);
    }
  }
  return [...new Set(named)].flatMap((directory) => [child(directory, "src"), directory]);
});

interface ProjectPackages {
  /** The directories of all the projects. */
  readonly homes: ReadonlyArray<string>;
  /** The names of all the top-level packages. */
  readonly packages: ReadonlySet<string>;
}

/** What lies below `top`. Packages and virtual environments are not searched. */
export const projectsBelow = remembered(function* (disk, top): ReadingSource<ProjectPackages> {
  const homes: Array<string> = [];
  const packages = new Set<string>();
  const pending = [{ directory: top, depth: 0 }];
  for (const { directory, depth } of pending) {
    const { files } = yield* disk.list(directory);
    if (PROJECT_FILES.some((name) => files.includes(name))) homes.push(directory);
    const isPackage = files.includes("__init__.py") && depth > 0;
    if (isPackage) packages.add(baseName(directory));
    if (isPackage || files.includes("pyvenv.cfg") || depth === MOST_DEPTH || pending.length > MOST_DIRECTORIES)
      continue;
    for (const below of yield* subdirectories(disk, directory)) {
      if (!HOLDS_NO_PROJECT.test(baseName(below))) pending.push({ directory: below, depth: depth + 1 });
    }
  }
  return { homes, packages };
});

const normal = (name: string): string => name.toLowerCase().replace(/[-.]/g, "_");

const wordsListedIn = remembered(function* (disk, home): ReadingSource<ReadonlySet<string>> {
  const folder = child(home, "requirements");
  const paths = [
    ...(yield* disk.list(home)).files.filter((name) => LISTS_PACKAGES.test(name)).map((name) => child(home, name)),
    ...(yield* disk.list(folder)).files.map((name) => child(folder, name)),
  ];
  const words = new Set<string>();
  for (const path of paths) {
    for (const name of (yield* disk.text(path))?.match(LISTED_NAME) ?? []) words.add(normal(name));
  }
  return words;
});

function* listedAbove(disk: SourceDisk, directory: string): ReadingSource<Array<ReadonlySet<string>>> {
  const lists: Array<ReadonlySet<string>> = [];
  for (const home of ancestors(directory, disk.root)) lists.push(yield* wordsListedIn(disk, home));
  return lists;
}

/** Whether a project around `directory` names a package exactly like this module. */
export function* isRequired(disk: SourceDisk, directory: string, module: string): ReadingSource<boolean> {
  return (yield* listedAbove(disk, directory)).some((words) => words.has(normal(module)));
}

/** Whether one of those packages may well hold the module, as `PyYAML` holds `yaml`. */
export const mayBeRequired = remembered(function* (disk, directory, module): ReadingSource<boolean> {
  // A likeness of names is too little where the repository has such a package itself.
  const { homes, packages } = yield* projectsBelow(disk, disk.top);
  // The name of one of our projects is no requirement. If it leads nowhere, its packages lie where we did not look.
  const ours = new Set<string | undefined>();
  for (const home of homes) ours.add(yield* declaredName(disk, home));
  if (packages.has(module)) return !ours.has(normal(module)) && (yield* isRequired(disk, directory, module));
  const own = normal(module).replace(/^_|s$/g, "");
  const parts = [own, PACKAGE_OF[normal(module)] ?? own];
  const lists = yield* listedAbove(disk, directory);
  return lists.some((words) => [...words].some((word) => !ours.has(word) && parts.some((part) => word.includes(part))));
});

function* declaredName(disk: SourceDisk, home: string): ReadingSource<string | undefined> {
  const toml = yield* tomlAt(disk, child(home, "pyproject.toml"));
  const [name] = toml.get("project.name") ?? toml.get("tool.poetry.name") ?? [];
  return name && normal(name);
}

export function* isNamedAfter(disk: SourceDisk, home: string, module: string): ReadingSource<boolean> {
  return ((yield* declaredName(disk, home)) ?? normal(baseName(home))).includes(normal(module));
}
