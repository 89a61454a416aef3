export function load(): Promise<typeof import("./pi/register.ts")>;
