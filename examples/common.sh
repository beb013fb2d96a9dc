# What the examples share. Each runs in its own folder and writes under $OUT: its first argument, or a new folder.

set -euo pipefail
HOODLET=$(realpath "${HOODLET:-$(dirname "${BASH_SOURCE[0]}")/../build/hoodlet}")
OUT=$(realpath -m "${1:-$(mktemp -d -t hoodlet-example-XXXXXX)}")
mkdir -p "$OUT"
if [[ -n $(ls -A "$OUT") ]]; then
    echo "error: $OUT is not empty" >&2
    exit 2
fi
cd "$(dirname "$0")"
echo "Writing under $OUT"

hoodlet() {
    "$HOODLET" "$@"
}

step() {
    printf '\n== %s\n' "$*"
}

# Stands in for Kafka until the script ends: serves each TOPIC=FILE, and sets $BROKERS.
start_broker() {
    coproc BROKER { exec "$HOODLET" broker "$@"; }
    trap "kill $!" EXIT
    read -r BROKERS <&"${BROKER[0]}"
}

# Runs a query on the table $OUT/table, which it calls t.
show() {
    hoodlet sql -t t="$OUT/table" --output table "$@"
}
