SELECT receipt,
       substring_index(_kafka_topic, '.', -1) AS shop,
       paid,
       from_unixtime(paid, 'yyyy/MM/dd') AS day,
       line.item,
       (line.count * line.price)::DECIMAL(12, 2) AS amount
FROM (SELECT *, _kafka_topic, explode(lines) AS line FROM source)
