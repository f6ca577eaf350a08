#!/bin/sh
# Usage: embed.sh SOURCE_DIR FILE...
# Prints the C for core/base/assets.h. A file that was built is taken before one in SOURCE_DIR.
set -eu
source_dir=$1
shift

contents() {
    if [ -f "$1" ]; then cat "$1"; else cat "$source_dir/$1"; fi
}

echo '#include "core/base/assets.h"'
index=0
for file; do
    [ -f "$file" ] || [ -f "$source_dir/$file" ] || { echo "embed.sh: no $file" >&2; exit 1; }
    echo "static const char asset_$((index += 1))[] = \"\""
    contents "$file" | od -An -v -to1 -w64 | sed 's/ /\\/g; s/.*/"&"/'
    echo ';'
done
echo 'const struct asset assets[] = {'
index=0
for file; do
    echo "    {\"$file\", {asset_$((index += 1)), sizeof(asset_$index) - 1}},"
done
echo '    {0}};'
echo "const char assets_version[] = \"$(for file; do contents "$file"; done | sha256sum | cut -c1-8)\";"
