import { type RtkAnswer, causeOf, withoutNotices } from "./outcome.ts";

const OLDEST = { major: 0, minor: 25 };

export type Availability =
  | { readonly _tag: "Ready"; readonly version: string | undefined }
  | { readonly _tag: "TooOld"; readonly version: string }
  | { readonly _tag: "Failing"; readonly cause: string }
  | { readonly _tag: "Missing" };

export type Unavailable = Exclude<Availability, { _tag: "Ready" }>;

/** What the answer to `rtk --version` means. */
export function availabilityOf(answer: RtkAnswer): Availability {
  if (answer._tag === "NoExit" && answer.missing) return { _tag: "Missing" };
  if (answer._tag === "NoExit" || answer.code !== 0) return { _tag: "Failing", cause: causeOf(answer) };
  const printed = (withoutNotices(answer.stdout) || withoutNotices(answer.stderr)).slice(0, 1000);
  const [version, major, minor] = /(\d+)\.(\d+)(?:\.\d+)?(?:-[\w.]+)?/.exec(printed) ?? [];
  if (version === undefined) return { _tag: "Ready", version };
  const isOld = (Number(major) - OLDEST.major || Number(minor) - OLDEST.minor) < 0;
  return { _tag: isOld ? "TooOld" : "Ready", version };
}

export function whyUnavailable(availability: Unavailable): string {
  switch (availability._tag) {
    case "Missing":
      return "rtk is not installed, or not on PATH";
    case "TooOld":
      return `version ${availability.version} is too old; ${OLDEST.major}.${OLDEST.minor}.0 or newer is needed`;
    case "Failing":
      return `rtk --version failed (${availability.cause})`;
  }
}
