"""Print the table of docs/performance.md. Arguments pick benchmarks by part of their names."""

import os
import sys
import tempfile

if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    import adaptive
    import calls
    import contacts
    import fixed_steps
    import in_python
    import large
    import rods
    import stiff
    import sweeps
    import trees

    print("| Work | Peer | modelc | Peer's time | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as cache:
        os.environ["MODELC_CACHE_DIR"] = cache
        for benchmark in (
            b
            for part in (
                fixed_steps,
                in_python,
                calls,
                adaptive,
                sweeps,
                contacts,
                stiff,
                trees,
                rods,
                large,
            )
            for b in part.BENCHMARKS
        ):
            if not sys.argv[1:] or any(word in benchmark.__name__ for word in sys.argv[1:]):
                for row in benchmark():
                    print(row, flush=True)
