#!/bin/bash
# Usage: tests/fuzz/run.sh [SECONDS [TARGET]...]
# With SECONDS, fuzzes each target for that much CPU time. Then it stretches inputs: the whole
# corpus, and new ones until a tenth as long has passed. Without SECONDS, it makes the short pass,
# which tries the same inputs every time.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$here/../.."
cd "${SAFEROOM_BUILD:-build}"

seconds=${1-}
[[ $seconds =~ ^([1-9][0-9]*)?$ ]] || { echo "Usage: $0 [SECONDS [TARGET]...]" >&2 && exit 2; }
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(ls "$here/seeds")

# Usage: fuzz TARGET CORPUS OPTION...
# Prints a row. The log is left beside the corpus, and an input that failed in fuzzed/.
fuzz() {
    local log=$2${FUZZ_GROWTH:+-stretched}.log result=passed TIMEFORMAT='cpu %U %S'

    mkdir -p "$2"
    { time FUZZ_TARGET=$1 fuzzed/fuzzer -dict="$here/words/$1" -max_len=2048 -timeout=120 \
        -artifact_prefix="fuzzed/$1-" -print_final_stats=1 "${@:3}" "$2" "$here/seeds/$1"; } \
        2>"$log" || result=FAILED
    awk -v name="$1${FUZZ_GROWTH:+, stretched}" -v result=$result '
        $3 == "cov:" { edges = $4 }
        /^stat::number_of_executed_units/ { runs = $2 }
        /^cpu / { cpu = $2 + $3 }
        END { printf "%s %-21s %4.0f s of CPU %9d inputs %5d edges\n", result, name, cpu, runs, edges }
    ' "$log"
    [ $result = passed ] || { grep -avE '^(#[0-9]|0x|stat::|INFO)' "$log" | tail -n 50 && false; }
}

# ASan's checks of these functions read the whole of a text at each call.
fuzz_stretched() {
    ASAN_OPTIONS=intercept_strstr=0:intercept_memmem=0 FUZZ_GROWTH=1 \
        FUZZ_SECONDS=$((seconds / 10 + 1)) fuzz "$1" "fuzzed/corpus/$1"
}

make --no-print-directory -s -j"$(nproc)" fuzzed/fuzzer >/dev/null
status=0
for target in "${targets[@]}"; do
    if [ -n "$seconds" ]; then
        FUZZ_SECONDS=$seconds fuzz "$target" "fuzzed/corpus/$target" && fuzz_stretched "$target"
    else
        rm -rf "fuzzed/short/$target"
        fuzz "$target" "fuzzed/short/$target" -seed=1 -runs=20000 -reload=0 -use_cmp=0
    fi || status=1
done
exit $status
