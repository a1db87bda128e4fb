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

# Whether all of the files can be replaced. Their paths, from the root, are the input.
can_write() {
    local file
    while IFS= read -rd '' file; do
        file=$root/$file
        [[ -f $file && ! -L $file && ! -w $file ]] && return 1
        until [[ -d ${file%/*}/ ]]; do file=${file%/*}; done
        [[ -w ${file%/*}/ ]] || return
    done
}

can_check_out() {
    commit_of HEAD >/dev/null &&
        query -C "$root" diff-tree -r -z --name-only HEAD "$1" | can_write
}

# Where the root is writable, only a few protected files are not. They must be the same in HEAD and
# in each commit that the command names.
spares_protected_files() {
    local word commit commits=()
    case $verb in
    pull) query -C "$root" ls-files -z | can_write; return ;; # Its commits are not here yet.
    reset) [[ " $* " == *' --'@(ha|me|k)* ]] || return 0 ;;
    stash) [[ $1 == @(pop|apply|branch) ]] && set -- "$@" stash || return 0 ;;
    checkout) [[ " $* " == *' -- '?* ]] && return ;;
    esac
    for word; do
        [[ $word == - ]] && word='@{-1}'
        [[ $word == -* ]] && continue
        for commit in $(query rev-parse --revs-only "$word") \
            $(query for-each-ref --format='%(objectname)' "refs/remotes/*/$word"); do
            commits+=("${commit#^}")
            [[ $verb == @(cherry-pick|revert) && $commit != ^* ]] && commits+=("$commit^")
        done
    done
    [[ $verb == @(merge|rebase) && -z ${commits[*]} && $1 != --@(continue|skip|abort|quit) ]] &&
        commits=('@{upstream}')
    for commit in "${commits[@]}"; do
        ! commit_of HEAD >/dev/null || can_check_out "$commit" || return
    done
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
    root=$(query rev-parse --show-toplevel) && [[ -d $root ]] || return 0
    if [[ -w $root && $verb == @(switch|checkout|merge|rebase|pull|cherry-pick|revert|reset|stash) ]]; then
        spares_protected_files "$@"
        return
    fi
    case $verb in
    switch | checkout) is_safe_switch "$@" ;;
    merge | rebase | pull | cherry-pick | revert | am | filter-branch)
        [[ -w $root || $1 == @(-h|--quit) ]] ;;
    stash) [[ $1 == @(list|show|drop|clear|create|store) ]] ;;
    bisect | sparse-checkout) [[ -w $root || $1 == @(log|list) ]] ;;
    reset) [[ " $* " != *' --'@(ha|me|k)* ]] ;;
    read-tree) [[ -w $root || " $* " != *' -'*([a-z])u* ]] ;;
    *) alias=$(query config --get "alias.$verb") || return 0
       read -ra words <<<"$alias"
       # What a shell alias runs does not come through this script.
       [[ $alias == '!'* ]] && { [[ -w $root ]]; return; }
       ((${#FUNCNAME[@]} < 10)) && is_safe "${words[@]}" "$@" ;;
    esac
}

is_safe "$@" && exec git "$@"
if [[ -w $root ]]; then
    files="protected files, such as git's hooks or a manifest"
    advice="Ask the user to run it."
    [[ $verb == pull ]] && advice="Run git fetch, and then git merge or git rebase."
else
    files="files outside the workspace"
    advice="Ask the user to run it, or to open the whole repository ($root) as the workspace."
fi
echo "belay: git $verb was not run: it could change $files, which are read-only, and leave the" \
    "checkout half updated. $advice" >&2
exit 1
)script";
}

} // namespace belay::sandbox
