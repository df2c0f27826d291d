"""Signum's proof-of-capacity plots: the files that miners read, and their parts as arrays.

The functions on arrays take `stream`, `device` and `threads` as `cuseal.sort` does.
"""

from cuseal.plot._arrays import (
    GROUP_NONCES,
    NONCE_BYTES,
    SCOOP_BYTES,
    SCOOPS,
    compress,
    hits,
    nonces,
    recover,
    scoop_number,
    swap_halves,
    transpose,
)
from cuseal.plot._cluster import write_on_cluster
from cuseal.plot._files import (
    Bid,
    PlotInfo,
    count_to_fill,
    inspect,
    overlaps,
    scan,
    verify,
    write,
)

__all__ = [
    "GROUP_NONCES",
    "NONCE_BYTES",
    "SCOOPS",
    "SCOOP_BYTES",
    "Bid",
    "PlotInfo",
    "compress",
    "count_to_fill",
    "hits",
    "inspect",
    "nonces",
    "overlaps",
    "recover",
    "scan",
    "scoop_number",
    "swap_halves",
    "transpose",
    "verify",
    "write",
    "write_on_cluster",
]
