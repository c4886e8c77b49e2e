"""Gather the licence of everything in the built program. One that is missing stops the build."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

_KEPT_HERE = Path(__file__).with_name("licences")
# Spanperch itself, and the wheels that hold no licence text, for which `licences` has it.
_NEEDS_NO_FOLDER = {"spanperch", "pyserial", "pyside6_essentials", "shiboken6"}
_LICENCE = re.compile(r"(?i)\.dist-info/licenses/|(^|/)(licen[cs]e|copying|notice)[^/]*$")


def write_notices(sources: Iterable[Path], folder: Path) -> None:
    """`sources` are the files that were bundled, where they came from."""
    shutil.copytree(_KEPT_HERE, folder)
    unclaimed = {path.resolve() for path in sources if path.is_file()}
    lines = []
    for package in sorted(metadata.distributions(), key=lambda each: each.name.lower()):
        files = {Path(file.locate()).resolve(): file for file in package.files or ()}
        if unclaimed.isdisjoint(files):
            continue
        unclaimed -= files.keys()
        texts = {
            path: file.as_posix().split("/", 1)[-1].removeprefix("licenses/")
            for path, file in files.items()
            if _LICENCE.search(file.as_posix()) and path.suffix not in (".py", ".pyc")
        }
        if not texts and package.name.lower() not in _NEEDS_NO_FOLDER:
            sys.exit(f"{package.name} holds no licence text; add it to {_KEPT_HERE}")
        for path, name in texts.items():
            _copy(path, folder / package.name / name)
        lines.append(f"{package.name} {package.version}")
    home = Path(sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib"))
    _copy(home / "LICENSE.txt", folder / "Python" / "LICENSE.txt")
    lines.append(f"Python {platform.python_version()}")
    if sys.platform == "linux":
        ours = (Path(sys.base_prefix, "lib"), Path(sys.prefix))
        libraries = [path for path in unclaimed if ".so" in path.name]
        system = [path for path in libraries if not any(map(path.is_relative_to, ours))]
        lines += _debian_notices(system, folder)
    with (folder / "README.txt").open("a", encoding="utf-8") as index:
        print(*lines, sep="\n", file=index)


def _debian_notices(libraries: list[Path], folder: Path) -> list[str]:
    # By the end of its path, since /lib and /usr/lib are one folder under two names.
    owners = _dpkg("--search", *(f"*/{path.parent.name}/{path.name}" for path in libraries))
    packages = sorted({line.partition(": ")[0] for line in owners})
    for package in packages:
        name = package.partition(":")[0]
        _copy(Path("/usr/share/doc", name, "copyright"), folder / name / "copyright")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")  # they refer to it
    return _dpkg("--show", "--showformat=${Package} ${Version} (Debian package)\n", *packages)


def _dpkg(*words: str) -> list[str]:
    return subprocess.check_output(["dpkg-query", *words], text=True).splitlines()


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
