// What an output says, and which parts of it say nothing.
import { withoutColours } from "../text/text.ts";

const anyOf = (flags: string, patterns: ReadonlyArray<RegExp>): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), flags);

/** What a host or rtk puts into every result anew: the file that holds a long output, and how long a script took. */
export function withoutHostNoise(output: string): string {
  return output.replace(
    /pi-[a-z]{1,16}-[0-9a-f]{8,}|^Wall time:? [\d.]+ seconds$|^Chunk ID: \w+$|^\[full output\b.*\]$/gm,
    "",
  );
}

/** A test's own values stay, even where they are times. */
const COMPARED = /((?:\b(?:expected|received|actual|got|want)\b:?|[!=]=) {1,8}["']?\d[\d:.T-]*)/;
const DURATIONS = [
  /\b(?:\d{1,4} ?(?:h|m|min) ?){0,2}\d{1,9}(?:[.,]\d{1,9})? ?(?:[nuµm]?s|secs?|mins?|(?:milli)?seconds?|minutes?)\b/,
  /\b(?:duration|elapsed|time)(?:_ms)?["']?[:= ] {0,8}\d[\d.:]*(?: ?m?s\b)?/,
];
const TIMES = [
  /\b\d{4}[-/]\d\d[-/]\d\d[T _-]\d\d[:_-]\d\d(?:[:_-]\d\d(?:[.,_]\d{1,9})?)?/,
  // Not the line and column of `a.ts:10:15`.
  /(?<![\w:.])\d\d?:\d\d:\d\d(?:[.,]\d{1,9})?\b/,
  /\[\d\d:\d\d[<\]][\d:]*/,
  /\b1\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?\b/,
];
const PROCESS_IDS = [
  /\b(?:p?pid|process(?: id)?)["']?[ :=#(]{1,3}\d{1,9}\b/,
  /\(node:\d+\)|==\d+==|(?<=\w)\[\d{3,9}\](?=:)|(?<=thread '[^'\n]{1,200}' )\(\d+\)/,
  /(?<=: line \d{1,9}:) +\d+(?= [A-Z])/,
];
/** What a process is given anew: the address of an object, and the name of a temporary file. */
const ALLOTTED = [
  /\bat 0x[\da-f]{8,16}\b/,
  /(?<=\/(?:te?mp|T)\/)(?:tmp\w{8}|tmp\.\w{10}|pytest-of-\w{1,32}\/pytest-\d{1,9}|go-build\d{1,12})\b/,
];
/** pytest pads its last line to the terminal's width, so that the padding follows the duration. */
const PADDING = /={4,}/;
const INCIDENTAL = anyOf("gi", [COMPARED, ...TIMES, ...DURATIONS, ...PROCESS_IDS, ...ALLOTTED, PADDING]);

/** A failure without what differs in every run of it: durations, times, process ids and the like. */
export function essenceOfFailure(output: string): string {
  return withoutColours(withoutHostNoise(output)).replace(INCIDENTAL, "$1").replace(/ {2,}/g, " ");
}

/** The name of a test that passed may speak of errors. */
const PASSED_TEST = /^\s*(?:[✓✔√]|ok \d|PASS\b|--- PASS)|\bPASSED\b|\.\.\. ok$/;
const VERDICT_OF_FAILURE = anyOf("m", [
  /\b[1-9]\d{0,8} (?:(?:tests?|specs?|checks?) )?(?:failed|failing|fail|failures?|errors?|exceptions?)\b/,
  /\b(?<!expected )(?:[Ff]ail(?:ed|ures)?|[Ee]rrors)[:=] {0,8}[1-9]|^[#ℹ] fail [1-9]/,
  /^ *(?:--- )?FAIL\b|\bFAILED\b|\bBUILD FAILURE\b|^ *not ok \d/,
]);
const VERDICT_OF_SUCCESS = anyOf("im", [
  /\b[1-9]\d{0,8} (?:tests? )?(?:passed|passing|pass)\b|\ball (?:\w+ ){0,2}pass(?:ed)?\b/,
  /\b(?:0|no) (?:failed|failures|errors|issues)\b|\b(?:fail|failed|failures|errors)[:= ] ?0\b/,
  /^ok\b|^pass\b|\bbuild succe|\bcompiled successfully|\bbuilt in \d/,
]);
const SIGN_OF_FAILURE = anyOf("m", [
  /\b(?:error|Error|ERROR|fatal)(?:\[\w+\]| [A-Z]+\d+)?:|(?:Error|Exception)(?: \[\w+\])?:|\bAssertionError\b/,
  /^ *\[?ERROR\b|^ *[✗✖×] |^Traceback \(|^panic:|\bpanicked at\b|^npm (?:ERR!|error)|^g?make\S*: \*\*\*/,
  /\b(?:[Bb]uild|[Cc]ompilation|[Tt]ests?|[Cc]ommand|subcommand) failed\b|\bFailed to compile\b|^\S+\.go:\d+:\d+: /,
  /Segmentation fault|: command not found$|: No module named |\bno tests ran\b|\bConnection refused\b/,
  /\b[Tt]imed out after \d|\b[Tt]imeout of \d+ ?m?s exceeded|^(?:Killed|Terminated|Aborted)\b/,
  // What `echo "exit: $?"` prints.
  /^\W{0,8}(?:[Ee]xit|EXIT)(?:[ _](?:[Cc]ode|CODE|[Ss]tatus))?[:= ] ?[1-9]\d{0,2}\W{0,8}$/,
]);

/** A runner's verdict counts first, since tests that pass may well print errors. */
export function readsAsFailure(output: string): boolean {
  const plain = withoutColours(output);
  const others = plain
    .split(/\r?\n/)
    .filter((line) => line.includes("FAILED") || !PASSED_TEST.test(line))
    .join("\n");
  return VERDICT_OF_FAILURE.test(others) || (SIGN_OF_FAILURE.test(others) && !VERDICT_OF_SUCCESS.test(plain));
}
