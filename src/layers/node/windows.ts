// Where the files of Windows differ.

const ON_A_DRIVE = /^[A-Za-z]:\//;

/** Windows says "no permission" of a file that another program holds open. */
export function meansHeld(code: string, platform: string): boolean {
  return code === "EBUSY" || (platform === "win32" && (code === "EPERM" || code === "EACCES"));
}

/** Some programs end a junction's target with a slash and some do not, and it is the same link. */
export function plainTarget(target: string, platform: string): string {
  return platform === "win32" && ON_A_DRIVE.test(target) ? target.replace(/(?<!:)\/$/, "") : target;
}

/** Node reads a junction as a link like any other. It is made again as a junction, which takes no privilege. */
export function linkType(target: string, platform: string, isFile: (path: string) => boolean): "junction" | undefined {
  return platform === "win32" && ON_A_DRIVE.test(target) && !isFile(target) ? "junction" : undefined;
}
