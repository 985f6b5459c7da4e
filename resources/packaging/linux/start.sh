#!/bin/sh
# Starts BIC Worksheet even where its files have lost their permission to run, as on a FAT stick.
folder=$(dirname "$(readlink -f "$0")")
program=$folder/bic-worksheet
if [ -x "$program" ]; then
    exec "$program" "$@"
fi
# The system's loader can run a file that is only readable, unless the drive is mounted noexec.
for loader in /lib64/ld-linux-x86-64.so.2 /lib/ld-linux-aarch64.so.1; do
    if [ -x "$loader" ] && "$loader" --list "$program" >/dev/null 2>&1; then
        exec "$loader" "$program" "$@"
    fi
done
echo "bic-worksheet: This drive does not let programs run. Copy $folder to your home folder and start it there." >&2
exit 2
