"""Binary formats as other libraries write them, and XES beside pm4py."""

import datetime
import gzip
import random
import struct
import subprocess

import duckdb
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TIMES = [datetime.datetime(2025, 3, 4, hour, 30, 15) for hour in (10, 9, 9)]
TABLE = pa.table({"case": ["7", "8", "7"], "event": ["pay", "prüfen", "order"], "time": TIMES})
CASES = [
    ("7", ["order", "pay"], ["2025-03-04T09:30:15Z", "2025-03-04T10:30:15Z"]),
    ("8", ["prüfen"], ["2025-03-04T09:30:15Z"]),
]


@pytest.fixture
def cases(cli):
    def cases(path, *flags, **options):
        found = cli.json("inspect", path, "--cases", 10**6, *flags, **options)["examples"]
        return [(case["case"], case["events"], case["times"]) for case in found]

    return cases


def write_ipc(start, compression=None):
    def write(table, path):
        options = pa.ipc.IpcWriteOptions(compression=compression)
        with start(path, table.schema, options=options) as writer:
            writer.write_table(table, max_chunksize=2)

    return write


def write_xlsx(table, path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this export"])
    sheet = workbook.create_sheet("Log")
    for row in [["Orders, March"], [], table.column_names]:
        sheet.append(row)
    for case, event, time in zip(*table.to_pydict().values(), strict=True):
        sheet.append([float(case), event, time])
    workbook.save(path)


WRITERS = {
    **{
        f"parquet {codec}": lambda table, path, codec=codec: pq.write_table(
            table, path, compression=codec, row_group_size=2
        )
        for codec in ["none", "snappy", "gzip", "brotli", "lz4", "zstd"]
    },
    "parquet int96": lambda table, path: pq.write_table(
        table, path, use_deprecated_int96_timestamps=True
    ),
    "parquet by polars": lambda table, path: pl.from_arrow(table).write_parquet(path),
    "parquet by duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
    "arrow file": write_ipc(pa.ipc.new_file),
    "arrow file lz4": write_ipc(pa.ipc.new_file, "lz4"),
    "arrow stream zstd": write_ipc(pa.ipc.new_stream, "zstd"),
    "arrow by polars": lambda table, path: pl.from_arrow(table).write_ipc(path),
    "xlsx": write_xlsx,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_each_writer_gives_the_same_cases_from_a_file_an_archive_or_stdin(cases, tmp_path, writer):
    path, packed = tmp_path / "events", tmp_path / "events.gz"
    WRITERS[writer](TABLE, path)
    packed.write_bytes(gzip.compress(path.read_bytes()))
    with path.open("rb") as stdin:
        assert cases(path) == cases(packed) == cases("-", stdin=stdin) == CASES


@pytest.mark.parametrize(
    ("column", "kind"),
    [
        ("case", pa.int64()),
        ("case", pa.large_string()),
        ("event", pa.string_view()),
        ("event", pa.binary()),
        ("event", pa.dictionary(pa.int8(), pa.string())),
        ("time", pa.timestamp("s")),
        ("time", pa.timestamp("ns", "Asia/Tokyo")),
        ("time", pa.string()),
    ],
    ids=str,
)
def test_each_type_of_column_gives_the_same_cases(cases, tmp_path, column, kind):
    table = TABLE.set_column(TABLE.column_names.index(column), column, TABLE[column].cast(kind))
    for write in (pq.write_table, write_ipc(pa.ipc.new_stream)):
        write(table, tmp_path / "events")
        assert cases(tmp_path / "events") == CASES


def test_structs_are_columns_by_path_and_lists_are_whole_cases(cases, tmp_path):
    path = tmp_path / "nested.parquet"
    users = [{"id": "k"}, {"id": "m"}]
    times = [TIMES[:2], None]
    pq.write_table(pa.table({"user": users, "steps": [["b c", "a"], None], "at": times}), path)
    found = cases(path, "--case", "user.id", "--sequence", "steps", "--time", "at")
    assert found == [("k", ["a", "b c"], CASES[0][2]), ("m", [], [])]


def test_null_cells_are_reported_by_row(cli, tmp_path):
    path = tmp_path / "nulls.parquet"
    pq.write_table(TABLE.set_column(0, "case", pa.array(["7", None, "7"])), path)
    assert "1 row with no case id" in cli.run("inspect", path).stderr
    pq.write_table(TABLE.set_column(2, "time", pa.array([*TIMES[:2], None])), path)
    assert "row 3: the time" in cli.run("inspect", path, status=2).stderr


def test_a_merged_cell_stands_for_all_its_rows(cases, tmp_path):
    frame = TABLE.to_pandas().sort_values(TABLE.column_names[0], kind="stable")
    frame.set_index(TABLE.column_names[:2]).to_excel(tmp_path / "merged.xlsx")
    assert openpyxl.load_workbook(tmp_path / "merged.xlsx").active.merged_cells.ranges
    assert cases(tmp_path / "merged.xlsx") == CASES


@pytest.mark.parametrize("writer", ["parquet none", "arrow file", "arrow stream zstd", "xlsx"])
def test_damaged_files_are_read_or_refused(cli, tmp_path, writer):
    path, rng = tmp_path / "events", random.Random(0)
    WRITERS[writer](TABLE, path)
    sound = path.read_bytes()
    path.write_bytes(sound[:-20])
    assert "events" in cli.run("inspect", path, status=2).stderr
    for _ in range(150):
        damaged = bytearray(sound)
        damaged[rng.randrange(len(sound))] = rng.choice([0, 1, 0x7F, 0xFF, rng.randrange(256)])
        path.write_bytes(damaged)
        done = subprocess.run(
            [cli.path, "inspect", path], capture_output=True, timeout=60, check=False
        )
        assert done.returncode in (0, 2) and b"panicked" not in done.stderr, done.stderr


def test_an_arrow_footer_cannot_ask_for_more_than_the_file_holds(cli, tmp_path):
    path = tmp_path / "events"
    write_ipc(pa.ipc.new_file)(TABLE, path)
    sound = path.read_bytes()
    _, first_batch, *_ = pa.ipc.MessageReader.open_stream(sound[8:])
    before, _, after = sound.rpartition(struct.pack("<q", first_batch.body.size))
    for size in (-1, 2**40):
        path.write_bytes(before + struct.pack("<q", size) + after)
        assert "footer is damaged" in cli.run("inspect", path, status=2).stderr


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["08_receipt.xes.gz", "Sepsis Cases.xes.gz"])
def test_xes_is_read_as_pm4py_reads_it(cases, shared, name):
    pm4py = pytest.importorskip("pm4py")
    path = shared / "data/raw" / name
    log = pm4py.read_xes(str(path), return_legacy_log_object=True, show_progress_bar=False)
    expected = [
        (trace.attributes["concept:name"], [event["concept:name"] for event in trace])
        for trace in log
    ]
    assert [case[:2] for case in cases(path)] == expected
