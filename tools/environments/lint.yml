# The linters. Only tools/lint and tools/fuzz download them.
name: verto-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint=1.7.12
  - clang-22=22.1.0  # has the compiler's own headers, which clang-tidy needs, and libFuzzer
  - clang-tools=22.1.0
  - mypy=2.3.0
  - python=3.11
  - ruff=0.16.9
  - shellcheck=0.11.0
