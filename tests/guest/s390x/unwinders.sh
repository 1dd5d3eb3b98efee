# shellcheck shell=bash
# DWARF is the only unwinder here.

test_other_unwinders_are_refused_in_favour_of_dwarf() {
  local words status
  for words in 'trace --call-graph fp' 'record --call-graph lbr' '--plugin unwind-fp trace'; do
    status=0
    # shellcheck disable=SC2086
    phost $words -o /tmp/refused true 2>message || status=$?
    ((status != 0))
    grep 'remedy: use --call-graph dwarf$' message
  done
}
