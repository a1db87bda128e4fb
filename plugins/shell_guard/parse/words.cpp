// Words: quotes, parameters, substitutions and arithmetic.
#include "parse/characters.hpp"
#include "parse/parser.hpp"

#include <charconv>
#include <utility>

namespace belay::shell_guard {
namespace {

void add_hole(word& into, const expansion& added) {
    into.text += mark::hole;
    into.expansions.push_back(added);
}

bool is_plain_default(std::string_view text) {
    return !text.empty() && text[0] != '-' && std::ranges::all_of(text, [](char letter) {
        return is_name_character(letter) || is_one_of(letter, "./:-");
    });
}

} // namespace

word parser::parse_word(bool is_regex) {
    const std::size_t start = at_;
    word result;
    for (int groups = 0;;) {
        if (is_regex && (is_one_of(peek(), "(|") || (groups > 0 && is_one_of(peek(), " )")))) {
            groups += int{peek() == '('} - int{peek() == ')'};
            result.text += text_[at_++];
        } else if (is_name_character(peek())) {
            const std::string_view run = name_at(text_, at_);
            result.text += run;
            at_ += run.size();
        } else if (sees_word()) {
            parse_piece(result);
        } else {
            break;
        }
    }
    if (at_ == start)
        expected("a word");
    result.source = since(start);
    if (result.text.starts_with(mark::open) && result.text.ends_with(mark::close) &&
        result.text.size() > 2 && is_one_of(peek(), "<>"))
        throw syntax_error("a redirection assigns to a variable");
    return result;
}

void parser::parse_piece(word& into) {
    const char letter = text_[at_++];
    switch (letter) {
    case '\\':
        if (at_ == text_.size())
            expected("a character");
        if (!take("\n"))
            into.text += text_[at_++];
        return;
    case '\'': {
        const std::size_t start = std::exchange(at_, std::min(text_.find('\'', at_), text_.size()));
        into.text += since(start);
        if (!take("'"))
            expected("a closing '");
        return;
    }
    case '"':
        return parse_quoted(into, '"');
    case '`':
        return parse_backquoted(into, false);
    case '$':
        return parse_dollar(into, false);
    case '<':
    case '>':
        take("(");
        return add_hole(into, {origin::pipe, true, {}, parse_substitution()});
    case '*':
    case '?':
    case '[':
        into.text += {mark::wildcard, letter};
        return;
    case '{':
        into.text += mark::open;
        return;
    case ',':
        into.text += mark::comma;
        return;
    case '}':
        into.text += mark::close;
        return;
    default:
        into.text += letter;
    }
}

/// The inside of double quotes, or with a `closer` of NUL a here-document.
void parser::parse_quoted(word& into, char closer) {
    while (peek() != closer) {
        if (at_ == text_.size())
            expected("a closing \"");
        const char letter = text_[at_++];
        if (letter == '$')
            parse_dollar(into, true);
        else if (letter == '`')
            parse_backquoted(into, true);
        else if (letter == '\\' && (is_one_of(peek(), "$`\\") || (closer && peek() == closer)))
            into.text += text_[at_++];
        else if (letter != '\\' || !take("\n"))
            into.text += letter;
    }
    take("\"");
}

void parser::parse_ansi_quoted(word& into) {
    constexpr std::string_view escapes = "abeEfnrtv\\'\"?";
    constexpr std::string_view meanings = "\a\b\33\33\f\n\r\t\v\\'\"?";
    while (!take("'")) {
        if (at_ == text_.size())
            expected("a closing '");
        if (!take("\\")) {
            into.text += text_[at_++];
        } else if (const std::size_t index = escapes.find(peek()); index != npos) {
            result_.needs_bash |= peek() == '\'';
            into.text += meanings[index];
            ++at_;
        } else {
            const bool is_hex = take("x");
            const std::string_view digits = text_.substr(at_, is_hex ? 2 : 3);
            unsigned char code = 0;
            const char* end =
                std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8)
                    .ptr;
            if (mark::is_reserved(static_cast<char>(code)))
                throw syntax_error("an escape in $'...' is not understood");
            into.text += static_cast<char>(code);
            at_ += static_cast<std::size_t>(end - digits.data());
        }
    }
}

/// After the `$`.
void parser::parse_dollar(word& into, bool quoted) {
    const depth_guard level(*this);
    if (sees("\\\n") || peek() == '[' || (!quoted && is_one_of(peek(), "\",}")))
        throw syntax_error("an unusual form of `$` is not understood");
    if (!quoted && take("'")) {
        parse_ansi_quoted(into);
    } else if (take("((")) {
        parse_arithmetic();
        add_hole(into, {origin::number, quoted});
    } else if (take("(")) {
        add_hole(into, {origin::output, quoted, {}, parse_substitution()});
    } else if (take("{")) {
        add_hole(into, parse_parameter(quoted));
    } else if (const std::string_view name = take_name(); !name.empty()) {
        // Braces and continued lines are dealt with first, and can make the name longer.
        const bool is_whole = !sees("\\\n") && (quoted || !is_one_of(peek(), "{,}"));
        add_hole(into, {is_whole ? origin::variable : origin::other, quoted, name});
    } else if (is_one_of(peek(), "?$!#")) {
        ++at_;
        add_hole(into, {origin::number, quoted});
    } else if (is_digit(peek()) || is_one_of(peek(), "@*-")) {
        add_hole(into, {origin::other, quoted && peek() != '@'});
        ++at_;
    } else {
        into.text += '$';
    }
}

/// After the `${`.
expansion parser::parse_parameter(bool quoted) {
    const bool is_length = peek(1) != '}' && take("#");
    expansion result{origin::variable, quoted, take_name()};
    if (result.name.empty()) {
        if (!is_digit(peek()) && !is_one_of(peek(), "@*?$#"))
            throw syntax_error("an indirect ${...} can run code");
        result = {origin::other, quoted && peek() != '@'};
        at_ += is_digit(peek()) ? name_at(text_, at_).size() : 1;
    } else if (take("[")) {
        result.quoted = quoted && peek() != '@';
        parse_subscript();
    }
    if (take("}"))
        return is_length ? expansion{origin::number, quoted} : result;

    const bool has_colon = take(":");
    const char operation = peek();
    if (!has_colon && !is_one_of(operation, "-=?+#%/^,"))
        throw syntax_error("an operator in ${...} is not understood");
    word operand = parse_operand(quoted);
    if (operation == '-' && is_plain_default(operand.source.substr(1)) && !result.name.empty())
        result.from = is_number(operand.source.substr(1)) ? origin::variable : origin::defaulted;
    else if (operation != '%' && operation != '?')
        result.from = origin::other;

    if (operation == '=')
        result_.commands.push_back(
            {.source = result.name,
             .assignments = {{result.name, {{.text = {mark::hole}, .expansions = {{}}}}}},
             .is_compound = true});
    else if (has_colon && !is_one_of(operation, "-?+"))
        evaluate(std::move(operand));
    return result;
}

/// After the `[`.
void parser::parse_subscript() {
    if (take("@]") || take("*]"))
        return;
    const std::size_t start = at_;
    if (!take("-"))
        take("$");
    const std::string_view index = name_at(text_, at_);
    at_ += index.size();
    evaluate({.text = std::string(index), .source = since(start)});
    if (!take("]"))
        throw syntax_error("an array's subscript can run code");
}

/// The rest of a `${...}`, from its operator on.
word parser::parse_operand(bool quoted) {
    const depth_guard level(*this);
    const std::size_t start = at_;
    word result;
    while (peek() != '}') {
        if (at_ == text_.size())
            expected("}");
        // What these mean here depends on the operator, the quoting and the shell's version.
        if (is_one_of(peek(), "'`{") || sees("$'") || sees("<(") || sees(">("))
            throw syntax_error("the quoting inside ${...} is not understood");
        if (take("$"))
            parse_dollar(result, quoted);
        else if (take("\""))
            parse_quoted_operand(result);
        else if (peek() == '\\')
            parse_piece(result);
        else
            result.text += text_[at_++];
    }
    result.source = since(start);
    ++at_;
    return result;
}

/// Double quotes inside `${...}`, after the first. They may nest or may close the outer ones.
void parser::parse_quoted_operand(word& into) {
    const std::size_t length = into.text.size();
    const std::size_t start = at_;
    parse_quoted(into, '"');
    if (has_any(std::string_view(into.text).substr(length), "'}$") || has(since(start), "\\"))
        throw syntax_error("the quoting inside ${...} is not understood");
}

/// After the `(`.
command_range parser::parse_substitution() {
    const std::size_t first = result_.commands.size();
    std::vector<pending_heredoc> outer = std::exchange(heredocs_, {});
    const std::size_t start = at_;
    ++open_substitutions_;
    parse_list();
    --open_substitutions_;
    if (!heredocs_.empty() || (!outer.empty() && has(since(start), "\n")))
        throw syntax_error("a here-document crosses a substitution");
    if (!take(")"))
        expected(")");
    heredocs_ = std::move(outer);
    return {first, result_.commands.size()};
}

void parser::parse_backquoted(word& into, bool quoted) {
    std::string& inner = result_.rewritten.emplace_back();
    while (!take("`")) {
        if (at_ == text_.size())
            expected("a closing `");
        if (sees("\\\"") || sees("\\\n"))
            throw syntax_error("the quoting inside `...` is not understood; use $(...)");
        if (peek() == '\\' && is_one_of(peek(1), "$`\\"))
            ++at_;
        inner += text_[at_++];
    }
    const std::size_t first = result_.commands.size();
    parser(inner, result_, depth_ + 1).parse_all();
    add_hole(into, {origin::output, quoted, {}, {first, result_.commands.size()}});
}

/// After the `((`.
void parser::parse_arithmetic() {
    const std::size_t start = at_;
    word expression;
    for (int groups = 0; groups > 0 || !sees("))");) {
        const char letter = peek();
        groups += int{letter == '('} - int{letter == ')'};
        if (groups < 0 ||
            !(is_name_character(letter) || is_one_of(letter, " \t\n$()+-*/%<>=!&|^~?:,;")))
            expected("plain arithmetic");
        ++at_;
        if (letter == '$')
            parse_dollar(expression, true);
        else
            expression.text += letter;
    }
    expression.source = since(start);
    at_ += 2;
    evaluate(std::move(expression));
}

void parser::evaluate(word expression) {
    const std::string_view source = expression.source;
    result_.commands.push_back(
        {.source = source, .arithmetic = {std::move(expression)}, .is_compound = true});
}

} // namespace belay::shell_guard
