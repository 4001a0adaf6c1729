"""Writes one table in many ways. Run it here, with the Python of scripts/peers.sh."""

import fastparquet
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

pd.set_option("future.infer_string", False)  # fastparquet cannot write pandas' own strings

rows = range(45)
columns = {
    "text": [None if i % 7 == 3 or i >= 35 else "x" * (i % 5) for i in rows],
    "wide": [(i - 9) << 33 for i in rows],
    "narrow": [i // 12 - 1 for i in rows],
    "null": [None for _ in rows],
}

table = pa.table(columns, pa.schema({"text": pa.string(), "wide": pa.int64(), "narrow": pa.int32(), "null": pa.null()}))
small_pages = {"write_batch_size": 16, "data_page_size": 1}
for name, options in {
    "snappy": {},
    "plain": {"compression": "none", "use_dictionary": False},
    "groups": {"compression": "none", "row_group_size": 20},
    "gzip-1.0": {"compression": "gzip", "version": "1.0"},
    "lz4": {"compression": "lz4"},
    "pages-v2": {"compression": "zstd", "data_page_version": "2.0"} | small_pages,
    "full-dictionary": {"compression": "none", "dictionary_pagesize_limit": 1} | small_pages,
    "checksum": {"compression": "none", "use_dictionary": False, "write_page_checksum": True},
    "refused-brotli": {"compression": "brotli"},
    "refused-delta": {"use_dictionary": False, "column_encoding": {"text": "DELTA_BYTE_ARRAY"}},
}.items():
    pq.write_table(table, f"pyarrow-{name}.parq", store_schema=False, **options)
pq.write_table(pa.table({"text": [["x"]]}), "pyarrow-refused-nested.parq", store_schema=False)

frame = pd.DataFrame(columns).astype({"narrow": "int32"})
categories = frame.astype({"text": "category"})
for name, data, version, options in [
    ("zstd", frame, 1, {"compression": "zstd"}),
    ("categories", categories, 1, {"row_group_offsets": 23}),
    ("lz4", frame, 1, {"compression": "lz4"}),
    ("pages-v2", categories, 2, {"compression": "snappy"}),
]:
    fastparquet.writer.DATAPAGE_VERSION = version
    fastparquet.write(f"fastparquet-{name}.parq", data, has_nulls=["text", "null"], **options)
