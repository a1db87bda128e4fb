#include "sandbox/git_wrapper.hpp"

#include "support/fs/regular_file.hpp"

#include <unistd.h>

#include <array>
#include <ranges>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

/// Follows a line that sets `real` to the executable.
constexpr std::string_view wrapper_body = R"script(
[[ ${0##*/} == git-* ]] && set -- "${0##*/git-}" "$@"
options=()

query() { "$real" "${options[@]}" "$@" 2>/dev/null; }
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

# Whether the files that differ between two commits can be replaced. No first one is the empty tree.
can_apply() {
    query -C "$root" diff-tree -r -z --name-only \
        "${1:-$(query hash-object -t tree /dev/null)}" "$2" | can_write
}

can_check_out() { commit_of HEAD >/dev/null && can_apply HEAD "$1"; }

can_stash() {
    local paths=()
    [[ $1 == save ]] && set --
    [[ $1 == push ]] && shift
    while (($#)); do
        case $1 in
        --) paths+=("${@:2}"); break ;;
        -m | -[a-z]m | -[a-z][a-z]m | --message | --pathspec-from-file) shift ;;
        [!-]*) paths+=("$1") ;;
        esac
        shift
    done
    query -c diff.relative=false diff -z --name-only --no-renames HEAD -- "${paths[@]}" | can_write
}

# Takes the command's words as one text, and then its revisions.
can_pick() {
    local commit parent=1
    [[ $1 =~ \ (-m|--mainline)[\ =]?([0-9]+) ]] && parent=${BASH_REMATCH[2]}
    for commit in $(query rev-list --no-walk "${@:2}"); do
        can_apply "$(commit_of "$commit^$parent")" "$commit" || return
    done
}

# Where the root is writable, only a few protected files are not. The command must not change them.
spares_protected_files() {
    local word commit commits=()
    commit_of HEAD >/dev/null || return 0
    case $verb in
    pull) return 0 ;; # It runs git merge or git rebase.
    reset) [[ " $* " == *' --'@(ha|me|k)* ]] || return 0 ;;
    stash) case $1 in
           pop | apply | branch) set -- "$@" stash ;;
           '' | push | save | -*) can_stash "$@"; return ;;
           *) return 0 ;;
           esac ;;
    checkout) [[ " $* " == *' -- '?* ]] && return ;;
    esac
    for word; do
        [[ $word == - ]] && word='@{-1}'
        [[ $word == -* ]] && continue
        commits+=($(query rev-parse --revs-only "$word")
            $(query for-each-ref --format='%(objectname)' "refs/remotes/*/$word"))
    done
    if [[ $verb == @(cherry-pick|revert) ]]; then
        can_pick " $*" "${commits[@]}"
        return
    fi
    [[ $verb == @(merge|rebase) && -z ${commits[*]} && $1 != --@(continue|skip|abort|quit) ]] &&
        commits=('@{upstream}')
    for commit in "${commits[@]#^}"; do
        can_check_out "$commit" && continue
        [[ $verb == merge ]] && can_apply "$(query merge-base HEAD "$commit")" "$commit" || return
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

# Whether git could take a misspelt verb for another one.
may_autocorrect() {
    [[ $(query config help.autocorrect) != @(|0|never|prompt) ]] &&
        [[ $(query --list-cmds=main,others) != ?(*$'\n')"$verb"?($'\n'*) ]]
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
    [[ $verb == @(|add|commit|config|diff|log|ls-files|rev-parse|show|status) ]] && return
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
    *) alias=$(query config --get "alias.$verb") || { ! may_autocorrect; return; }
       [[ $alias == '!'* ]] && return # The git that a shell alias runs is this script again.
       read -ra words <<<"${alias//[\"\']/}"
       ((${#FUNCNAME[@]} < 10)) && is_safe "${words[@]}" "$@" ;;
    esac
}

is_safe "$@" && exec "$real" "$@"
if [[ -w $root ]]; then
    files="protected files, such as git's hooks or a manifest"
    advice="Ask the user to run it."
else
    files="files outside the workspace"
    advice="Ask the user to run it, or to open the whole repository ($root) as the workspace."
fi
echo "belay: git $verb was not run: it could change $files, which are read-only, and leave the" \
    "checkout half updated. $advice" >&2
exit 1
)script";

/// Some installations have a hard link to git for each verb. These can move HEAD and update files.
constexpr std::array linked_verbs{"am",     "cherry-pick", "checkout", "merge",
                                  "pull",   "read-tree",   "rebase",   "reset",
                                  "revert", "stash",       "switch"};

/// A script is left alone, since it may depend on its own path. It ends in an executable.
bool is_elf_file(const fs::path& file) {
    std::array<char, 4> start{};
    const auto opened = support::open_regular_file(file);
    return opened && ::read(opened->get(), start.data(), start.size()) > 0 &&
           std::string_view(start.data(), start.size()) == "\177ELF";
}

/// Resolved, in the order of the search path, and then of the system's folders.
std::vector<fs::path> find_installed(const char* name, std::string_view search_path,
                                     const mount_layout& mounts) {
    const std::string folders = fmt::format("{}:/usr/local/bin:/usr/bin:/bin", search_path);
    std::vector<fs::path> found;
    for (const auto folder : std::views::split(folders, ':')) {
        const fs::path given = fs::path(folder.begin(), folder.end()) / name;
        std::error_code absent;
        if (const fs::path file = fs::canonical(given, absent);
            given.is_absolute() && !absent && mounts.is_shown(file) && is_elf_file(file))
            found.push_back(file);
    }
    return found;
}

/// The executable, and the copies of it that git runs for its own steps, hooks and aliases.
void add_git_executables(const fs::path& git, std::set<fs::path>& found) {
    if (git.filename() != "git" || !found.insert(git).second) // Such as snap's launcher.
        return;
    for (const char* subfolder : {"lib/git-core", "libexec/git-core"}) {
        const auto add = [&](const std::string& name) {
            std::error_code absent;
            const fs::path file =
                fs::canonical(git.parent_path().parent_path() / subfolder / name, absent);
            if (is_elf_file(file))
                found.insert(file);
        };
        add("git");
        for (const char* verb : linked_verbs)
            add(fmt::format("git-{}", verb));
    }
}

} // namespace

void wrap_git_programs(std::string_view search_path, const fs::path& own_folder,
                       mount_layout& mounts) {
    std::set<fs::path> executables;
    for (const fs::path& git : find_installed("git", search_path, mounts))
        add_git_executables(git, executables);
    const std::vector<fs::path> shells = find_installed("bash", search_path, mounts);
    int count = 0;
    for (const fs::path& git : executables) {
        if (!mounts.is_shown(git))
            continue;
        const fs::path moved = own_folder / std::to_string(++count) / "git";
        mounts.add_alias(moved, git);
        // With -p, bash takes no functions, options or start-up file from the environment.
        mounts.add_program(git, fmt::format("#!{} -p\nreal={}{}",
                                            shells.empty() ? "/bin/bash" : shells[0].c_str(),
                                            moved.native(), wrapper_body));
    }
}

} // namespace belay::sandbox
