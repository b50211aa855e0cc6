name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # The install from git fetches from this clone.
          persist-credentials: false
      - uses: astral-sh/setup-uv@cec208311dfd045dd5311c1add060b2062131d57 # v8.0.0
        with:
          python-version: "3.11"

      - name: Lint, install and test
        if: runner.os != 'Windows'
        run: .ci/run

      # The same steps, as .ci/run expects Unix paths and a bin folder in each environment.
      - name: Lint, install and test on Windows
        if: runner.os == 'Windows'
        env:
          PLAYGROUND_CACHE: ${{ runner.temp }}/cache
        run: |
          uv sync --locked --quiet
          uv run ruff check
          uv run ruff format --check
          uv run mypy
          uv run lint-imports

          uv build --quiet --wheel --out-dir "$RUNNER_TEMP/dist"
          clone=$(uv run python -c "import pathlib; print(pathlib.Path.cwd().as_uri(), end='')")
          (
            cd "$RUNNER_TEMP"
            for source in dist/*.whl "git+$clone"; do
              uvx --from "$source" playground train penguins --epochs 20 -o penguins.nnp
              uvx --from "$source" playground export penguins.nnp -o penguins.toml
            done
          )

          uv pip install --quiet torch==2.13.0
          uv run pytest
          uv run pytest -m long
