// inotify as a hint of where to look. It needs a thread of its own, since the kernel's queue is shared within one and
// overflows without a sign.
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { baseName, child } from "../../../domain/paths/paths.ts";
import { orNothing } from "../../tree/disk.ts";
import type { Watches } from "../../tree/scan.ts";
import { codeOf, isMissing } from "../errors.ts";
import { decodeName, toNative } from "../native-path.ts";

const MOST_EVENTS = 4000;
const BARRIER_MS = 500;
/** ext, XFS, Btrfs, tmpfs, overlay, ZFS, F2FS and bcachefs. Elsewhere a change may come from another machine. */
const LOCAL_TYPES = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e];

function kernelLimit(name: string): number {
  return Number(orNothing(() => fs.readFileSync(`/proc/sys/fs/inotify/${name}`, "utf8")) ?? 8192);
}

export class TreeWatcher implements Watches {
  readonly #root: string;
  readonly #mostWatches: number;
  readonly #mostEvents = Math.min(MOST_EVENTS, kernelLimit("max_queued_events") / 4);
  readonly #watchers = new Map<string, fs.FSWatcher>();
  /** Watches that were removed. They stay open, and count events, until the kernel's queue is known to be empty. */
  #retired: Array<fs.FSWatcher> = [];
  #paths = new Set<string>();
  #events = 0;
  #isBroken = false;
  #cookies: { readonly directory: string; readonly watcher: fs.FSWatcher } | undefined;
  #awaited: { readonly name: string; readonly arrive: () => void } | undefined;

  constructor(root: string, mostWatches: number) {
    this.#root = root;
    // The user's editor and build tools need watches too.
    this.#mostWatches = Math.min(mostWatches, kernelLimit("max_user_watches") / 2);
  }

  get isWorking(): boolean {
    return !this.#isBroken && this.#cookies !== undefined;
  }

  /** A cookie is a file that `#barrier` makes in the store. Without a store, no event can be trusted. */
  useStore(store: string | undefined): void {
    this.#cookies?.watcher.close();
    this.#cookies = undefined;
    this.#events = Infinity;
    if (store === undefined) return;
    const directory = `${store}/cookies`;
    const onEvent = (_: unknown, name: string | null): void => {
      this.#events++;
      if (name === this.#awaited?.name) this.#awaited.arrive();
    };
    const watcher = orNothing(() => fs.watch(directory, onEvent))?.on("error", () => this.#giveUp());
    this.#cookies = watcher && { directory, watcher };
  }

  add(directory: string): void {
    if (this.#isBroken) return;
    this.remove(directory);
    try {
      const native = toNative(directory);
      if (this.#watchers.size >= this.#mostWatches || !LOCAL_TYPES.includes(fs.statfsSync(native).type >>> 0)) {
        return this.#giveUp();
      }
      const watcher = fs.watch(native, "buffer", (_, name) => this.#note(directory, name));
      watcher.on("error", () => this.#giveUp());
      this.#watchers.set(directory, watcher);
    } catch (error) {
      // The parent's watch reports a directory that is gone or closed to us.
      if (!isMissing(error) && codeOf(error) !== "EACCES") this.#giveUp();
    }
  }

  remove(directory: string): void {
    const watcher = this.#watchers.get(directory);
    if (watcher !== undefined) this.#retired.push(watcher);
    this.#watchers.delete(directory);
  }

  /** Every path with an event up to this moment, or `undefined` on any doubt. */
  async peek(): Promise<ReadonlySet<string> | undefined> {
    const isCurrent = await this.#barrier();
    return isCurrent && this.isWorking && this.#events <= this.#mostEvents ? this.#paths : undefined;
  }

  /** Like `peek`, and it starts the next period. */
  async take(): Promise<ReadonlySet<string> | undefined> {
    const paths = await this.peek();
    // Closing a watch queues an event that nobody sees.
    this.#events = this.#retired.length;
    for (const watcher of this.#retired) watcher.close();
    [this.#retired, this.#paths] = [[], new Set()];
    return paths;
  }

  #note(directory: string, name: Buffer | null): void {
    if (++this.#events > this.#mostEvents) return;
    const text = name === null ? undefined : decodeName(name);
    // An event of a directory itself carries that directory's name. Only the root has no parent to report it.
    const isOfItself = text === undefined || (directory === this.#root && text === baseName(directory));
    this.#paths.add(isOfItself ? directory : child(directory, text));
  }

  /** Events come in order, so once that of a new file has come, so have all earlier ones. */
  #barrier(): Promise<boolean> {
    const cookies = this.#cookies;
    if (cookies === undefined || this.#isBroken) return Promise.resolve(false);
    const name = randomBytes(8).toString("hex");
    try {
      fs.closeSync(fs.openSync(`${cookies.directory}/${name}`, "wx"));
      fs.unlinkSync(`${cookies.directory}/${name}`);
    } catch {
      return Promise.resolve(false);
    }
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, BARRIER_MS, false);
      const arrive = (): void => {
        clearTimeout(timer);
        resolve(true);
      };
      this.#awaited = { name, arrive };
    });
  }

  #giveUp(): void {
    this.#isBroken = true;
    for (const watcher of [...this.#watchers.values(), ...this.#retired]) watcher.close();
    this.#watchers.clear();
    this.#retired = [];
  }
}
