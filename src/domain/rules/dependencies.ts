import { ancestors, isWithin, relative } from "../paths/paths.ts";

const INSTALLED =
  `node_modules bower_components jspm_packages .pnpm-store .yarn site-packages dist-packages __pypackages__
  .venv venv .tox .nox .eggs vendor _vendor vendored third_party third-party Pods Carthage/Checkouts .build/checkouts
  _deps vcpkg_installed .cargo/registry .cargo/git pkg/mod .m2 .gradle .bundle .pub-cache .terraform elm-stuff`.split(
    /\s+/,
  );

/**
 * Whether a path lies among installed dependencies, whose text is a stranger's. A user who starts the agent inside
 * one is working on it, so only the way from the launch directory counts.
 */
export function isInDependency(path: string, launchDirectory: string): boolean {
  const shared = ancestors(launchDirectory).find((directory) => isWithin(directory, path));
  const way = `/${shared === undefined ? path : relative(shared, path)}/`;
  // Further down, `deps` is as likely a package of the project's own.
  return way.startsWith("/deps/") || INSTALLED.some((name) => way.includes(`/${name}/`));
}
