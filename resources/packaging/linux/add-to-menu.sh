#!/bin/sh
# Adds BIC Worksheet to this user's applications menu. Run it again if the folder moves.
set -eu
folder=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$data/applications" "$data/icons/hicolor/scalable/apps"
cat "$folder/bic-worksheet.svg" >"$data/icons/hicolor/scalable/apps/bic-worksheet.svg"
# A desktop entry escapes twice: once inside the quoted argument, and once for the whole value.
quoted=$(printf '%s' "$folder/start.sh" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{
    grep -v -e '^Exec=' -e '^#' "$folder/bic-worksheet.desktop"
    printf 'Exec=sh "%s" %%f\n' "$quoted"
} >"$data/applications/bic-worksheet.desktop"
echo "Added $data/applications/bic-worksheet.desktop. Delete that file to take it off the menu."
