# usage: zsh -f complete.zsh FOLDER LINE...
# Prints what a tab makes of each line, in a shell that has the folder's completion.
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell "fpath=(${1:A} \$fpath); autoload compinit; compinit -u -D"
zpty -w shell 'show() { print -r -- ${BUFFER% } >>completed; BUFFER= }; zle -N show; bindkey "^T" show'
zpty -w shell 'print $((6 * 7))ready'
zpty -r -m shell seen '*42ready*'
for line in "${@:2}"; do
  zpty -w -n shell "$line"$'\t\C-T'
done
zpty -w shell 'print $((6 * 7))done'
zpty -r -m shell seen '*42done*'
zpty -d shell
cat completed
