SELECT 'user-' || n % 1000 AS id,
       1709251200000 + n % 1000 * 300000 AS signed_up,
       1709600000000 + n * 7919 % 6000 * 1000 AS changed,
       {name: ['Ada', 'Bo', '陈静', 'Dara', 'Émile'][n % 5 + 1], age: 18 + n * 31 % 57} AS profile,
       ['music', 'travel', 'chess'][:n % 7 % 4] AS interests
FROM range(6000) AS numbers(n);
