#include "matcher.hpp"

#include "support/claude/tools.hpp"
#include "support/fs/glob.hpp"
#include "support/fs/paths.hpp"
#include "support/text/text.hpp"
#include "support/text/wildcard.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <memory>

namespace belay::command_hooks {
namespace {

namespace fs = std::filesystem;
using std::string_view;

constexpr std::array<string_view, 18> leading_words{
    "timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin", "noglob", "xargs",
    "if",      "then", "elif", "else",  "while",  "until",   "do",      "{",      "!"};

bool is_list(string_view text) {
    return std::ranges::all_of(text, [](unsigned char letter) {
        return std::isalnum(letter) ||
               string_view("_- ,|").find(static_cast<char>(letter)) != string_view::npos;
    });
}

std::string without_leading_words(string_view command) {
    bool after_wrapper = false;
    for (command = support::trim(command); !command.empty();) {
        const string_view word = command.substr(0, command.find(' '));
        const bool is_argument = after_wrapper && word.find_first_of("-0123456789") == 0;
        const bool is_wrapper = std::ranges::count(leading_words, word) > 0;
        if (!is_wrapper && !is_argument && word.find('=') == string_view::npos)
            break;
        after_wrapper = is_wrapper || is_argument;
        command = support::trim(command.substr(word.size()));
    }
    return std::string(command);
}

/// Substitutions, variables, here-documents and a quoted assignment hide what runs.
bool is_opaque(string_view line) {
    return line.find_first_of("$`") != string_view::npos ||
           std::ranges::any_of(std::array{"<<", "=\"", "='"}, [line](const char* mark) {
               return line.find(mark) != string_view::npos;
           });
}

bool command_matches(std::string pattern, string_view line) {
    if (pattern.ends_with(":*"))
        pattern[pattern.size() - 2] = ' ';
    const string_view bare = string_view(pattern).substr(0, pattern.size() - 2);
    if (is_opaque(line)) {
        const string_view program = string_view(pattern).substr(0, pattern.find_first_of(" *"));
        const bool is_only_a_name = pattern.find_first_not_of(" *", program.size()) == pattern.npos;
        return !is_only_a_name || line.find(program) != string_view::npos;
    }
    return std::ranges::any_of(simple_commands(line), [&](const std::string& command) {
        return support::fits(command, pattern) ||
               (pattern.ends_with(" *") && support::fits(command, bare));
    });
}

bool path_matches(string_view pattern, const fs::path& path, const fs::path& project) {
    fs::path base = project;
    const bool is_anchored = pattern.find('/') != string_view::npos;
    if (pattern.starts_with("//"))
        base = "/";
    else if (pattern.starts_with("~/"))
        base = support::home_folder();
    if (pattern.starts_with("//") || pattern.starts_with("~/") || pattern.starts_with("./"))
        pattern.remove_prefix(1);
    const support::path_rules rule(pattern);
    const auto covers = [&](const fs::path& form) {
        return (!is_anchored || support::is_within(form, base)) &&
               rule.covers(support::path_for_rules(form.native(), base.native()), false);
    };
    const auto resolved = support::resolve_path(path);
    return covers(path.lexically_normal()) || !resolved || covers(*resolved);
}

/// `before` is the line up to here, and `command` is the text collected for its last command.
bool is_between_words(string_view command, string_view before) {
    return command.empty() ? !before.ends_with(')')
                           : command.ends_with(' ') && !command.ends_with("\\ ");
}

bool takes_paths(string_view tool) {
    const claude::tool* known = claude::find_tool(tool);
    return known && std::ranges::any_of(known->fields, &claude::field::is_path);
}

} // namespace

result<matcher> matcher::compile(string_view text) {
    matcher made;
    if (text == "*")
        return made;
    if (is_list(text)) {
        while (!text.empty()) {
            const string_view item = text.substr(0, text.find_first_of("|,"));
            if (const string_view name = support::trim(item); !name.empty())
                made.names_.emplace_back(name);
            text.remove_prefix(std::min(item.size() + 1, text.size()));
        }
        return made;
    }

    int error = 0;
    PCRE2_SIZE offset = 0;
    const std::shared_ptr<pcre2_code> code(
        pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(),
                      PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS, &error, &offset, nullptr),
        pcre2_code_free);
    if (!code)
        return fail("\"{}\" is not a valid regular expression, near character {}", text, offset);
    made.expression_ = [code](string_view name) {
        const std::shared_ptr<pcre2_match_data> data(pcre2_match_data_create(1, nullptr),
                                                     pcre2_match_data_free);
        return pcre2_match(code.get(), reinterpret_cast<PCRE2_SPTR>(name.data()), name.size(), 0, 0,
                           data.get(), nullptr) != PCRE2_ERROR_NOMATCH;
    };
    return made;
}

bool matcher::matches(string_view name) const {
    if (expression_)
        return expression_(name);
    return names_.empty() || std::ranges::count(names_, name) > 0;
}

result<condition> condition::parse(string_view rule) {
    rule = support::trim(rule);
    const std::size_t open = rule.find('(');
    if (rule.empty() || open == 0 || (open != string_view::npos && !rule.ends_with(')')))
        return fail("\"{}\" is not a permission rule, such as Bash(git push *)", rule);
    condition made;
    made.tool_ = rule.substr(0, open);
    if (open != string_view::npos && rule.substr(open) != "(*)")
        made.specifier_ = rule.substr(open + 1, rule.size() - open - 2);
    return made;
}

bool condition::is_understood() const {
    return specifier_.empty() || tool_ == "Bash" || takes_paths(tool_);
}

bool condition::holds(string_view tool, const json::object& input, const fs::path& project) const {
    const bool is_that_tool = support::fits(tool, tool_) ||
                              (tool_.starts_with("mcp__") && tool.starts_with(tool_ + "__")) ||
                              (tool_ == "Edit" && tool == "Write" && !specifier_.empty());
    if (!is_that_tool || specifier_.empty() || !is_understood())
        return is_that_tool;
    if (tool == "Bash")
        return command_matches(specifier_, text_field(input, "command"));
    const string_view path = text_field(input, input.contains("path") ? "path" : "file_path");
    return path.empty() || path_matches(specifier_, path, project);
}

std::vector<std::string> simple_commands(string_view line) {
    std::vector<std::string> commands(1);
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char next = line[at];
        std::string& command = commands.back();
        const bool is_redirection = next == '&' && (command.ends_with('>') || //
                                                    line.substr(at + 1).starts_with('>'));
        if (next == '\\' && quote != '\'') {
            if (const string_view escape = line.substr(at++, 2); escape != "\\\n")
                command += escape;
        } else if (quote != 0 || next == '"' || next == '\'') {
            command += next;
            quote = quote == 0 ? next : quote == next ? '\0' : quote;
        } else if (next == '#' && is_between_words(command, line.substr(0, at))) {
            at = std::min(line.find('\n', at), line.size()) - 1; // Ignore quotes in a comment.
        } else if (string_view(";|&()\n").find(next) != string_view::npos && !is_redirection) {
            commands.emplace_back();
        } else if (next != ' ' && next != '\t') {
            command += next;
        } else if (!command.ends_with(' ')) {
            command += ' ';
        }
    }
    std::ranges::transform(commands, commands.begin(), without_leading_words);
    std::erase(commands, "");
    return commands;
}

} // namespace belay::command_hooks
