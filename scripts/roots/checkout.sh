# shellcheck shell=bash
# What the steps inside a root share.

# Clones the project afresh, installs what it needs to build, and enters it.
check_out() {
  apt-get -qq update
  apt-get -qq install -y git ccache >/dev/null
  rm -rf /srv/work
  git clone -q file:///srv/phost.git /srv/work/phost
  cd /srv/work/phost || exit
  scripts/install-packages build run
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  export CCACHE_BASEDIR=/srv/work CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=locale,pch_defines,time_macros
}

# expect TEXT COMMAND...: the command's output has the text, whatever its status.
expect() {
  local output
  output=$("${@:2}" 2>&1) || true
  if [[ $output != *"$1"* ]]; then
    printf '%s\nexpected "%s" from: %s\n' "$output" "$1" "${*:2}" >&2
    exit 1
  fi
}

# A decoded trace with stacks, as root and as a user, and a profile.
try_main_job() {
  cd "$(mktemp -d)" || exit
  local user
  for user in 0 65534; do
    local trace=(setpriv --reuid "$user" "$1" --plugin unwind-dwarf trace -e openat cat /etc/passwd)
    expect '"/etc/passwd"' "${trace[@]}"
    expect __libc_start_main "${trace[@]}"
  done
  "$1" record -o perf.data -g -e task-clock sh -c 'head -c 100M /dev/zero | md5sum'
  expect md5sum "$1" report -i perf.data --stdio
  expect '<html' "$1" data convert -i perf.data --to flamegraph
}
