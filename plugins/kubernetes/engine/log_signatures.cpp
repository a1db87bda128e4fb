#include "engine/log_signatures.hpp"

#include "support/text/text.hpp"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <cctype>
#include <deque>

namespace belay::kubernetes {
namespace {

constexpr std::size_t tail_lines = 15;
constexpr std::size_t max_tail_bytes = 1500;
constexpr std::size_t max_kept_lines = 200;

constexpr std::string_view built_in_signatures =
#include "log_signatures.txt.inc"
    ;

re2::StringPiece re2_view(std::string_view text) {
    return {text.data(), text.size()};
}

RE2::Options signature_options() {
    RE2::Options options(RE2::Latin1);
    options.set_case_sensitive(false);
    options.set_log_errors(false);
    options.set_max_mem(std::int64_t{32} << 20);
    return options;
}

/// Of the JVM, .NET, Node, Python and Go; or a blank line.
bool is_stack_frame(std::string_view line) {
    static const RE2 frame(
        R"(\s*$|\s+(?:at |\.\.\. \d+ |File "|/\S+\.go:\d+|--- End of)|goroutine \d+ \[|)"
        R"(created by \S+|[\w./*()-]+\((?:\{?0x[^)]*|\.\.\.)?\)$)",
        RE2::Latin1);
    return frame.Match(re2_view(line), 0, line.size(), RE2::ANCHOR_START, nullptr, 0);
}

bool reports_error(std::string_view line) {
    static const RE2 word(R"((?i)\b(?:error|fatal|panic)\b|(?:Error|Exception):)", RE2::Latin1);
    return RE2::PartialMatch(re2_view(line), word);
}

} // namespace

struct log_signatures::compiled {
    struct signature {
        signature(std::string name, int server_port, const std::string& pattern)
            : name(std::move(name)), server_port(server_port),
              pattern(pattern, signature_options()) {}

        std::string host_in(std::string_view line) const {
            const auto group = pattern.NamedCapturingGroups().find("host");
            if (group == pattern.NamedCapturingGroups().end())
                return {};
            std::vector<re2::StringPiece> groups(group->second + 1);
            pattern.Match(re2_view(line), 0, line.size(), RE2::UNANCHORED, groups.data(),
                          group->second + 1);
            return {groups.back().begin(), groups.back().end()};
        }

        std::string name;
        int server_port;
        RE2 pattern;
    };
    result<void> add(std::string_view text) {
        static const RE2 form(R"(([a-z][a-z0-9_]*)(?::(\d{1,5}))?[ \t]+(\S.*))");
        std::size_t number = 0;
        for (std::string_view line : support::split_lines(support::without_bom(text))) {
            ++number;
            line = support::trim(line);
            if (line.empty() || line.starts_with('#'))
                continue;
            std::string name, port, pattern, error;
            if (!RE2::FullMatch(re2_view(line), form, &name, &port, &pattern))
                return fail("line {} is not a name in snake_case, a space and a pattern", number);
            if (all.Add(pattern, &error) < 0)
                return fail("line {} has a pattern that is not valid: {}", number, error);
            signatures.emplace_back(name, port.empty() ? 0 : std::stoi(port), pattern);
        }
        return {};
    }

    std::deque<signature> signatures;
    RE2::Set all{signature_options(), RE2::UNANCHORED};
};

log_signatures::log_signatures() : compiled_(std::make_unique<compiled>()) {}
log_signatures::~log_signatures() = default;

result<std::shared_ptr<const log_signatures>> log_signatures::parse(std::string_view extra) {
    auto made = std::make_shared<log_signatures>();
    for (const std::string_view text : {extra, built_in_signatures})
        if (const auto added = made->compiled_->add(text); !added)
            return added.error();
    if (!made->compiled_->all.Compile())
        return fail("the patterns are too large to compile");
    return std::shared_ptr<const log_signatures>(std::move(made));
}

const log_signatures& log_signatures::built_in() {
    static const std::shared_ptr<const log_signatures> shipped = *parse("");
    return *shipped;
}

log_digest log_signatures::digest(std::string_view log) const {
    std::vector<std::string_view> lines = support::split_lines(log);
    log_digest made{.line_count = lines.size()};
    std::erase_if(lines, is_stack_frame);
    std::ranges::reverse(lines);

    for (std::size_t index = 0; index < std::min(lines.size(), tail_lines); ++index) {
        if (made.tail.size() + lines[index].size() > max_tail_bytes)
            break;
        made.tail.insert(0, 1, '\n').insert(0, lines[index]);
        if (made.last_error.empty() && reports_error(lines[index]))
            made.last_error = support::trim(lines[index]);
    }
    std::vector<int> matched;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        const std::string_view line = lines[index];
        if (!compiled_->all.Match(re2_view(line), &matched))
            continue;
        const auto rank = static_cast<std::size_t>(std::ranges::min(matched));
        const compiled::signature& first = compiled_->signatures[rank];
        if (first.name == "listening")
            made.listening.emplace_back(line);
        else if (made.failures.size() < max_kept_lines)
            made.failures.push_back({first.name, rank, std::string(line), first.host_in(line),
                                     first.server_port, index});
    }
    return made;
}

bool log_match::is_failed_call() const {
    return is_database_refusal() || name == "unknown_host" || name == "dependency_unreachable" ||
           name == "connection_timed_out";
}

bool log_digest::says_it_listens_on(std::int64_t port) const {
    const std::string number = std::to_string(port);
    return std::ranges::any_of(listening,
                               [&](const std::string& line) { return has_word(line, number); });
}

bool has_word(std::string_view text, std::string_view word) {
    const auto continues = [&](std::size_t place) {
        return place < text.size() && (std::isalnum(static_cast<unsigned char>(text[place])) ||
                                       text[place] == '-' || text[place] == '_');
    };
    for (std::size_t at = text.find(word); !word.empty() && at != text.npos;
         at = text.find(word, at + 1))
        if ((at == 0 || !continues(at - 1)) && !continues(at + word.size()))
            return true;
    return false;
}

} // namespace belay::kubernetes
