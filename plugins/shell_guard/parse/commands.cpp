// Lists, pipelines, compound and simple commands.
#include "parse/characters.hpp"
#include "parse/parser.hpp"

#include <fmt/core.h>

#include <array>

namespace belay::shell_guard {

script parse_script(std::string_view text) {
    script result;
    try {
        if (text.size() > max_command_bytes)
            throw syntax_error(fmt::format("it is longer than {} KiB", max_command_bytes >> 10));
        if (std::ranges::any_of(text, mark::is_reserved))
            throw syntax_error("it holds a control character");
        parser(text, result, 0).parse_all();
    } catch (const syntax_error& error) {
        result.error = error.what();
    }
    return result;
}

void parser::parse_all() {
    parse_list();
    if (at_ < text_.size())
        expected("a command");
    if (!heredocs_.empty())
        expected("a here-document");
}

/// Stops before whatever closes a list. False if the list is empty.
bool parser::parse_list() {
    static constexpr std::array<std::string_view, 8> closers{"then", "elif", "else", "fi",
                                                             "do",   "done", "esac", "}"};
    const depth_guard level(*this);
    for (bool any = false;; any = true) {
        skip_lines();
        if (is_one_of(peek(), {"\0);", 3}) ||
            std::ranges::any_of(closers, [this](auto closer) { return sees_keyword(closer); }))
            return any;
        parse_pipeline();
        while (take("&&") || take("||")) {
            skip_lines();
            parse_pipeline();
        }
        const bool ends_case = sees(";;") || sees(";&");
        if (ends_case || (!take(";") && !take("&") && peek() != '\n'))
            return true;
    }
}

void parser::parse_body(std::string_view closer) {
    if (!parse_list())
        expected("a command");
    if (!(closer == ")" ? take(closer) : take_keyword(closer)))
        expected(closer);
}

void parser::parse_pipeline() {
    for (skip_blanks(); sees_keyword("!") || sees_keyword("time"); skip_blanks()) {
        if (take_keyword("!"))
            continue;
        take_keyword("time");
        skip_blanks();
        take_keyword("-p");
    }
    const std::size_t first = result_.commands.size();
    parse_stage({});
    while (!sees("||") && (take("|&") || take("|"))) {
        skip_lines();
        parse_stage({first, result_.commands.size()});
    }
}

void parser::parse_stage(command_range feeders) {
    const depth_guard level(*this);
    if (take_keyword("function")) {
        skip_blanks();
        const std::string_view name = parse_word().source;
        skip_blanks();
        return parse_function(name);
    }
    const std::size_t first = result_.commands.size();
    const bool is_loop = sees_keyword("while");
    if (!parse_compound())
        return parse_simple(feeders);

    skip_blanks();
    const std::size_t start = at_;
    command around{.is_compound = true};
    while (parse_redirection(around))
        skip_blanks();
    if (is_loop && std::ranges::none_of(around.redirections, &redirection::is_input))
        result_.commands[first].feeders = feeders;
    if (!around.redirections.empty())
        add(std::move(around), start);
}

bool parser::parse_compound() {
    if (take("((")) {
        result_.needs_bash = true;
        parse_arithmetic();
    } else if (take("(")) {
        parse_body(")");
    } else if (take_keyword("{")) {
        parse_body("}");
    } else if (take_keyword("if")) {
        parse_if();
    } else if (take_keyword("while") || take_keyword("until")) {
        parse_body("do");
        parse_body("done");
    } else if (take_keyword("for")) {
        parse_for();
    } else if (take_keyword("case")) {
        parse_case();
    } else if (take_keyword("[[")) {
        parse_test();
    } else {
        return false;
    }
    return true;
}

void parser::parse_if() {
    do {
        parse_body("then");
        if (!parse_list())
            expected("a command");
    } while (take_keyword("elif"));
    if (take_keyword("else"))
        parse_body("fi");
    else if (!take_keyword("fi"))
        expected("fi");
}

void parser::parse_for() {
    skip_blanks();
    const std::size_t start = at_;
    if (take("((")) {
        parse_arithmetic();
    } else {
        assignment variable{.name = take_name(), .is_list = true};
        skip_lines();
        if (variable.name.empty())
            expected("a variable");
        if (!take_keyword("in"))
            variable.values.push_back({.text = {mark::hole}, .expansions = {{}}});
        else
            for (skip_blanks(); sees_word(); skip_blanks())
                variable.values.push_back(parse_word());
        add({.assignments = {std::move(variable)}, .is_compound = true}, start);
    }
    skip_blanks();
    take(";");
    skip_lines();
    if (!take_keyword("do"))
        expected("do");
    parse_body("done");
}

void parser::parse_case() {
    skip_blanks();
    parse_word();
    skip_lines();
    if (!take_keyword("in"))
        expected("in");
    for (skip_lines(); !take_keyword("esac"); skip_lines()) {
        take("(");
        do {
            skip_blanks();
            parse_word();
            skip_blanks();
        } while (take("|"));
        if (!take(")"))
            expected(")");
        parse_list();
        if (!take(";;&") && !take(";;") && !take(";&") && !sees_keyword("esac"))
            expected("esac");
    }
}

/// `[[ ... ]]` runs nothing but its substitutions, and the operands that it takes for arithmetic.
void parser::parse_test() {
    static const word_list comparisons("-eq -ne -lt -le -gt -ge");
    word previous;
    for (skip_blanks(); !take_keyword("]]"); skip_lines()) {
        if (previous.source != "=~" && !sees_word()) {
            if (!take("&&") && !take("||") && !take("(") && !take(")") && !take("<") && !take(">"))
                expected("]]");
            result_.needs_bash = true;
            continue;
        }
        word current = parse_word(previous.source == "=~");
        if (comparisons.covers(current.text))
            evaluate(previous);
        if (comparisons.covers(previous.text) || (previous.text == "-v" && !is_name(current.text)))
            evaluate(current);
        skip_blanks();
        result_.needs_bash |= previous.source == "=~" || peek() == '\n';
        previous = std::move(current);
    }
}

void parser::parse_function(std::string_view name) {
    if (take("(")) {
        skip_blanks();
        if (!take(")"))
            expected(")");
    }
    skip_lines();
    const std::size_t first = result_.commands.size();
    parse_stage({});
    result_.functions.push_back({name, {first, result_.commands.size()}});
}

void parser::parse_simple(command_range feeders) {
    static const word_list reserved("then elif else fi do done esac in } ]] ! coproc select");
    const std::size_t start = at_;
    command simple{.feeders = feeders};
    std::size_t end = at_;
    bool has_joint_output = false;
    for (;; end = at_, skip_blanks()) {
        has_joint_output |= sees("&>");
        if (parse_redirection(simple) || (simple.words.empty() && parse_assignment(simple)))
            continue;
        if (!sees_word())
            break;
        result_.needs_bash |= has_joint_output; // To sh, `a &>b c` is `a &` and `>b c`.
        if (simple.words.empty())
            simple.words.reserve(8);
        simple.words.push_back(parse_word());
        if (end == start && reserved.covers(simple.words[0].source))
            throw syntax_error(fmt::format("`{}` is not understood here", simple.words[0].source));
    }
    if (end == start)
        expected("a command");
    if (peek() == '(' && simple.words.size() == 1 && simple.words[0].source.size() == end - start)
        return parse_function(simple.words[0].source);
    add(std::move(simple), start);
    result_.commands.back().source = text_.substr(start, end - start);
}

bool parser::parse_assignment(command& owner) {
    const std::size_t start = at_;
    assignment variable{.name = take_name()};
    if (!variable.name.empty() && peek() == '[')
        throw syntax_error("it assigns to an array's element, whose subscript can run code");
    const bool appends = sees("+=");
    if (variable.name.empty() || !(take("=") || take("+="))) {
        at_ = start;
        return false;
    }
    variable.is_list = take("(");
    if (variable.is_list) {
        for (skip_lines(); !take(")"); skip_lines()) {
            if (peek() == '[')
                throw syntax_error("an array's subscript can run code");
            variable.values.push_back(parse_word());
        }
        if (sees_word())
            expected("a blank");
    } else {
        variable.values.push_back(sees_word() ? parse_word() : word{});
        if (appends) // `+=` can join two harmless strings into an option.
            variable.values.push_back({.text = {mark::hole}, .expansions = {{}}});
    }
    owner.assignments.push_back(std::move(variable));
    return true;
}

void parser::add(command finished, std::size_t start) {
    finished.source = since(start);
    for (pending_heredoc& document : heredocs_)
        if (document.command == npos)
            document.command = result_.commands.size();
    result_.commands.push_back(std::move(finished));
}

} // namespace belay::shell_guard
