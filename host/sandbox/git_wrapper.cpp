#include "sandbox/git_wrapper.hpp"

namespace belay::sandbox {

std::string_view git_wrapper_script() {
    return R"script(#!/usr/bin/env bash
folders=:$PATH:
folders=${folders//":${0%/*}:"/:}
folders=${folders#:}
PATH=${folders%:}
options=()

query() { git "${options[@]}" "$@" 2>/dev/null; }
commit_of() { query rev-parse --quiet --verify "$1^{commit}"; }

# Whether each file that differs between HEAD and this commit is in a writable folder.
can_check_out() {
    local file
    commit_of HEAD >/dev/null || return
    while IFS= read -rd '' file; do
        file=$root/$file
        until [[ -d ${file%/*}/ ]]; do file=${file%/*}; done
        [[ -w ${file%/*}/ ]] || return
    done < <(query -C "$root" diff-tree -r -z --name-only HEAD "$1")
}

is_safe_switch() {
    local commit
    [[ " $* " == *' -- '?* ]] && return # It restores the named files, and HEAD stays.
    while (($#)); do
        case $1 in
        -[bBcC] | -q[bBcC] | --create) shift ;;
        -[qdtf] | --quiet | --detach | --track | --no-track | --force | --ours | --theirs) ;;
        -) commit=$(commit_of '@{-1}') && can_check_out "$commit" || return ;;
        -*) return 1 ;;
        *) if commit=$(commit_of "$1"); then
               can_check_out "$commit" || return
           else
               [[ $verb == checkout ]] && query ls-files --error-unmatch -- "$1" >/dev/null || return
           fi ;;
        esac
        shift
    done
    return 0
}

is_safe() {
    local alias words
    while [[ $1 == -* ]]; do
        case $1 in
        -[Cc] | --git-dir | --work-tree | --namespace | --config-env) options+=("$1" "$2"); shift ;;
        --git-dir=* | --work-tree=* | --config-env=*) options+=("$1") ;;
        esac
        shift
    done
    verb=$1
    shift
    root=$(query rev-parse --show-toplevel) && [[ -d $root && ! -w $root ]] || return 0
    case $verb in
    switch | checkout) is_safe_switch "$@" ;;
    merge | rebase | pull | cherry-pick | revert | am | filter-branch) [[ $1 == @(-h|--quit) ]] ;;
    stash) [[ $1 == @(list|show|drop|clear|create|store) ]] ;;
    bisect | sparse-checkout) [[ $1 == @(log|list) ]] ;;
    reset) [[ " $* " != *' --'@(ha|me|k)* ]] ;;
    read-tree) [[ " $* " != *' -'*([a-z])u* ]] ;;
    *) alias=$(query config --get "alias.$verb") || return 0
       read -ra words <<<"$alias"
       # What a shell alias runs does not come through this script.
       [[ $alias != '!'* ]] && ((${#FUNCNAME[@]} < 10)) && is_safe "${words[@]}" "$@" ;;
    esac
}

is_safe "$@" && exec git "$@"
echo "belay: git $verb was not run: it could update files outside the workspace, which are" \
    "read-only, and would leave the checkout half updated. Ask the user to run it, or to open" \
    "the whole repository ($root) as the workspace." >&2
exit 1
)script";
}

} // namespace belay::sandbox
