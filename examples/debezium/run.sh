#!/usr/bin/env bash
# Mirrors a Postgres table from Debezium's change events, and leaves a private column behind.
source "$(dirname "$0")/../common.sh"

step "A snapshot of 1,000 accounts, then updates, deletes, and old events that are sent again"
hoodlet sql <generate.sql >"$OUT/events.jsonl"
sed -n '1p;1001p;1600p' "$OUT/events.jsonl"
start_broker bank.public.accounts="$OUT/events.jsonl"

step "Ingesting"
hoodlet ingest "$OUT/table" --config job.properties --brokers "$BROKERS" --until-caught-up \
    --sql 'SELECT * EXCLUDE (email) FROM source'

step "Accounts"
show 'SELECT plan, count(*) AS accounts, sum(balance) AS balance FROM t GROUP BY ALL ORDER BY plan'
