"""What a table must hold after a series of upserts, worked out with a dictionary and none of the product's code."""

import random
from collections.abc import Callable, Iterable

from harness.rows import Row, sorted_rows

DELETED = "_hoodie_is_deleted"


class Model:
    """A table with the key `id` and event-time ordering by `ts`; on a tie the later row wins."""

    def __init__(self) -> None:
        self._rows: dict[str, Row] = {}
        self._commit_of: dict[str, int] = {}
        self.commits = 0

    def upsert(self, rows: Iterable[Row]) -> None:
        for row in rows:
            stored = self._rows.get(row["id"])
            if stored is not None and row["ts"] < stored["ts"]:
                continue
            if row.get(DELETED):
                self._rows.pop(row["id"], None)
            else:
                self._rows[row["id"]] = row
                self._commit_of[row["id"]] = self.commits
        self.commits += 1

    def get(self, key: str) -> Row | None:
        return self._rows.get(key)

    def commit_of(self, key: str) -> int:
        """The number, from 0, of the commit that wrote the key's present row."""
        return self._commit_of[key]

    def rows(self, since_commit: int = 0) -> list[Row]:
        return sorted_rows(row for key, row in self._rows.items() if self._commit_of[key] >= since_commit)


class History:
    """Seeded batches of inserts, updates and deletes, each applied to `model` as it is drawn.

    A deleted key returns only with a newer `ts`: whether an older one revives it depends on when compaction ran.
    """

    def __init__(self, seed: int, cells: Callable[[random.Random], Row], regions: list[str]) -> None:
        self.model = Model()
        self._random = random.Random(seed)
        self._cells = cells
        self._regions = regions
        self._key_count = 0
        self._now = 1000

    def next_batch(self, *, late_rows: bool = True) -> list[Row]:
        """Ten new keys, and changes to half of the old ones. With `late_rows`, some changes tie or come too late."""
        old_numbers = self._random.sample(range(self._key_count), self._key_count // 2)
        batch = [self._row(self._key_count + number, self._tick()) for number in range(10)]
        self._key_count += 10
        for position, number in enumerate(old_numbers):
            row = self._row(number, self._tick(), deleted=position % 4 == 0)
            stored = self.model.get(row["id"])
            if late_rows and stored and position % 3 == 1:
                row["ts"] = stored["ts"] - self._random.choice([0, 1])
            batch.append(row)
        self._random.shuffle(batch)
        self.model.upsert(batch)
        return batch

    def _tick(self) -> int:
        self._now += 10
        return self._now

    def _row(self, number: int, ts: int, *, deleted: bool = False) -> Row:
        # Java hashes a key's UTF-16 units to find its bucket, so some keys lie outside ASCII and the basic plane.
        key = ("key-{}", "{}", "订单{}", "🚕 {}", "é{}")[number % 5].format(number)
        region = self._regions[number % len(self._regions)]
        return {"id": key, "ts": ts, "region": region, **self._cells(self._random), DELETED: deleted}
