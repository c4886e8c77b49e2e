"""How much one import takes on. Each is checked before the work that it guards."""

from spanperch_core.errors import InputError

MAX_FILE_BYTES = 8 << 30
# MATLAB 5, UFF and flight-log libraries hold a whole file in memory.
MAX_LOADED_BYTES = 512 << 20
MAX_COLUMNS = 1024
MAX_PASSES = 1000
MAX_DROPOUTS = 200_000
_MAX_EXPANSION = 100
_ALWAYS_UNPACKED_BYTES = 64 << 20


def require_size(size_bytes: int, limit_bytes: int, what: str = "the file") -> None:
    if size_bytes > limit_bytes:
        raise InputError(
            f"{what} takes {size_bytes >> 20:,} MiB, over the limit of {limit_bytes >> 20:,} MiB"
        )


def require_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"it has {count:,} channels or more, over the limit of {MAX_COLUMNS:,}")


def require_modest_expansion(unpacked_bytes: int, stored_bytes: int) -> None:
    """Measured vibration never packs a hundredfold."""
    if unpacked_bytes > max(_ALWAYS_UNPACKED_BYTES, _MAX_EXPANSION * stored_bytes):
        raise InputError(
            f"its {stored_bytes:,} bytes would expand to {unpacked_bytes >> 20:,} MiB or more, "
            f"over the limit of {_MAX_EXPANSION} times a file's size"
        )
    require_size(unpacked_bytes, MAX_FILE_BYTES, "its unpacked data")
