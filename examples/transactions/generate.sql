SELECT getvariable('shop')[1] || '-' || n AS receipt,
       1709251200 + n * 97 AS paid,
       [{item: item, count: 1 + hash(n, item, getvariable('shop')) % 4, price: len(item) * 0.55}
        FOR item IN ['tea', 'bread', 'apples'][:1 + n % 3]] AS lines
FROM range(2000) AS numbers(n);
