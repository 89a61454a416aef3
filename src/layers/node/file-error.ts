import { messageOf } from "../../domain/text/thrown.ts";
import { FileError } from "../../services/ports/files.ts";
import { codeOf } from "./errors.ts";
import { meansHeld } from "./windows.ts";

const REASONS: Readonly<Record<string, FileError["reason"]>> = {
  ENOENT: "NotFound",
  ENOTDIR: "NotFound",
  ENAMETOOLONG: "NotFound",
  EEXIST: "Exists",
  ENOTEMPTY: "NotEmpty",
  EACCES: "NoPermission",
  EPERM: "NoPermission",
  EROFS: "NoPermission",
  ENOSPC: "NoSpace",
  EDQUOT: "NoSpace",
};

/** What Node has thrown, as the port's error. Of `ENOENT: no such file, open '/a'` the message keeps `no such file`. */
export function toFileError(path: string, error: unknown, code: string = codeOf(error)): FileError {
  const text = messageOf(error);
  const cause = /^E[A-Z]+: ([^,]+)/.exec(text)?.[1] ?? text;
  const isHeld = meansHeld(code, process.platform);
  return new FileError({ reason: REASONS[code] ?? "Other", path, message: `${path}: ${cause}`, isHeld });
}
