# Bash completion for enad, enad-web and enactl. Commands and options come from --help.

# Prints the commands that begin with the words $2, each less those words, with its operands.
_enad_commands() {
    "$1" --help 2>/dev/null | sed -n "s/^  $2\([a-z]\)/\1/p" | sed 's/  .*//'
}

# Prints the options of a command line such as `enactl map load`, as --NAME or --NAME=VALUE.
_enad_options() {
    "$@" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[^ ]*\).*/\2/p'
}

_enad_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# $1 is what the help calls the value: FILE, or robot|operator|admin.
_enad_offer_value() {
    case $1 in
    *FILE* | *LOG*) _filedir ;;
    *DIR*) _filedir -d ;;
    [a-z]*\|*) _enad_offer "${1//|/ }" ;;
    esac
}

_enad() {
    # shellcheck disable=SC2034
    local cur prev words cword split
    _init_completion -s -n : || return
    local program=${words[0]/#\~/$HOME} command=() word value form

    # A word joins the command only if the help lists it, so --help is all that ever runs.
    for word in "${words[@]:1:cword-1}"; do
        if _enad_commands "$program" "${command[*]}${command:+ }" | cut -d' ' -f1 |
            grep -qxF -- "$word"; then
            command+=("$word")
        fi
    done
    local options
    options=$(_enad_options "$program" "${command[@]}")

    while IFS='=' read -r word value; do
        if [[ $word == "$prev" && $value ]]; then
            _enad_offer_value "$value"
            return
        fi
    done <<<"$options"

    if [[ $cur == -* || ${program##*/} == enad* ]]; then
        _enad_offer "$(cut -d= -f1 <<<"$options")"
        return
    fi
    form=$(_enad_commands "$program" | sed -n "s/^${command[*]}${command:+ }//p")
    if [[ ! ${command[*]} || $prev == "${command[-1]}" ]]; then
        _enad_offer "$(grep -o '^[a-z][^ ]*' <<<"$form" | sort -u)"
    fi
    [[ ! ${command[*]} ]] || _enad_offer_value "$(grep -v '^[a-z]' <<<"$form")"
}

complete -F _enad enad enad-web enactl
