WITH changes AS (
    SELECT n AS lsn, 'r' AS op, n AS id FROM range(1000) AS numbers(n)
    UNION ALL SELECT 1000 + n, 'u', n * 2 FROM range(500) AS numbers(n)
    UNION ALL SELECT 2000 + n, 'd', n * 10 FROM range(100) AS numbers(n)
), sent AS (
    SELECT *, lsn AS turn FROM changes
    -- After a restart, Debezium repeats what it sent since it last saved its position.
    UNION ALL SELECT *, 3000 + lsn FROM changes WHERE lsn >= 1400
)
SELECT CASE WHEN op = 'd' THEN {id: id} END AS before,
       CASE WHEN op <> 'd' THEN {id: id, email: 'holder' || id || '@example.com',
                                 plan: if(op = 'u', 'plus', 'basic'), balance: lsn * 37 % 5000} END AS after,
       {connector: 'postgresql', db: 'bank', schema: 'public', "table": 'accounts', lsn: 24000000 + lsn} AS source,
       op,
       1709251200000 + lsn AS ts_ms
FROM sent
ORDER BY turn;
