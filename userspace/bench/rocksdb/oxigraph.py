# SPDX-License-Identifier: MIT
"""Usage: oxigraph.py load|query DATABASE

Oxigraph as any program would use it. load reads Debian's package index from standard input.
query prints, for each query, its rows' number and digest, and the blocks that RocksDB touched.
"""
import ctypes
import hashlib
import re
import sys
from collections.abc import Iterator
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Quad, Store

BASE = "urn:debian:"
LINKS = {"Depends", "Pre-Depends", "Recommends", "Suggests", "Breaks", "Provides", "Source"}
QUERIES = {
    "OPTIONAL": """SELECT * { ?p :Section "python" OPTIONAL { ?p :Suggests ?s }
        OPTIONAL { ?p :Breaks ?b } }""",
    "NOT EXISTS": """SELECT * { ?p :Section "libs" FILTER NOT EXISTS { ?q :Depends ?p } }""",
    "a star join": """SELECT * { ?p :Section "utils" ; :Version ?v ; :Homepage ?h ;
        :Recommends ?r }""",
    "two hops": """SELECT * { ?p :Section "games" ; :Depends ?q . ?q :Depends ?r }""",
}
# From rocksdb/c.h.
ENABLE_COUNT, BLOCK_CACHE_HIT_COUNT, BLOCK_READ_COUNT = 2, 1, 2


def triples(index: str) -> Iterator[Quad]:
    for stanza in index.split("\n\n"):
        fields = dict(re.findall(r"^([\w-]+): (.*)$", stanza, re.MULTILINE))
        for name, text in fields.items():
            subject, predicate = NamedNode(BASE + quote(fields["Package"])), NamedNode(BASE + name)
            if name not in LINKS:
                yield Quad(subject, predicate, Literal(text))
                continue
            for item in re.split(r"[,|]", text):
                yield Quad(subject, predicate, NamedNode(BASE + quote(item.split()[0])))


def query(store: Store) -> None:
    rocksdb = ctypes.CDLL(f"{sys.prefix}/lib/librocksdb.so")
    rocksdb.rocksdb_perfcontext_create.restype = ctypes.c_void_p
    rocksdb.rocksdb_perfcontext_metric.restype = ctypes.c_uint64
    counts = ctypes.c_void_p(rocksdb.rocksdb_perfcontext_create())
    rocksdb.rocksdb_set_perf_level(ENABLE_COUNT)
    for name, text in QUERIES.items():
        rocksdb.rocksdb_perfcontext_reset(counts)
        rows = sorted(str(list(row)) for row in store.query(f"PREFIX : <{BASE}> {text}"))
        blocks = sum(
            rocksdb.rocksdb_perfcontext_metric(counts, metric)
            for metric in (BLOCK_CACHE_HIT_COUNT, BLOCK_READ_COUNT)
        )
        digest = hashlib.sha256("\n".join(rows).encode()).hexdigest()
        print(name, len(rows), digest, blocks, sep="\t")


def main() -> None:
    action, path = sys.argv[1:]
    store = Store(path)
    if action == "load":
        store.bulk_extend(triples(sys.stdin.read()))
        print(f"{len(store):,} triples")
    else:
        query(store)


main()
