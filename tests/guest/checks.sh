# shellcheck shell=bash
# What test files share. They also see $arch, $cpu, $project and $sysroot, as in machines.sh.
: "${arch:?}" "${cpu:?}" "${project:?}" "${sysroot:?}"

skip() {
  echo "SKIPPED: $*"
  exit 77
}

# compile NAME [OPTION...]: builds programs/NAME.c for the guest. For `before`.
compile() {
  clang --target="$cpu-linux-gnu" --sysroot="$sysroot" -O2 -gdwarf-4 -pthread -o "$1" \
    "$project/tests/guest/programs/$1.c" "${@:2}"
}

# same EXPECTED ACTUAL: the two files are equal and not empty.
same() {
  [[ -s $1 ]]
  diff -u "$1" "$2"
}

# prints TEXT: standard input is this text.
prints() { diff -u <(echo "$1") -; }

# json_trace SOURCE FILE OPTION...: `phost trace` through one source, with no other to fall back on.
json_trace() { phost --plugin "source-$1" trace --format json -o "$2" "${@:3}"; }

# copy_to_symfs FOLDER FILE...: puts files under FOLDER at their full paths.
copy_to_symfs() {
  mkdir -p "$1"
  realpath "${@:2}" | xargs -d '\n' cp --parents -t "$1"
}
