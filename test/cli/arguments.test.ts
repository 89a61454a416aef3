import { expect, it } from "vitest";
import { readArguments } from "../../src/extension/cli/arguments.ts";

const read = (line: string) => readArguments(line.split(" ").filter(Boolean));

it.each([
  ["check", { name: "check", format: "text", base: undefined, allowContractChanges: false }],
  [
    "check --base=main --format github --allow-contract-changes",
    { name: "check", format: "github", base: "main", allowContractChanges: true },
  ],
  ["init a -- -b", { name: "init", directories: ["a", "-b"], strict: false }],
  ["init --strict", { name: "init", directories: [], strict: true }],
  ["rules --format json", { name: "rules", format: "json" }],
  ["hook claude", { name: "hook" }],
  ["explain -h", { name: "help", topic: "explain" }],
  ["help graph", { name: "help", topic: "graph" }],
  ["--help", { name: "help", topic: undefined }],
])("reads %j", (line, command) => {
  expect(read(line)).toEqual(command);
});

it.each([
  ["", "a command is needed"],
  ["chek", 'unknown command "chek"; the nearest is "check"'],
  ["check --fast", "Unknown option '--fast'"],
  ["check src", 'unexpected argument "src"'],
  ["check --allow-contract-changes", "--allow-contract-changes needs --base"],
  ["rules --format github", '--format takes text, json, not "github"'],
  ["graph --base main", "graph takes no --base"],
  ["explain", "explain needs a path"],
  ["hook cursor", 'the only hook is "claude"'],
])("refuses %j", (line, message) => {
  expect(read(line)).toMatchObject({ name: "misuse", message });
});
