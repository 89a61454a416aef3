import type { CommandName } from "./arguments.ts";

const OVERVIEW = `Usage: belay <command> [options]

Checkpoints, module contracts and rule files, outside pi.

Commands:
  review         Browse what agents changed, and take back any hunk of it
  checkpoints    List what agents changed in this project, or show a diff
  show           Print a file as it was before a checkpoint
  undo, redo     Take a checkpoint back, or reverse that
  forget         Remove some files' copies from the store, or all of it
  check          Find imports that break a contract
  check --base   Judge the changes since a git revision
  init           Draft contracts from what is imported today
  explain        Show the contracts and rules that apply to a path
  graph          Draw the modules as a Mermaid flowchart
  rules          List the rule files as they are read
  install HOST   Guard claude or opencode in this project
  uninstall      Reverse that
  hook claude    Judge one call by the gates, as a PreToolUse hook

Options:
  -h, --help     Show this help, or a command's own
  -v, --version  Show the version

Exit codes: 0 clean, 1 violations or a conflict, 2 a broken descriptor,
setting or call.`;

const TOPICS: Readonly<Record<CommandName, string>> = {
  checkpoints: `Usage: belay checkpoints [ID | ID..ID] [--format text|json|patch] [-- PATH...]

Lists the project's checkpoints from every conversation and agent, newest
first, or those that changed the named paths. With an id or a range it prints
the diff, and with --format patch a patch that git apply takes.`,
  review: `Usage: belay review

Opens the browser of checkpoints in this terminal; ? there lists the keys. The
comments that you make on lines are printed when it closes.`,
  show: `Usage: belay show ID PATH

Prints the file's bytes as they were before that checkpoint.`,
  undo: `Usage: belay undo [ID | ID..ID] [options] [-- PATH...]

Takes back a checkpoint, by default the latest that stands. Your own edits and
later checkpoints stay. It asks first, and without a terminal only previews.

  -y, --yes  Do not ask
  --keep     In a conflict, keep the later change
  --force    In a conflict, take the old text; what is there is saved first
  --unsure   Take back too what you may have changed while a command ran
  --git      Take back HEAD, branches, tags, the stash and the index too
  --all      Restore every covered path, whoever changed it`,
  redo: `Usage: belay redo [--yes] [--keep | --force] [-- PATH...]

Reverses the project's latest undo; again, the one before.`,
  forget: `Usage: belay forget [--yes] [PATH...]

Removes every copy of these files or directories from the project's store, and
with no path the whole store. Your files stay as they are. It asks first, and
without a terminal only previews.`,
  check: `Usage: belay check [--format text|json|github]
                   [--base REV [--allow-contract-changes]]

Lists every import in the project that breaks a contract, and warns of
descriptors that have drifted from the code.

  --format FORMAT           text (the default), json, or github annotations
  --base REV                Judge only what changed from REV to the working
                            tree, by all gates and by the contracts at REV
  --allow-contract-changes  Let descriptors change; the new ones judge`,
  init: `Usage: belay init [--strict] [DIR...]

Drafts a contract in each DIR that limits outsiders to what they import today,
and keeps it from importing the modules that depend on it. Without DIR, in each
package of a workspace, or else in each top folder of the code. An existing
descriptor is kept.

  --strict  Draft visible, which also limits the module's own new exports`,
  explain: `Usage: belay explain PATH

Shows the contracts and rules that apply to a file or a directory, which need
not exist yet.`,
  graph: `Usage: belay graph

Prints the modules and the imports between them as a Mermaid flowchart. Edges
with violations are red.`,
  rules: `Usage: belay rules [--format text|json]

Lists every rule file as it is read, and every warning about one.`,
  install: `Usage: belay install claude|opencode

Sets up the project in the working directory, so that Claude Code or opencode
is guarded from its next start. It keeps the host's other settings, and says
what it wrote. Run it again after you move or upgrade pi-belay or Node.`,
  uninstall: `Usage: belay uninstall [claude|opencode]

Reverses belay install in the working directory, for one host or both. The
checkpoints stay.`,
  serve: `Usage: belay serve claude|opencode

The guard that a host starts after belay install. It is not meant to be run by
hand, and ends with its standard input.`,
  hook: `Usage: belay hook claude

Reads a PreToolUse event of Claude Code on standard input, and judges a call of
Write, Edit, MultiEdit, NotebookEdit or Bash, or of Codex's apply_patch. It
exits with 0 to let the call run, 2 to block it, and 1 if it cannot read the
event. In .claude/settings.json:

  { "hooks": { "PreToolUse": [{
      "matcher": "Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor",
      "hooks": [{ "type": "command", "command": "belay hook claude" }]
  }] } }`,
};

export function helpFor(topic: CommandName | undefined): string {
  return topic === undefined ? OVERVIEW : TOPICS[topic];
}
