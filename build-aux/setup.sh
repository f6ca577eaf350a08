# shellcheck shell=bash
# What quickstart.sh, tests/run.sh and .ci/run share. Source it from the top of the checkout.

# shellcheck disable=SC2034 # used by the scripts that source this one
product_packages=(
    build-essential autoconf automake pkgconf esbuild curl
    libfcgi-dev libsodium-dev libsqlite3-dev libyajl-dev libtalloc-dev libconfuse-dev libpsl-dev
    publicsuffix libunistring-dev libcurl4-openssl-dev libpcre2-dev zlib1g-dev libbrotli-dev
    libcmark-gfm-dev libcmark-gfm-extensions-dev libseccomp-dev apache2-bin libapache2-mod-fcgid
    nettle-dev chromium bubblewrap fonts-dejavu-core
)

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

is_installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Installs those of the named Debian packages that are missing.
install_packages() {
    local package missing=()

    for package; do
        is_installed "$package" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing: ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        "${missing[@]}"
    # Debian starts a system lighttpd on port 80 as it installs it. We only want the program.
    if [[ " ${missing[*]} " == *" lighttpd "* && -d /run/systemd/system ]]; then
        as_root systemctl disable --now lighttpd
    fi
}

# Installs a folder's npm packages, as its lock file has them, unless they are up to date.
install_node_packages() {
    local installed=$1/node_modules/.package-lock.json

    [ -f "$installed" ] && [ ! "$1/package-lock.json" -nt "$installed" ] && return 0
    command -v npm >/dev/null || install_packages nodejs npm
    (cd "$1" && npm ci --no-audit --no-fund --loglevel=error)
}

# Usage: build_in FOLDER [CONFIGURE ARGUMENT]...
# Configures again only if the arguments have changed.
build_in() {
    local folder=$1
    shift
    install_node_packages web
    [ -x configure ] || ./autogen.sh
    mkdir -p "$folder"
    if [ ! -f "$folder/Makefile" ] || [ "$(cat "$folder/arguments" 2>/dev/null)" != "$*" ]; then
        echo "Building in $folder/"
        (cd "$folder" && ../configure --quiet "$@")
        echo "$*" >"$folder/arguments"
    fi
    make --no-print-directory -s -C "$folder" -j"$(nproc)" >/dev/null
}

step_results=()
step_status=0

# Usage: step TITLE COMMAND...
# A failure is kept for report_steps, so that one run shows them all.
step() {
    local started=$SECONDS result=passed

    printf '\n== %s\n' "$1"
    "${@:2}" || { result=FAILED step_status=1; }
    step_results+=("$(printf '%s %4d s  %s' $result $((SECONDS - started)) "$1")")
}

report_steps() {
    printf '%s\n' "" "${step_results[@]}"
    return $step_status
}
