# PyInstaller's recipe for one folder that needs no Python. `packaging/release.py --program` runs it.
import re
import shutil
import sys
from importlib.resources import files
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

sys.path.append(SPECPATH)
from notices import write_notices

HERE = Path(SPECPATH)
ICON = files("spanperch") / "views/icons/spanperch.svg"
PACKAGES = [
    "spanperch",
    "spanperch_core",
    "spanperch_firmware_bridge",
    "spanperch_models",
    "spanperch_sim",
]
# torch's own tests and headers, and the parts of Qt that a widget program never loads.
UNUSED = re.compile(
    r"torch/(test|include|share)/|torch/bin/(?!torch_shm_manager)"
    r"|PySide6/.*(?i:translations/|virtualkeyboard|qml|quick|pdf|eglfs|egldevice|compositor|vnc|gtk)"
    r"|lib(atk|cairo|datrie|fribidi|gbm|gdk|gtk|pango|pixman|thai)"  # which those parts bring
)

# Commands, pages and importers are found by name while it runs, so every module is listed.
modules = [name for package in PACKAGES for name in collect_submodules(package)]
data = [entry for package in PACKAGES for entry in collect_data_files(package)]
analysis = Analysis(
    [HERE / "launch.py"],
    hiddenimports=[*modules, "pymavlink.dialects.v10.all", "pymavlink.dialects.v20.all"],
    datas=[*data, *copy_metadata("spanperch")],
    excludes=["ray", "readline", "tkinter", "PySide6.QtNetwork", "pymavlink.generator.mavgen"],
    # The LGPL asks that these can be replaced, so they stay out of the archive.
    module_collection_mode={"nptdms": "pyc", "pymavlink": "pyc"},
)
bundled = [
    entry
    for entry in (*analysis.binaries, *analysis.datas)
    if not UNUSED.match(Path(entry[1] if entry[2] == "SYMLINK" else entry[0]).as_posix())
]

windows_only = {}
if sys.platform == "win32":
    from PySide6.QtGui import QImage

    windows_only = {"icon": str(Path(workpath, "spanperch.ico")), "hide_console": "hide-early"}
    QImage(str(ICON)).save(windows_only["icon"])
program = EXE(
    PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name="spanperch", **windows_only
)
COLLECT(program, bundled, name="spanperch")

folder = Path(DISTPATH, "spanperch")
sources = (*analysis.scripts, *analysis.pure, *bundled)
write_notices((Path(source) for _, source, _ in sources if source), folder / "licences")
shutil.copy(ICON, folder)
if sys.platform == "linux":
    for name in ("spanperch.desktop", "add-to-menu.sh"):
        shutil.copy(HERE / name, folder)
