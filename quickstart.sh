#!/bin/bash
# Installs what is missing, builds, and runs `saferoom dev` with the arguments given.
set -euo pipefail
top=$(cd "$(dirname "$0")" && pwd)

# Standard output belongs to `saferoom dev`, whose --json line must be alone there.
(
    cd "$top"
    # shellcheck source=build-aux/setup.sh
    . build-aux/setup.sh
    [[ " $* " != *[\ =]"lighttpd "* ]] || product_packages+=(lighttpd lighttpd-modules-lua)
    install_packages "${product_packages[@]}"
    # One build at a time, when several servers are started together.
    exec 9<quickstart.sh
    flock 9
    build_in build
) >&2

exec "$top/build/saferoom" dev "$@"
