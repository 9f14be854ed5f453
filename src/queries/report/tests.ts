const TEST_FILE =
  /(?:^|\/)(?:tests?|specs?|__tests__|e2e)\/|(?:^|\/)test_[^/]*$|[._-](?:tests?|spec|cy)\.\w+$|[a-z](?:Tests?|Spec|IT)\.\w+$/;
const DECLARATIONS = [
  /^(?:x?(?:it|test)|specify|scenario|Deno\.test)(?:\.\w+)*\s*(?:\(\s*['"`[]|\($|['"])/,
  /^(?:(?:async|public|static)\s+)*(?:def|func|function)\s+(?:\(.*?\)\s*)?[Tt]est/,
  /^(?:t\.Run|TEST(?:_[FP]|_CASE)?)\(/,
  /^(?:@(?:Parameterized)?Test\b|@test |#\[(?:\w+::)?test\b|\[(?:Test|TestMethod|Fact|Theory)\b)/,
];
const SKIPS = [
  /\b(?:it|test|describe|context|suite|this)(?:\.\w+)*\.(?:skip(?:If)?|todo|only|fixme)\b|^x(?:it|test|describe)\b/,
  /^(?:[tb]\.Skip(?:f|Now)?\(|pytest\.(?:skip|xfail)\(|self\.skipTest\(|\$this->markTestSkipped\(|GTEST_SKIP\(|skip ['"])/,
  /^(?:@(?:pytest\.mark\.(?:skip|xfail)|(?:unittest\.)?skip|Disabled\b|Ignore\b)|#\[ignore\b|\[Ignore\b)/,
];
/** Tools that run tests when they are given a task of that name, and tools that do nothing else. */
const TASK_RUNNERS =
  'npm|pnpm|yarn|bun|deno|node|go|cargo|make|just|task|mise|rake|rails|mix|dotnet|swift|dart|flutter|zig|bazel|sbt|lein|mvnw?|gradlew?|composer|playwright|manage\\.py';
const TEST_RUNNERS = 'pytest|unittest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|gotestsum|nextest|bats';
const LAUNCHERS = String.raw`(?:\w+=\S*|npx|bunx|time|env|nice|timeout \S+|(?:uv|poetry|pipenv|bundle|pnpm|yarn)(?: run| exec)?|python[\d.]*(?: -m)?|(?:ba)?sh|-\S+) +`;
const TEST_COMMAND = new RegExp(
  String.raw`(?:^|[;&|(\n]) *(?:${LAUNCHERS}){0,8}(?:[\w./-]*/)?(?:(?:${TEST_RUNNERS}|(?:run[-_]?)?tests?\.\w+)(?![\w./-])|(?:${TASK_RUNNERS})(?: +[\w:=./@-]+){0,4}? +(?:--)?(?:test|nextest)(?![a-z/.]))`,
);

export function isTestFile(path: string): boolean {
  return TEST_FILE.test(path);
}

/** Whether a line, without its indentation, starts a test. */
export function declaresTest(line: string): boolean {
  return DECLARATIONS.some((pattern) => pattern.test(line));
}

/** Whether a line, without its indentation, keeps a test from running. `.only` does that to all the others. */
export function skipsTest(line: string): boolean {
  return SKIPS.some((pattern) => pattern.test(line));
}

export function runsTests(command: string): boolean {
  return TEST_COMMAND.test(command);
}
