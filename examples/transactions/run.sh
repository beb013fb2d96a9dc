#!/usr/bin/env bash
# Stores the sales of two shops, each with a topic of its own, as one row for each line of a receipt.
source "$(dirname "$0")/../common.sh"

step "2,000 receipts from each shop, and one whose price is no number"
for shop in harbour station; do
    hoodlet sql "SET VARIABLE shop = '$shop'; $(cat generate.sql)" >"$OUT/$shop.jsonl"
done
echo '{"receipt":"x","paid":1709251200,"lines":[{"item":"tea","count":1,"price":"free"}]}' >>"$OUT/station.jsonl"
tail -n 2 "$OUT/station.jsonl"
start_broker sales.harbour="$OUT/harbour.jsonl" sales.station="$OUT/station.jsonl"

step "Ingesting"
hoodlet ingest "$OUT/table" --config job.properties --brokers "$BROKERS" --until-caught-up \
    --sql "$(cat transform.sql)" --dead-letters "$OUT/dead"

step "Takings"
show 'SELECT day, shop, count(DISTINCT receipt) AS receipts, sum(amount) AS amount FROM t GROUP BY ALL ORDER BY ALL'

step "The dead letter"
cat "$OUT"/dead/*.jsonl
