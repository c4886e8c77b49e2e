"""Small versioned JSON files, checked on reading and replaced whole on writing."""

from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from spanperch_core.errors import InputError
from spanperch_core.files import replacing

MAX_DOCUMENT_BYTES = 64 << 20


class _Header(BaseModel):
    format: str
    version: int


class Document(BaseModel):
    """A subclass names its `FORMAT`. Each version only adds keys, so the older ones open."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")
    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1

    format: str = ""
    version: int = 0

    @classmethod
    def load(cls, path: Path) -> Self:
        content = read_bytes(path)
        header = _parsed(content, _Header, path)
        if header.format != cls.FORMAT or not 1 <= header.version <= cls.VERSION:
            raise InputError(
                f"{path}: is {header.format} version {header.version}; "
                f"this release reads {cls.FORMAT} up to version {cls.VERSION}"
            )
        return _parsed(content, cls, path)

    def save(self, path: Path) -> None:
        stamped = self.model_copy(update={"format": self.FORMAT, "version": self.VERSION})
        with replacing(path) as scratch:
            scratch.write_text(stamped.model_dump_json(indent=1) + "\n", encoding="utf-8")


def load_json[Loaded](path: Path, kind: type[Loaded]) -> Loaded:
    return _parsed(read_bytes(path), kind, path)


def _parsed[Loaded](content: bytes, kind: type[Loaded], path: Path) -> Loaded:
    try:
        return TypeAdapter(kind).validate_json(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: is not UTF-8 text; save it as UTF-8") from error
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"])) or "the file"
        cause = fault["msg"].removeprefix("Value error, ")
        raise InputError(f"{path}: {place}: {cause}; correct it, or restore a copy") from error


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_DOCUMENT_BYTES:
            raise InputError(f"{path}: is larger than {MAX_DOCUMENT_BYTES >> 20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from error


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: the folder cannot be made: {error.strerror}") from error
    return path
