# Completion for ringtrace. The command itself says what may come next, so this lists nothing.
# shellcheck shell=bash

# Sets `words` to those up to the cursor, joined again where bash split them at = or :, and
# `starts` to the place of each in COMP_WORDS.
_ringtrace_split() {
    local line=${COMP_LINE:0:COMP_POINT} piece at
    for ((at = 0; at <= COMP_CWORD; at++)); do
        if ((at == 0)) || [[ $line == [[:space:]]* ]]; then
            words+=("")
            starts+=("$at")
            line=${line#"${line%%[![:space:]]*}"}
        fi
        piece=${line:0:${#COMP_WORDS[at]}}
        line=${line:${#piece}}
        words[${#words[@]} - 1]+=${piece//[\"\']/}
    done
}

# Completes the traced command, which starts at this place in COMP_WORDS.
_ringtrace_program() {
    if declare -F _comp_command_offset >/dev/null; then
        _comp_command_offset "$1"
    elif declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)) && [[ $2 != */* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
    else
        compopt -o default
    fi
}

_ringtrace() {
    local typed=$2 words=() starts=() answer=()
    _ringtrace_split
    mapfile -t answer < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
    COMPREPLY=()
    case ${answer[0]-} in
    files) compopt -o default ;;
    program*)
        local start=${starts[${answer[0]#program } + 1]}
        unset words # bash-completion would take it for its own.
        _ringtrace_program "$start" "$typed"
        ;;
    words)
        # bash replaces only what follows the last = or :.
        local settled=${words[${#words[@]} - 1]%"$typed"}
        COMPREPLY=("${answer[@]:1}")
        COMPREPLY=("${COMPREPLY[@]#"$settled"}")
        [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
        ;;
    esac
}

complete -F _ringtrace ringtrace
