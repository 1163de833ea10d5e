import pytest

from treegen.tables import ReadOptions, read_table


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Saves text or bytes as t.csv, and reads it."""
    monkeypatch.chdir(tmp_path)

    def read(content, name="t.csv", *, target=None, categorical=(), drop=(), brain=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(
            name, ReadOptions(**options), target=target, categorical=categorical, drop=drop, brain=brain
        )

    return read


@pytest.fixture(scope="session")
def contents():
    """A table as {name: (kind, cells)}, with None for unknown."""

    def cells(column):
        if column.kind == "category":
            return [column.categories[code] if code >= 0 else None for code in column.values]
        return [None if value != value else value for value in column.values.tolist()]

    return lambda table: {name: (column.kind, cells(column)) for name, column in table.columns.items()}


@pytest.fixture(scope="session")
def said():
    return lambda table: "\n".join(map(str, table.notices))
