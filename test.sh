#!/usr/bin/env bash
# Sets up what the tests need, and runs them. With --spark, the tests on Spark run too.
set -euo pipefail
cd "$(dirname "$0")"

groups=(--group test)
# A path that is there once a package is, and the Debian package.
declare -A programs=(
    [/usr/bin/chromium]=chromium
    [/usr/bin/dot]=graphviz
    [/usr/bin/sqlite3]=sqlite3
    [/usr/lib/postgresql]=postgresql
)
case "${1:-}" in
    "") ;;
    --spark) groups+=(--group spark) programs[/usr/bin/java]=default-jre-headless ;;
    *) echo "usage: $0 [--spark]" >&2 && exit 2 ;;
esac

missing=()
for path in "${!programs[@]}"; do
    [[ -e $path ]] || missing+=("${programs[$path]}")
done
python3 -c "import ensurepip" 2>/dev/null || missing+=(python3-venv)
if ((${#missing[@]})); then
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo --non-interactive "${as_root[@]}")
    { "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}"; } ||
        echo "Could not install ${missing[*]}; the tests that need them will say that they skipped." >&2
fi

python3 -m venv .venv
source .venv/bin/activate
pip install --quiet "pip>=25.1"
pip install --quiet "${groups[@]}"

cargo test --locked --workspace
maturin develop --locked
pytest "$@"
