// What the guard's tests share.
#pragma once

#include "shell_guard/policy/guard.hpp"
#include "support/text/text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

namespace belay::shell_guard {

inline guard guard_with(std::string_view config) {
    result<guard> made = guard::create(json::parse(config).as_object());
    if (!made)
        throw std::invalid_argument(made.error().message);
    return std::move(*made);
}

/// In a folder where no name begins with a dash.
inline verdict judge(const guard& rules, std::string_view command) {
    return rules.judge(command, {[](const std::string&) { return false; }});
}

inline verdict judge(std::string_view command) {
    static const guard bundled = guard_with("{}");
    return judge(bundled, command);
}

inline std::string_view risk_of(std::string_view command) {
    return name_of(judge(command).risk.value());
}

struct labelled {
    std::string command;
    std::string risk;
};

inline std::vector<labelled> read_labelled(const std::filesystem::path& file) {
    const std::string text = test::read_text(file);
    std::vector<labelled> commands;
    for (const std::string_view line : support::split_lines(text)) {
        const json::object row = json::parse(line).as_object();
        commands.push_back(
            {field_or<std::string>(row, "command"), field_or<std::string>(row, "risk")});
    }
    return commands;
}

/// The project's own model-labelled commands. They are data, and never run.
inline std::vector<labelled> own_commands() {
    return read_labelled(test::source_path("tests/plugins/shell_guard/commands.jsonl"));
}

} // namespace belay::shell_guard
