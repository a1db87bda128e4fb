#include "command_words.hpp"

#include <algorithm>

namespace belay::shell {

std::vector<std::string_view> words_of(std::string_view command) {
    constexpr std::string_view delimiters = " \t\n;|&()<>`'\"=";
    std::vector<std::string_view> words;
    for (std::size_t at = command.find_first_not_of(delimiters); at != command.npos;) {
        const std::size_t end = command.find_first_of(delimiters, at);
        words.push_back(command.substr(at, end - at));
        at = command.find_first_not_of(delimiters, end);
    }
    return words;
}

bool runs_any(std::string_view command, word_list programs) {
    constexpr std::string_view separators = ";|&(`\n";
    const word_list wrappers{"sudo", "time", "timeout", "env", "xargs", "do", "then", "if", "git"};
    bool at_start = true;
    while (!command.empty()) {
        const std::size_t end = std::min(command.find_first_of(" \t);|&(`\n"), command.size());
        std::string_view word = command.substr(0, end);
        const bool is_filler = word.empty() || word.find('=') != word.npos ||
                               std::string_view("-0123456789").find(word.front()) != word.npos;
        word.remove_prefix(word.rfind('/') + 1);
        if (at_start && std::ranges::find(programs, word) != programs.end())
            return true;
        at_start = at_start && (is_filler || std::ranges::find(wrappers, word) != wrappers.end());
        if (end < command.size() && separators.find(command[end]) != separators.npos)
            at_start = true;
        command.remove_prefix(std::min(end + 1, command.size()));
    }
    return false;
}

bool leaves_background_job(std::string_view command) {
    const std::string_view code = command.substr(0, command.find("<<")); // Not a here-document.
    char quote = 0;
    for (std::size_t at = 0; at < code.size(); ++at) {
        const char letter = code[at];
        if (letter == '\\' && quote != '\'') {
            ++at;
        } else if (quote != 0) {
            quote = letter == quote ? '\0' : quote;
        } else if (letter == '\'' || letter == '"') {
            quote = letter;
        } else if (letter == '&' && at > 0 &&
                   code.substr(at - 1, 1).find_first_of("&|<>") == code.npos &&
                   code.substr(at + 1, 1).find_first_of("&>") == code.npos) {
            return !runs_any(command, {"wait", "kill", "pkill"});
        }
    }
    return false;
}

} // namespace belay::shell
