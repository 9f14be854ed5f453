- id: cc-blame
  name: cc-blame
  description: Report which of the staged lines Claude Code wrote. Needs cc-blame on the PATH, and is silent without it.
  entry: sh -c 'command -v cc-blame >/dev/null && cc-blame report --hook; exit 0'
  language: system
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
  pass_filenames: false
  always_run: true
  verbose: true
- id: cc-blame-fail-on
  name: cc-blame (protected paths)
  description: Stop the commit when Claude Code touched a path that matches a --fail-on glob in `args`.
  entry: cc-blame report --hook
  language: system
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
  pass_filenames: false
  always_run: true
