// The parser's internals, shared by commands.cpp, tokens.cpp and words.cpp.
#pragma once

#include "parse/syntax.hpp"

#include <stdexcept>

namespace belay::shell_guard {

/// Invalid syntax, or syntax that differs between shells or is too subtle to analyze safely.
struct syntax_error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

class parser {
public:
    parser(std::string_view text, script& result, int depth)
        : text_(text), result_(result), depth_(depth) {}

    /// Throws syntax_error.
    void parse_all();

private:
    struct pending_heredoc {
        std::string delimiter;
        bool is_literal = false;
        bool strips_tabs = false;
        std::size_t command = std::string::npos; ///< Known once its command has ended.
        std::size_t redirection = 0;
    };

    class depth_guard {
    public:
        explicit depth_guard(parser& owner);
        ~depth_guard() { --owner_.depth_; }

    private:
        parser& owner_;
    };

    // Commands.
    bool parse_list();
    void parse_body(std::string_view closer);
    void parse_pipeline();
    void parse_stage(command_range feeders);
    bool parse_compound();
    void parse_if();
    void parse_for();
    void parse_case();
    void parse_test();
    void parse_function(std::string_view name);
    void parse_simple(command_range feeders);
    bool parse_assignment(command& owner);
    bool parse_redirection(command& owner);
    void parse_heredoc_delimiter(command& owner, bool strips_tabs);
    void read_heredoc_body(const pending_heredoc& document);
    void add(command finished, std::size_t start);

    // Words.
    word parse_word(bool is_regex = false);
    void parse_piece(word& into);
    void parse_quoted(word& into, char closer);
    void parse_ansi_quoted(word& into);
    void parse_dollar(word& into, bool quoted);
    expansion parse_parameter(bool quoted);
    void parse_subscript();
    word parse_operand(bool quoted);
    void parse_quoted_operand(word& into);
    command_range parse_substitution();
    void parse_backquoted(word& into, bool quoted);
    void parse_arithmetic();
    void evaluate(word expression);

    // Characters.
    char peek(std::size_t ahead = 0) const {
        return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
    }
    bool sees(std::string_view token) const { return text_.substr(at_).starts_with(token); }
    bool sees_keyword(std::string_view keyword) const;
    bool sees_word() const;
    bool take(std::string_view token);
    bool take_keyword(std::string_view keyword);
    std::string_view take_name();
    std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }
    void skip_blanks();
    void skip_lines();
    [[noreturn]] void expected(std::string_view what) const;

    std::string_view text_;
    script& result_;
    int depth_;
    std::size_t at_ = 0;
    int open_substitutions_ = 0;
    std::vector<pending_heredoc> heredocs_;
};

} // namespace belay::shell_guard
