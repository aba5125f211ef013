"""Write files whole or not at all."""

from __future__ import annotations

import os
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from modelc.errors import ModelError, listing

PathLike = str | os.PathLike[str]


def checked_path(path: object, suffixes: Collection[str]) -> Path:
    """A path that has one of the suffixes, in a folder that exists."""
    if not isinstance(path, str | os.PathLike):
        raise ModelError(f"A file's path must be a string or a Path, not {path!r}.")
    result = Path(path).expanduser()
    if result.suffix.lower() not in suffixes:
        raise ModelError(
            f"Cannot write '{result}': the suffix '{result.suffix}' is not known here. "
            f"Use one of {listing(suffixes)}."
        )
    if not result.parent.is_dir():
        raise ModelError(
            f"Cannot write '{result}': there is no folder '{result.parent}'. Create it first."
        )
    if result.is_dir():
        raise ModelError(f"Cannot write '{result}': it is a folder. Choose another name.")
    return result


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a temporary path, which takes the place of `path` once the block has succeeded."""
    target = Path(os.path.realpath(path))
    temporary = target.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        if target.exists():
            shutil.copymode(target, temporary)
        os.replace(temporary, target)
    except OSError as error:
        raise ModelError(
            f"Cannot write '{path}': {error.strerror or error}. Choose another place."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
