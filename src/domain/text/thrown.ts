/** The message of an error, or whatever else was thrown, as text. */
export function messageOf(thrown: unknown): string {
  return String(typeof thrown === "object" && thrown !== null && "message" in thrown ? thrown.message : thrown);
}
