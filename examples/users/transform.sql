SELECT id, signed_up, changed, profile.*, size(interests) AS interest_count, _kafka_offset AS kafka_offset
FROM source
