"""Where nlgc keeps what it can always make again."""

import os
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("NLGC_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("nlgc")
