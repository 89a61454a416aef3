export function withFingerprint(clone: string, build: () => void): void;
export function isBuildCurrent(clone: string): boolean;
