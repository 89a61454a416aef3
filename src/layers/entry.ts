// `pi-belay/layers`, as a program imports it. Our own hosts bring their own Effect, and import index.ts unchecked.
import "./node/host-effect.ts";

export * from "./index.ts";
