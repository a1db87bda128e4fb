// `completion`: scripts for bash, zsh and fish, made from the command table.
#include "cli/commands.hpp"
#include "cli/terminal/console.hpp"
#include "manifest/libraries.hpp"
#include "runtime/installation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <span>

namespace belay::cli {
namespace {

using words = std::vector<std::string>;

enum class paths { none, files, folders };

/// The completions for an option's value, or for an argument.
struct candidates {
    words fixed;
    cli::paths paths = paths::none;
};

struct switch_word {
    std::string name; ///< "-m" or "--manifest".
    std::string help;
    std::optional<candidates> value;
};

/// What can follow one command.
struct level {
    std::string path; ///< "belay journal show".
    std::vector<switch_word> switches;
    std::vector<const command*> subcommands;
    candidates arguments;
};

candidates candidates_for(const option& described) {
    const std::string& kind = described.value_name.empty() ? described.names : described.value_name;
    if (kind == "M")
        return {manifest::bundled_names(runtime::own_bundle().deployments, "", ".json"),
                paths::files};
    if (kind == "DIR")
        return {{}, paths::folders};
    return {described.choices, kind == "FILE" || kind == "SESSION" ? paths::files : paths::none};
}

void add_levels(std::vector<level>& levels, const std::string& path, const command& described) {
    level own{path, {{"--help", "Show the help"}}};
    for (const option& each : described.options) {
        if (!each.names.starts_with('-')) {
            own.arguments = candidates_for(each);
            continue;
        }
        const bool is_flag = std::holds_alternative<bool*>(each.target);
        for (const auto name : std::views::split(each.names, ','))
            own.switches.push_back({std::string(name.begin(), name.end()), each.help,
                                    is_flag ? std::nullopt : std::optional(candidates_for(each))});
    }
    for (const command& below : described.subcommands)
        if (!below.job.empty())
            own.subcommands.push_back(&below);
    levels.push_back(own);
    for (const command* below : own.subcommands)
        add_levels(levels, path + " " + below->name, *below);
}

std::string escaped(std::string_view text, std::string_view special) {
    std::string safe;
    for (const char character : text) {
        if (special.find(character) != special.npos)
            safe += '\\';
        safe += character;
    }
    return safe;
}

/// One word for a shell. The default suits bash and zsh.
std::string in_quotes(std::string_view text, std::string_view special = "\"\\$`") {
    return '"' + escaped(text, special) + '"';
}

/// The quoted paths of all levels but the first, which is the program itself.
std::string known_paths(const std::vector<level>& levels, std::string_view separator) {
    words known;
    for (const level& each : std::span(levels).subspan(1))
        known.push_back(in_quotes(each.path));
    return fmt::to_string(fmt::join(known, separator));
}

std::string bash_assignments(const candidates& offered) {
    constexpr std::array flags{"", "-f", "-d"};
    return fmt::format("words={} paths={}",
                       in_quotes(fmt::to_string(fmt::join(offered.fixed, " "))),
                       in_quotes(flags.at(static_cast<std::size_t>(offered.paths))));
}

std::string bash_script(const std::vector<level>& levels) {
    std::string cases;
    for (const level& each : levels) {
        words names;
        for (const switch_word& word : each.switches) {
            names.push_back(word.name);
            if (word.value)
                cases += fmt::format("    \"{}:{}\") {} ;;\n", each.path, word.name,
                                     bash_assignments(*word.value));
        }
        candidates next = each.arguments;
        for (const command* below : each.subcommands)
            next.fixed.push_back(below->name);
        cases += fmt::format("    \"{}:\"*) {} options=\"{}\" ;;\n", each.path,
                             bash_assignments(next), fmt::join(names, " "));
    }
    return fmt::format(R"sh(# shellcheck shell=bash
_belay() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}}
    local at=belay each words='' paths='' options=''
    # Bash splits --lang=c into three words.
    [[ $word == = ]] && word=
    [[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
    for each in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        case "$at $each" in {}) at+=" $each" ;; esac
    done
    case "$at:$previous" in
{}    esac
    [[ $word == -* ]] && words=$options paths=
    [[ $paths ]] && compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W "$words" ${{paths:+"$paths"}} -- "$word")
}}
complete -F _belay belay)sh",
                       known_paths(levels, " | "), cases);
}

std::string zsh_action(const candidates& offered) {
    const std::string fixed = fmt::format("({})", fmt::join(offered.fixed, " "));
    if (offered.paths == paths::none)
        return offered.fixed.empty() ? " " : fixed;
    const std::string files = offered.paths == paths::files ? "_files" : "_files -/";
    return offered.fixed.empty()
               ? files
               : fmt::format(R"( _alternative 'names\:name\:{}' 'files\:file\:{}')", fixed, files);
}

std::string zsh_function(std::string path) {
    std::ranges::replace(path, ' ', '_');
    return "_" + path;
}

std::string zsh_script(const std::vector<level>& levels) {
    std::string script = "#compdef belay\n";
    for (const level& each : levels) {
        words specs;
        for (const switch_word& word : each.switches)
            specs.push_back(in_quotes(fmt::format(
                "*{}{}[{}]{}", word.name, word.value && word.name.starts_with("--") ? "=" : "",
                escaped(word.help, "[]:\\"),
                word.value ? ":value:" + zsh_action(*word.value) : "")));
        words commands;
        for (const command* below : each.subcommands)
            commands.push_back(in_quotes(below->name + ":" + below->job));

        const std::string function = zsh_function(each.path);
        script += fmt::format("\n{}() {{\n    local context state state_descr line\n"
                              "    local -A opt_args\n    _arguments \\\n        {} \\\n        ",
                              function, fmt::join(specs, " \\\n        "));
        if (commands.empty())
            script += in_quotes("*:argument:" + zsh_action(each.arguments));
        else
            script += fmt::format(R"sh('1:command:->command' '*::argument:->rest' && return
    local commands=(
        {0})
    case $state in
    command) _describe command commands ;;
    rest) (($+functions[{1}_$words[1]])) && {1}_$words[1] ;;
    esac)sh",
                                  fmt::join(commands, "\n        "), function);
        script += "\n}\n";
    }
    return script +
           "\nif [[ $funcstack[1] == _belay ]]; then _belay; else compdef _belay belay; fi";
}

std::string fish_flags(const candidates& offered) {
    if (offered.paths == paths::folders)
        return " -f -a '(__fish_complete_directories)'";
    return fmt::format(" {} -a '{}'", offered.paths == paths::files ? "-F" : "-f",
                       fmt::join(offered.fixed, " "));
}

std::string fish_script(const std::vector<level>& levels) {
    constexpr std::string_view special = "\"\\$";
    std::string script = fmt::format(R"(function __belay_at
    set -l at belay
    for word in (commandline -opc)[2..-1]
        contains -- "$at $word" {}; and set at "$at $word"
    end
    test "$at" = "$argv"
end
)",
                                     known_paths(levels, " "));
    for (const level& each : levels) {
        const std::string start = fmt::format("\ncomplete -c belay -n '__belay_at {}'", each.path);
        script += start + fish_flags(each.arguments);
        for (const command* below : each.subcommands)
            script +=
                fmt::format("{} -a {} -d {}", start, below->name, in_quotes(below->job, special));
        for (const switch_word& word : each.switches)
            script += fmt::format(
                "{} {} {} -d {}{}", start, word.name.starts_with("--") ? "-l" : "-s",
                word.name.substr(word.name.find_first_not_of('-')), in_quotes(word.help, special),
                word.value ? " -r" + fish_flags(*word.value) : "");
    }
    return script;
}

task<int> print_script(const std::string& shell) {
    const command program{.subcommands = all_commands()};
    std::vector<level> levels;
    add_levels(levels, "belay", program);
    levels.front().switches.push_back({"--version", "Show the version"});
    const auto write = shell == "bash" ? bash_script : shell == "zsh" ? zsh_script : fish_script;
    console().put_text(write(levels));
    co_return exit_code::success;
}

} // namespace

command completion_command() {
    const auto shell = std::make_shared<std::string>();
    return {"completion",
            "Print a completion script for a shell",
            {{.names = "SHELL",
              .help = "bash, zsh or fish",
              .target = shell.get(),
              .required = true,
              .choices = {"bash", "zsh", "fish"}}},
            [shell] { return print_script(*shell); }};
}

} // namespace belay::cli
