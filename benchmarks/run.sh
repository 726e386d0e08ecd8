#!/usr/bin/env bash
# Builds for release, installs the peers, and runs the named benchmarks, or all of them.
set -euo pipefail
cd "$(dirname "$0")/.."

python3 -m venv .venv
source .venv/bin/activate
pip install --quiet "pip>=25.1"
pip install --quiet --group benchmark
pip install --quiet --no-build-isolation pycspade
cargo build --release --locked --bins --examples
maturin develop --release --locked

(($#)) || set -- search learning trust scaling reading deploy shrink papers bindings spark
for name in "$@"; do
    printf '\n## %s\n' "$name"
    python "benchmarks/$name.py"
done
