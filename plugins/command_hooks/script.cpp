#include "script.hpp"

#include "support/fs/paths.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>

namespace belay::command_hooks {
namespace {

constexpr auto script_endings = std::to_array<std::string_view>(
    {".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".jq"});

/// Split at blanks, and without quotes.
std::vector<std::string> words_of(std::string_view command) {
    std::vector<std::string> split(1);
    char quote = 0;
    for (const char next : command) {
        if (quote == 0 ? next == '"' || next == '\'' : next == quote)
            quote = quote == 0 ? next : '\0';
        else if (quote == 0 && std::string_view(" \t\n;").find(next) != std::string_view::npos)
            split.emplace_back();
        else
            split.back() += next;
    }
    std::erase(split, "");
    return split;
}

} // namespace

bool script::repeats(const script& other) const {
    return command == other.command && arguments == other.arguments && shell == other.shell &&
           plugin_root == other.plugin_root && in_background == other.in_background;
}

std::vector<std::filesystem::path> script::named_files(const std::filesystem::path& project) const {
    const std::map<std::string, std::string> folders{{"CLAUDE_PROJECT_DIR", project},
                                                     {"CLAUDE_PLUGIN_ROOT", plugin_root},
                                                     {"HOME", support::home_folder()}};
    std::vector<std::string> named = arguments.value_or(words_of(command));
    if (arguments)
        named.insert(named.begin(), command);
    std::vector<std::filesystem::path> files;
    for (std::string& word : named) {
        if (word.starts_with('$') && !word.starts_with("${") && word.find('/') != word.npos)
            word.insert(word.find('/'), "}").insert(1, "{");
        auto file = support::absolute_path(with_placeholders(word, folders), project);
        if (&word == named.data() ||
            std::ranges::count(script_endings, file.extension().native()) > 0)
            files.push_back(std::move(file));
    }
    return files;
}

std::string with_placeholders(std::string word, const std::map<std::string, std::string>& values) {
    for (const auto& [name, value] : values)
        boost::replace_all(word, "${" + name + "}", value);
    return word;
}

} // namespace belay::command_hooks
