"""Asks Java Hudi's own reader of the metadata table, inside `spark_worker`. Unlike a query, it never lists instead."""

import json
from typing import Any


def open_metadata(spark: Any, table: str) -> tuple[Any, Any]:
    """The reader, and the class of the paths that it takes."""
    jvm = spark.sparkContext._jvm
    hudi = jvm.org.apache.hudi
    hadoop = spark.sparkContext._jsc.hadoopConfiguration()
    builder = hudi.common.config.HoodieMetadataConfig.newBuilder().enable(True)
    config = builder.withMetadataIndexColumnStats(True).build()
    context = hudi.client.common.HoodieSparkEngineContext(spark.sparkContext._jsc)
    if spark.version.startswith("3.3"):
        spill = jvm.System.getProperty("java.io.tmpdir")
        return hudi.metadata.HoodieBackedTableMetadata(context, config, table, spill), jvm.org.apache.hadoop.fs.Path
    storage = hudi.storage.hadoop.HoodieHadoopStorage(table, hadoop)
    local = hudi.common.engine.HoodieLocalEngineContext(storage.getConf())
    return hudi.metadata.HoodieBackedTableMetadata(local, storage, config, table), hudi.storage.StoragePath


def java_list(spark: Any, items: Any) -> Any:
    made = spark.sparkContext._jvm.java.util.ArrayList()
    for item in items:
        made.add(item)
    return made


def locate(spark: Any, reader: Any, keys: list[str]) -> dict[str, list[str]]:
    wanted = java_list(spark, keys)
    if any(method.getName() == "readRecordIndex" for method in reader.getClass().getMethods()):
        found = dict(reader.readRecordIndex(wanted))
    else:
        data = spark.sparkContext._jvm.org.apache.hudi.common.data.HoodieListData.eager(wanted)
        pairs = reader.readRecordIndexLocationsWithKeys(data).collectAsList()
        found = {pair.getLeft(): pair.getRight() for pair in pairs}
    return {key: [place.getPartitionPath(), place.getFileId()] for key, place in found.items()}


def read_metadata(spark: Any, table: str, columns: list[str], keys: list[str]) -> dict[str, Any]:
    """The size of each file, the statistics of `columns` by file, and the partition and file id of each of `keys`."""
    reader, path_of = open_metadata(spark, table)
    try:
        if not reader.getSyncedInstantTime().isPresent():
            raise LookupError(f"Java finds no metadata table in {table}")
        pair = spark.sparkContext._jvm.org.apache.hudi.common.util.collection.Pair
        sizes, pairs = {}, []
        for partition in reader.getAllPartitionPaths():
            for file in reader.getAllFilesInPartition(path_of(f"{table}/{partition}".rstrip("/"))):
                name = file.getPath().getName()
                size = file.getLen() if spark.version.startswith("3.3") else file.getLength()
                sizes[f"{partition}/{name}".lstrip("/")] = size
                pairs.append(pair.of(partition or ".", name))
        stats = {}
        for column in columns:
            records = reader.getColumnStats(java_list(spark, pairs), column).values()
            stats[column] = {record.getFileName(): json.loads(record.toString()) for record in records}
        return {"sizes": sizes, "stats": stats, "locations": locate(spark, reader, keys) if keys else {}}
    finally:
        reader.close()
