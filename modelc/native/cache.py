"""Object code on disk, so that a second process skips LLVM. No fault here may reach a run."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from modelc.errors import ModelError
from modelc.files import replacing

_SUFFIX = ".modelc-object"
_DEFAULT_MEGABYTES = 256.0


def _folder() -> Path:
    return Path(os.environ.get("MODELC_CACHE_DIR") or platformdirs.user_cache_dir("modelc"))


def _bound() -> float:
    try:
        return 2**20 * float(os.environ.get("MODELC_CACHE_MB", _DEFAULT_MEGABYTES))
    except ValueError:
        return 2**20 * _DEFAULT_MEGABYTES


def _checksum(key: str, code: bytes) -> bytes:
    """It covers the key too, so that a file under the wrong name is not trusted."""
    return hashlib.sha256(key.encode() + code).digest()


def read(key: str) -> bytes | None:
    path = _folder() / (key + _SUFFIX)
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:32], stored[32:]
    if checksum != _checksum(key, code):
        return None
    with suppress(OSError):
        path.touch()
    return code


def write(key: str, code: bytes) -> None:
    with suppress(OSError, ModelError):
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(_folder() / (key + _SUFFIX)) as temporary:
            temporary.write_bytes(_checksum(key, code) + code)
        _evict()


def _evict() -> None:
    """Remove the least recently used objects beyond the bound."""
    entries = []
    with os.scandir(_folder()) as files:
        for file in files:
            if file.name.endswith(_SUFFIX) and not file.name.startswith("."):
                with suppress(OSError):
                    entries.append((file.stat().st_mtime, file.stat().st_size, file.path))
    room = _bound()
    for _, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            with suppress(OSError):
                os.remove(path)
