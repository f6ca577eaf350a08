#!/bin/bash
# Usage: tests/run.sh [--all]
# Installs what is missing, builds, and runs the tests. Takes root, or a user with sudo. --all adds
# what CI leaves out: slow cases, which tests see as SAFEROOM_ALL=1, a pass without granted assets,
# and tests/slow, which installs the package in a throwaway Debian that it fetches.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."
# shellcheck source=build-aux/setup.sh
. build-aux/setup.sh

case ${1-} in
--all) export SAFEROOM_ALL=1 ;;
?*) echo "Usage: tests/run.sh [--all]" >&2 && exit 2 ;;
esac

install_packages "${product_packages[@]}" libcmocka-dev lighttpd lighttpd-mod-openssl openssl \
    lighttpd-modules-lua firefox-esr python3-sentry-sdk sqlite3 libfaketime clang \
    libclang-rt-dev
install_node_packages .

unit_tests() {
    make --no-print-directory -s -C "$1" -j"$(nproc)" check VERBOSE=1 V=0 |
        grep -vE '^  (CC|CCLD|AR|GEN) '
}

# Usage: node_tests FILES_AT_ONCE FILE...
node_tests() {
    timeout 30m node --test --test-reporter=spec --test-concurrency="$1" "${@:2}"
}

build_in build --enable-werror
build_in build-sanitized --enable-werror --enable-sanitizers CFLAGS='-O1 -g1'

step "Unit tests" unit_tests build
step "Unit tests under ASan and UBSan" unit_tests build-sanitized
step "Fuzzing, a short pass" tests/fuzz/run.sh
step "HTTP tests" node_tests 2 tests/http/*.test.js
SAFEROOM_BUILD=build-sanitized SAFEROOM_SERVERS=lighttpd \
    step "HTTP tests under ASan and UBSan" node_tests 2 tests/http/*.test.js
step "Browser tests" node_tests 1 tests/browser/*.test.js
if [ -n "${SAFEROOM_ALL-}" ]; then
    SAFEROOM_ALL='' SAFEROOM_GRANTS=false step "HTTP and sandbox tests without granted assets" \
        node_tests 1 tests/http/*.test.js tests/browser/sandbox.test.js
    install_packages debhelper lintian debootstrap systemd-container iproute2
    for file in tests/slow/*.test.js; do
        step "$file" node_tests 1 "$file"
    done
fi
report_steps
