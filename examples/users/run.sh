#!/usr/bin/env bash
# Keeps each user's newest profile, from nested JSON that arrives out of order, in a folder for the day of signing up.
source "$(dirname "$0")/../common.sh"

step "6,000 changes to 1,000 profiles"
hoodlet sql <generate.sql >"$OUT/users.jsonl"
head -n 2 "$OUT/users.jsonl"
start_broker users="$OUT/users.jsonl"

step "Ingesting"
hoodlet ingest "$OUT/table" --config job.properties --brokers "$BROKERS" --until-caught-up --sql "$(cat transform.sql)"

step "Users by folder"
show 'SELECT _hoodie_partition_path AS day, count(*) AS users, round(avg(age), 1) AS age FROM t GROUP BY ALL ORDER BY day'
