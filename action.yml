name: cc-blame
description: Says who wrote a pull request's lines, Claude Code or people, and what to read first.
branding:
  icon: git-pull-request
  color: orange

inputs:
  fail-on:
    description: Glob patterns, one to a line. The job fails if Claude touched a matching path.
  any-agent:
    description: Whether other coding agents count for fail-on too.
    default: "false"
  with-prompts:
    description: Whether to quote the prompts that people have published.
    default: "false"
  comment:
    description: Whether to keep a comment on the pull request up to date.
    default: "true"
  path:
    description: The folder of the checkout, from the workspace.
    default: .
  token:
    description: Writes the comment, and fetches if the checkout kept no credentials.
    default: ${{ github.token }}

outputs:
  files:
    description: How many files the pull request changes.
  claude-files:
    description: How many of them Claude is known to have touched.
  new-lines:
    description: How many lines it adds, without those of generated files.
  claude-lines:
    description: How many of the new lines are Claude's, with mixed ones and without guesses.
  guessed-lines:
    description: How many more are guessed to be Claude's.
  read-first:
    description: How many files are listed under "Read first".
  totals:
    description: The `totals` of `cc-blame report --json`, as JSON.

runs:
  using: node24
  main: bin/action.mjs
