# shellcheck shell=bash
# For tests of live and interactive commands. It leaves no tmux server and no job behind.
set -e

tmux() { command tmux -u -f /dev/null -S "$PWD/tmux.socket" "$@"; }

finish() {
  if [[ -S tmux.socket ]]; then
    tmux kill-server 2>/dev/null || true
    rm tmux.socket
  fi
  for job in $(jobs -p); do
    kill "$job" 2>/dev/null || true
  done
}
trap finish EXIT

# Runs a command until it succeeds, for 30 seconds at most.
await() {
  local deadline=$((SECONDS + 30))
  until "$@"; do
    if ((SECONDS > deadline)); then
      echo "gave up on: $*" >&2
      screen >&2
      return 1
    fi
    sleep 0.03
  done
}

# Runs a command in a new terminal, which then shows its status.
start() { tmux new-session -d -x 100 -y 30 "$1; echo \"status \$?\"; exec cat"; }
screen() { tmux capture-pane -p | sed -E 's/ +$//; /^$/d'; }
shows() { screen | grep -E -- "$1" >/dev/null; }
lacks() { ! shows "$1"; }
see() { await shows "$1"; }
press() { tmux send-keys "$@"; }

# Starts programs/busy.c, and sets `busy` to its id.
start_busy() {
  gcc -O0 -g -pthread "$SOURCE/tests/cli/views/programs/busy.c" -o busy
  coproc BUSY { exec ./busy "$@"; }
  read -r _ <&"${BUSY[0]}"
  export busy=$!
}
