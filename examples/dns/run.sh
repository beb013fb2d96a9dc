#!/usr/bin/env bash
# Keeps each client's latest DNS lookup, from lines of nine fields between bars.
source "$(dirname "$0")/../common.sh"

step "10,000 lookups by 500 clients, one with a short time, and one line that is cut off"
hoodlet generate dns -n 10000 --keys 500 >"$OUT/lookups.txt"
cat >>"$OUT/lookups.txt" <<'LINES'
10.0.0.1|www.example.com|20240302|203.0.113.1|0|1|||198.51.100.53
10.0.0.2|www.example.com|202403
LINES
tail -n 4 "$OUT/lookups.txt"
start_broker dns="$OUT/lookups.txt"

step "Ingesting"
hoodlet ingest "$OUT/table" --config job.properties --brokers "$BROKERS" --until-caught-up \
    --sql "$(cat transform.sql)" --dead-letters "$OUT/dead"

step "What clients last asked for"
show 'SELECT site, record_type, count(*) AS clients FROM t GROUP BY ALL ORDER BY clients DESC, site, record_type LIMIT 5'

step "The dead letter"
cat "$OUT"/dead/*.jsonl
