#!/bin/sh
# Put Spanperch in this user's applications menu, and the command in ~/.local/bin.
# Run it again if this folder moves.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$HOME/.local/bin" "$data/applications" "$data/icons/hicolor/scalable/apps"
ln -sf "$here/spanperch" "$HOME/.local/bin/spanperch"
cp "$here/spanperch.svg" "$data/icons/hicolor/scalable/apps/"
# The desktop's PATH may lack ~/.local/bin.
{
    grep -v '^Exec=' "$here/spanperch.desktop"
    printf 'Exec="%s" %%f\n' "$HOME/.local/bin/spanperch"
} > "$data/applications/spanperch.desktop"
echo "Spanperch is in the applications menu."
