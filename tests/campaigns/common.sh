# shellcheck shell=sh
# Sourced by each campaign. Builds run.c as ./run, in a scratch folder that becomes the current one.
set -eu
project=$(cd "$(dirname "$0")/../.." && pwd)
build=$(cd "$project" && realpath --canonicalize-missing "${BUILD_DIR:-build}")
"$project/scripts/build"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$build/bin/kiln-cc" "$project/tests/campaigns/run.c" -o run
export KILN_CACHE_DIR="$scratch/cache" KILN_DEVICE="${KILN_DEVICE:-cpu}"
passed=0 failed=0

# check WHAT COMMAND...      shows the file "errors" if the command fails
check() {
    what=$1
    shift
    : >errors
    if "$@"; then
        passed=$((passed + 1))
        echo "ok      $what"
    else
        failed=$((failed + 1))
        echo "FAILED  $what"
        head -n 10 errors | cut -c 1-300
    fi
}

# gives SUM COMMAND...
gives() {
    sum=$1
    shift
    [ "$("$@" 2>errors)" = "$sum" ]
}

# refuses TEXT COMMAND...
refuses() {
    text=$1 status=0
    shift
    "$@" >errors 2>&1 || status=$?
    [ "$status" = 1 ] && grep -qF -- "$text" errors
}

finish() {
    echo "$passed passed, $failed failed"
    [ "$failed" = 0 ]
}
