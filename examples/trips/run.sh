#!/usr/bin/env bash
# Loads trips from a file, updates some and deletes others, and then looks back in time.
source "$(dirname "$0")/../common.sh"

step "Loading 1,000 trips"
hoodlet generate trips -n 1000 --keys 1000 >"$OUT/trips.jsonl"
hoodlet write "$OUT/table" "$OUT/trips.jsonl" --config job.properties --mode overwrite
loaded=$(hoodlet timeline "$OUT/table" --output csv | sed -n '2s/,.*//p')

step "Updating 100 of them; the table remembers its options"
hoodlet generate trips -n 100 --keys 1000 --seed 1 >"$OUT/updates.jsonl"
hoodlet write "$OUT/table" "$OUT/updates.jsonl"

step "Deleting the cancelled ones"
hoodlet sql -t t="$OUT/table" "SELECT uuid, city FROM t WHERE status = 'cancelled'" >"$OUT/cancelled.jsonl"
hoodlet write "$OUT/table" "$OUT/cancelled.jsonl" --op delete

by_status='SELECT status, count(*) AS trips, round(sum(fare)) AS fares FROM t GROUP BY ALL ORDER BY status'
step "Now"
show "$by_status"
step "As of the first commit, $loaded"
show "$by_status" --as-of "$loaded"
step "Only the trips that changed after it"
show "$by_status" --begin "$loaded"
