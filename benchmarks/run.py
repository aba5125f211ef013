"""Print the table of docs/performance.md. Arguments pick benchmarks by part of their names."""

import importlib
import os
import sys
import tempfile

_PARTS = """
    fixed_steps in_python calls adaptive analyses sweeps contacts stiff trees large rods gravity gpu
"""

if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print("| Work | Peer | modelc | Peer's time | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["MODELC_CACHE_DIR"] = cache
        for part in _PARTS.split():
            for benchmark in importlib.import_module(part).BENCHMARKS:
                if not sys.argv[1:] or any(word in benchmark.__name__ for word in sys.argv[1:]):
                    for row in benchmark():
                        print(row, flush=True)
