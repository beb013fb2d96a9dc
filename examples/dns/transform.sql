SELECT client,
       name,
       substring_index(name, '.', -2) AS site,
       to_timestamp(time, 'yyyyMMddHHmmss') AS asked_at,
       nvl(types.mnemonic, 'other') AS record_type,
       CASE WHEN status = 0 THEN answer END AS answer
FROM source
LEFT JOIN 'record_types.csv' AS types ON types.code = query_type
WHERE length(time) = 14
