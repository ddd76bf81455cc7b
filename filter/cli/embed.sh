#!/bin/sh
# Turns the files named as arguments into the C table `embedded_files`, so that `init` hands out
# the very presets and recipes that are shipped and tested.
set -eu

echo '/* Made by embed.sh. */'
echo '#include "gitbox/embedded.h"'
echo 'const struct embedded embedded_files[] = {'
for file in "$@"; do
    printf '{"%s", (const char *const[]){\n' "${file##*/}"
    sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&",/' "$file"
    echo 'NULL}},'
done
echo '{NULL}};'
