"""The process behind the `scoreline` command."""

import gc
import io
import os
import sys


def script() -> int:
    # Our matrices are small: BLAS threads cost more than they give.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Polars would hold freed memory for longer than most commands run.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:30,muzzy_decay_ms:0")
    # Imports make many objects and no garbage, and at exit none is worth looking for.
    gc.set_threshold(500_000)
    # Results are always UTF-8. Help is too, as a pipe's cp1252 on Windows has no Greek.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        from scoreline.cli import main
        from scoreline.cli.compiling import compiling_ahead

        with compiling_ahead(sys.argv[1] if sys.argv[1:] else None):
            return main()
    except KeyboardInterrupt:
        return 130
    finally:
        gc.freeze()


if __name__ == "__main__":
    raise SystemExit(script())
