#include "analyze/constructs.hpp"

#include "analyze/surroundings.hpp"

#include <fmt/core.h>

namespace belay::shell_guard {
namespace {

/// `> file`, `: > file` and the like, which do nothing but empty it.
bool prints_nothing(const command& simple) {
    static const word_list silent(": true echo");
    const std::vector<word>& words = simple.words;
    if (words.size() == 2)
        return (words[0].text == "cat" && words[1].text == "/dev/null") ||
               (words[0].text == "echo" && (words[1].text.empty() || words[1].text == "-n"));
    return words.empty() ? !simple.is_compound : words.size() == 1 && silent.covers(words[0].text);
}

} // namespace

finding rate_redirection(const command& owner, const redirection& stream, const argument& target) {
    const bool is_descriptor = stream.kind == flow::duplicates && is_number(target.text);
    // Writing to /dev/stdout reopens the underlying file, so standard output must never refer to a
    // file that was opened for reading.
    if ((stream.kind == flow::reads && !stream.is_input) ||
        (is_descriptor && target.text != "1" && target.text != "2"))
        return inconclusive("another descriptor could lead output to a file or a socket");
    if (stream.kind == flow::text || is_descriptor ||
        (stream.kind == flow::duplicates && target.text == "-"))
        return {};
    if (stream.kind == flow::reads)
        return rate_reading(target);
    finding result = rate_writing(target, stream.kind != flow::appends);
    if (result.level == risk::write && stream.kind == flow::overwrites &&
        !is_digit(stream.source[0]) && prints_nothing(owner))
        return {risk::destructive,
                fmt::format("it empties {}; touch makes a new file", target.source)};
    return result;
}

finding rate_function(const script& whole, const function& defined) {
    for (std::size_t index = defined.body.first; index < defined.body.last; ++index) {
        const command& inner = whole.commands[index];
        if (!inner.feeders.empty() && !inner.words.empty() && inner.words[0].text == defined.name)
            return {risk::destructive, "the function forks itself without end"};
    }
    return inconclusive("a function can stand in for any program; write its commands out");
}

std::optional<word> piped_text(const script& whole, const command& fed) {
    if (fed.feeders.last - fed.feeders.first != 1)
        return std::nullopt;
    const command& feeder = whole.commands[fed.feeders.first];
    const std::vector<redirection>& streams = feeder.redirections;
    if (feeder.words.size() == 1 && feeder.words[0].text == "cat" && streams.size() == 1 &&
        streams[0].kind == flow::text && streams[0].is_input)
        return streams[0].target;
    if (feeder.words.size() != 2 || !streams.empty())
        return std::nullopt;
    word printed = feeder.words[1];
    const bool is_format = feeder.words[0].text == "printf" && !has(printed.text, "%");
    if (is_format && printed.text.ends_with("\\n"))
        printed.text.resize(printed.text.size() - 2);
    const bool is_plain = std::ranges::none_of(printed.text, [](char letter) {
        return letter == '\\' || letter == mark::wildcard || letter == mark::open;
    });
    if (!is_plain || (!is_format && feeder.words[0].text != "echo"))
        return std::nullopt;
    return printed;
}

bool is_declaration(std::string_view program, const word& operand) {
    return (program == "export" || program == "local" || program == "readonly") &&
           operand.source.substr(name_at(operand.source, 0).size()).starts_with('=') &&
           !is_one_of(mark::open, operand.text);
}

} // namespace belay::shell_guard
