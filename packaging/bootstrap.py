"""Set Spanperch up from a fresh clone, then run its demo or its checks.

    python packaging/bootstrap.py demo [options of `spanperch demo`]
    python packaging/bootstrap.py test [options of pytest]
    python packaging/bootstrap.py setup

It needs only Python 3.11 or later, and does nothing that is already done.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "packaging" / "constraints.txt"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
QT_PACKAGES = (
    "fonts-dejavu-core",
    "libdbus-1-3",
    "libegl1",
    "libfontconfig1",
    "libgl1",
    "libglib2.0-0",
    "libxcb-cursor0",
    "libxcb-icccm4",
    "libxcb-image0",
    "libxcb-keysyms1",
    "libxcb-randr0",
    "libxcb-render-util0",
    "libxcb-shape0",
    "libxcb-xfixes0",
    "libxcb-xkb1",
    "libxkbcommon-x11-0",
    "libxkbcommon0",
)
OPENSEES_PACKAGES = ("libblas3", "liblapack3")


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.programs = folder / ("Scripts" if os.name == "nt" else "bin")
        self._pip: list[str | Path] = [self.programs / "python", "-m", "pip", "--quiet"]

    def prepare(self) -> None:
        """Make it. On Linux, give it torch's CPU build: PyPI's brings gigabytes of CUDA."""
        if not any(self.programs.glob("pip*")):
            venv.create(self.folder, with_pip=True, symlinks=os.name != "nt")
        if sys.platform != "linux":
            return
        torch = [*self._pip, "install", "--no-deps", "-c", CONSTRAINTS, "torch"]
        # It may be installed already, or in a folder of wheels that pip has been told of.
        if subprocess.run([*torch, "--no-index"], capture_output=True).returncode == 0:
            return
        if subprocess.call([*torch, "--index-url", CPU_TORCH_INDEX], stdout=sys.stderr):
            sys.exit(
                "torch's CPU build could not be fetched. To take PyPI's instead, with several "
                "gigabytes of CUDA, run this, and then try again:\n\n"
                f"    {self.programs / 'pip'} install -c {CONSTRAINTS} torch\n"
            )

    def install(self, *words: str) -> None:
        self.pip("install", "--constraint", CONSTRAINTS, *words)

    def pip(self, *words: str | Path) -> None:
        run([*self._pip, *words], quietly=True)


def main() -> None:
    if tuple(sys.version_info) < (3, 11):
        sys.exit(f"Spanperch needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("task", choices=("demo", "test", "setup"))
    parser.add_argument("options", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    testing = arguments.task == "test"
    install_system_packages(QT_PACKAGES + (OPENSEES_PACKAGES if testing else ()))
    environment = Environment(ROOT / ".venv")
    install_python_packages(environment, ".[test]" if testing else ".")
    programs = environment.programs
    if arguments.task == "demo":
        run([programs / "spanperch", "demo", *arguments.options], Path.cwd())
    elif testing:
        run([programs / "ruff", "check", "."])
        run([programs / "ruff", "format", "--check", "."])
        run([programs / "mypy"])
        run([programs / "lint-imports"])
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # the test workers share the cores
        run([programs / "pytest", "-q", "-n", "2", *arguments.options])


def install_system_packages(packages: Sequence[str]) -> None:
    """On Debian and its relatives. Elsewhere, Qt's wheels or the desktop bring what is needed."""
    if not (shutil.which("dpkg-query") and shutil.which("apt-get")):
        return
    listing = subprocess.run(
        ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"],
        capture_output=True,
        text=True,
        check=True,
    ).stdout.splitlines()
    present = {
        name.rstrip(",")
        for line in listing
        if line.startswith("installed")
        for name in line.split()
    }
    missing = [package for package in packages if package not in present]
    if not missing:
        return
    install = ["apt-get", "install", "-y", "--no-install-recommends", *missing]
    if os.geteuid() != 0:
        sys.exit(
            "Some system libraries are missing. Run this, and then try again:\n\n"
            f"    sudo apt-get update && sudo {' '.join(install)}\n"
        )
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    run(["apt-get", "update"], quietly=True)
    run(install, quietly=True)


def install_python_packages(environment: Environment, target: str) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + target.encode()
    digest = hashlib.sha256(wanted + bytes(ROOT)).hexdigest()
    stamp = environment.folder / f"installed-{digest[:12]}"
    if stamp.exists():
        return
    print("Installing into .venv; this takes a few minutes, once.", file=sys.stderr, flush=True)
    environment.prepare()
    environment.install("--editable", target)
    stamp.touch()


def run(command: Sequence[str | Path], folder: Path = ROOT, quietly: bool = False) -> None:
    """`quietly` keeps set-up's chatter off standard output, which is for results."""
    status = subprocess.call(command, cwd=folder, stdout=sys.stderr if quietly else None)
    if status:
        sys.exit(status)


if __name__ == "__main__":
    main()
