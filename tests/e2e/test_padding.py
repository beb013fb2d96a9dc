"""Which small files take new keys."""

import random
from collections import Counter

import pytest

FLAGS = ("--schema", "id long, part int, noise string", "--key", "id", "--partition-by", "part")


def noisy(parts, count, start=0):
    """Each takes about 100 KB in Parquet."""
    chance = random.Random(start)
    return [
        {"id": number, "part": part, "noise": chance.randbytes(100_000).hex()}
        for part in parts
        for number in range(start, start + count)
    ]


def one_each(parts, number):
    return [{"id": number, "part": part, "noise": ""} for part in parts]


def files_in_first_partition(hoodlet, table):
    return Counter(each["partition"] for each in hoodlet.jsonl("files", table))["0"]


@pytest.mark.parametrize(
    ("partitions", "flags", "files"), [(1, (), 1), (4, (), 1), (20, (), 2), (20, ("--small-file-limit", "4MiB"), 1)]
)
def test_the_partitions_of_a_commit_share_the_default_limit(hoodlet, table, partitions, flags, files):
    hoodlet.write(table, noisy([0], 6), *FLAGS, *flags)
    hoodlet.write(table, one_each(range(partitions), 100))
    assert files_in_first_partition(hoodlet, table) == files
    assert hoodlet.sql("select count(*) as n from t", t=table) == [{"n": 6 + partitions}]


def test_a_trickle_into_many_partitions_leaves_one_file_in_each(hoodlet, table):
    for number in range(3):
        hoodlet.write(table, one_each(range(50), number), *FLAGS)
    assert len(hoodlet.jsonl("files", table)) == 50


def test_a_larger_partition_pads_larger_files(hoodlet, table):
    hoodlet.write(table, noisy([0], 40), *FLAGS, "--op", "bulk_insert")
    hoodlet.write(table, noisy([0], 6, start=40), "--op", "bulk_insert")
    hoodlet.write(table, one_each(range(20), 100))
    assert files_in_first_partition(hoodlet, table) == 2
