// Blanks, keywords, redirections and here-documents.
#include "parse/characters.hpp"
#include "parse/parser.hpp"

#include "support/text/text.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace belay::shell_guard {
namespace {

constexpr bool ends_word(char letter) {
    return is_one_of(letter, {"\0 \t\n;&|()<>", 11});
}

struct operator_spelling {
    std::string_view token;
    flow kind;
};

/// The longer of two that begin alike comes first.
constexpr std::array<operator_spelling, 12> operators{{{"<<<", flow::text},
                                                       {"<<-", flow::text},
                                                       {"<<", flow::text},
                                                       {"<&", flow::duplicates},
                                                       {"<>", flow::appends},
                                                       {"<", flow::reads},
                                                       {"&>>", flow::appends},
                                                       {"&>", flow::overwrites},
                                                       {">>", flow::appends},
                                                       {">&", flow::duplicates},
                                                       {">|", flow::overwrites},
                                                       {">", flow::overwrites}}};

} // namespace

parser::depth_guard::depth_guard(parser& owner) : owner_(owner) {
    // Each level of nesting in the source passes through here twice.
    if (++owner_.depth_ > 2 * max_nesting)
        throw syntax_error(fmt::format("it is nested more than {} deep", max_nesting));
}

bool parser::sees_keyword(std::string_view keyword) const {
    return peek() == keyword[0] && sees(keyword) && ends_word(peek(keyword.size())) &&
           (!is_one_of(peek(keyword.size()), "<>") || peek(keyword.size() + 1) != '(');
}

bool parser::sees_word() const {
    return !ends_word(peek()) || (is_one_of(peek(), "<>") && peek(1) == '(');
}

bool parser::take(std::string_view token) {
    if (peek() != token[0] || !sees(token))
        return false;
    at_ += token.size();
    return true;
}

bool parser::take_keyword(std::string_view keyword) {
    return sees_keyword(keyword) && take(keyword);
}

std::string_view parser::take_name() {
    const std::string_view name = is_digit(peek()) ? "" : name_at(text_, at_);
    at_ += name.size();
    return name;
}

void parser::skip_blanks() {
    if (at_ > 0 && is_one_of(text_[at_ - 1], "<>(") && sees("\\\n"))
        throw syntax_error("a line is continued in the middle of an operator");
    while (take(" ") || take("\t") || take("\\\n")) {
    }
    if (peek() == '#')
        at_ = std::min(text_.find('\n', at_), text_.size());
}

void parser::skip_lines() {
    for (skip_blanks(); take("\n"); skip_blanks())
        for (const pending_heredoc& document : std::exchange(heredocs_, {}))
            read_heredoc_body(document);
}

void parser::expected(std::string_view what) const {
    if (at_ >= text_.size())
        throw syntax_error(fmt::format("it ends where {} should follow", what));
    throw syntax_error(
        fmt::format("{} should stand at `{}`", what, support::shorten(text_.substr(at_), 24)));
}

bool parser::parse_redirection(command& owner) {
    const std::size_t start = at_;
    while (is_digit(peek()))
        ++at_;
    const std::string_view descriptor = since(start);
    const bool may_be_one = is_one_of(peek(), descriptor.empty() ? "<>&" : "<>") && peek(1) != '(';
    const auto* found = !may_be_one ? operators.end()
                                    : std::ranges::find_if(operators, [this](const auto& spelling) {
                                          return take(spelling.token);
                                      });
    if (found == operators.end()) {
        at_ = start;
        return false;
    }
    skip_blanks();
    redirection added{.kind = found->kind,
                      .is_input = descriptor.empty() ? found->token[0] == '<'
                                                     : descriptor.find_first_not_of('0') == npos};
    if (found->token == "<<" || found->token == "<<-")
        parse_heredoc_delimiter(owner, found->token == "<<-");
    else
        added.target = parse_word();
    added.source = since(start);
    owner.redirections.push_back(std::move(added));
    return true;
}

void parser::parse_heredoc_delimiter(command& owner, bool strips_tabs) {
    const word delimiter = parse_word();
    if (delimiter.text.empty() || has_any(delimiter.source, "$`\n") ||
        std::ranges::any_of(delimiter.text, mark::is_reserved))
        throw syntax_error("a here-document's delimiter is not a plain word");
    heredocs_.push_back({.delimiter = delimiter.text,
                         .is_literal = has_any(delimiter.source, "'\"\\"),
                         .strips_tabs = strips_tabs,
                         .redirection = owner.redirections.size()});
}

void parser::read_heredoc_body(const pending_heredoc& document) {
    if (document.command == npos)
        throw syntax_error("a here-document begins inside its own command");
    std::string& body = result_.rewritten.emplace_back();
    while (true) {
        if (at_ >= text_.size())
            expected(document.delimiter);
        std::string_view line = text_.substr(at_, text_.find('\n', at_) - at_);
        at_ = std::min(at_ + line.size() + 1, text_.size());
        if (document.strips_tabs)
            line.remove_prefix(std::min(line.find_first_not_of('\t'), line.size()));
        // Bash joins continued lines first, and ends the text at `EOF)` inside a substitution.
        if ((!document.is_literal && line.ends_with('\\')) ||
            (open_substitutions_ > 0 && line.starts_with(document.delimiter) && has(line, ")")))
            throw syntax_error("it is not clear where a here-document ends");
        if (line == document.delimiter)
            break;
        body.append(line).push_back('\n');
    }
    word content{.source = body};
    if (document.is_literal)
        content.text = body;
    else
        parser(body, result_, depth_).parse_quoted(content, '\0');
    result_.commands[document.command].redirections[document.redirection].target =
        std::move(content);
}

} // namespace belay::shell_guard
