#include "analyze/languages.hpp"

#include "analyze/surroundings.hpp"

#include "support/text/text.hpp"

#include <array>
#include <utility>

namespace belay::shell_guard {
namespace {

class cursor {
public:
    explicit cursor(std::string_view text) : rest_(text) {}

    bool done() const { return rest_.empty(); }
    char peek() const { return done() ? '\0' : rest_[0]; }
    std::string_view rest() const { return rest_; }

    std::string_view advance(std::size_t count) {
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(taken.size());
        return taken;
    }
    char next() { return done() ? '\0' : advance(1)[0]; }
    bool take(std::string_view token) {
        return rest_.starts_with(token) && !advance(token.size()).empty();
    }
    void skip(std::string_view letters) { advance(rest_.find_first_not_of(letters)); }
    std::string_view until(std::string_view letters) {
        return advance(rest_.find_first_of(letters));
    }

    /// Moves past the next `closer` that no backslash escapes. False if there is none.
    bool pass(char closer) {
        while (!done() && peek() != closer)
            advance(peek() == '\\' ? 2 : 1);
        return next() == closer;
    }

    /// The same for a regular expression, in whose brackets the closer is a plain character.
    bool pass_regex(char closer) {
        while (!done() && peek() != closer && peek() != '\n') {
            if (!take("["))
                advance(peek() == '\\' ? 2 : 1);
            else if (!pass_bracket())
                return false;
        }
        return next() == closer;
    }

private:
    bool pass_bracket() {
        take("^");
        take("]");
        while (!done() && peek() != ']') {
            if (rest_.starts_with("[.") || rest_.starts_with("[="))
                return false;
            if (!take("[:"))
                next();
            else if (advance(name_at(rest_, 0).size()); !take(":]"))
                return false;
        }
        return take("]");
    }

    std::string_view rest_;
};

bool pass_sed_addresses(cursor& script) {
    for (;;) {
        script.skip("0123456789$,~+! \t");
        if (!is_one_of(script.peek(), "/\\"))
            return true;
        script.take("\\");
        if (!script.pass_regex(script.next()))
            return false;
        script.skip("IM");
    }
}

argument file_operand(cursor& script) {
    const std::string_view name = support::trim(script.until("\n"));
    return {.text = std::string(name), .source = name};
}

finding rate_sed_command(cursor& script) {
    const auto unclear = [] { return inconclusive("the sed script is not understood"); };
    if (!pass_sed_addresses(script))
        return unclear();
    const char command = script.next();
    if (command == 's' || command == 'y') {
        const char closer = script.next();
        if (is_one_of(closer, "\\\n[]") ||
            !(command == 's' ? script.pass_regex(closer) : script.pass(closer)) ||
            !script.pass(closer))
            return unclear();
        // The flags `e` and `w` are left to be read as the commands that they act like.
        script.skip("gpiImM0123456789 \t");
    } else if (is_one_of(command, "aic")) {
        script.pass('\n');
    } else if (command == '#') {
        script.until("\n");
    } else if (is_one_of(command, ":btT")) {
        script.skip(" \t");
        script.advance(name_at(script.rest(), 0).size());
        if (!script.done() && !is_one_of(script.peek(), "; \t\n}"))
            return unclear();
    } else if (is_one_of(command, "rR")) {
        return rate_reading(file_operand(script));
    } else if (is_one_of(command, "wW")) {
        return rate_writing(file_operand(script), true);
    } else if (command == 'e') {
        return inconclusive("sed's `e` runs a command");
    } else if (!is_one_of(command, "{}=dDFgGhHlnNpPqQxz")) {
        return unclear();
    }
    return {};
}

/// Follows an awk program far enough to tell strings and patterns from operators.
class awk_reader {
public:
    explicit awk_reader(std::string_view program) : text_(program) {}

    finding run() {
        while (!text_.done() && result_.level < risk::unknown) {
            if (is_name_character(text_.peek()))
                read_name();
            else if (!text_.take("\\\n") && !text_.take(" ") && !text_.take("\t"))
                read_symbol(text_.next());
        }
        return result_;
    }

private:
    enum class after { sign, value, unclear };

    void read_name() {
        static const word_list keywords("print printf return else do in case exit getline length");
        const std::string_view name = text_.advance(name_at(text_.rest(), 0).size());
        if (name.ends_with("system") || name == "ARGV" || name == "SYMTAB")
            result_.raise(inconclusive("awk's " + std::string(name) + " can run a command"));
        if (name.ends_with("print") || name.ends_with("printf"))
            print_depth_ = groups_.size();
        is_getting_line_ |= name == "getline";
        is_control_ = name == "if" || name == "while" || name == "for";
        last_ = keywords.covers(name) ? after::unclear : after::value;
    }

    void read_symbol(char sign) {
        const after before = std::exchange(last_, after::sign);
        if (sign == '"') {
            require(text_.pass('"'));
            last_ = after::value;
        } else if (sign == '/' && before != after::value) {
            read_pattern(before);
        } else if (sign == '#') {
            text_.until("\n");
            last_ = before;
        } else if (sign == '(') {
            groups_.push_back(std::exchange(is_control_, false));
        } else if (sign == ')' && !groups_.empty()) {
            last_ = groups_.back() ? after::unclear : after::value;
            groups_.pop_back();
        } else if (sign == ']' || sign == '.') {
            last_ = after::value;
        } else if (is_one_of(sign, "+-$")) {
            last_ = after::unclear;
        } else if (is_one_of(sign, ";}") ||
                   (sign == '\n' && before == after::value && groups_.empty())) {
            print_depth_ = npos;
            is_getting_line_ = false;
        } else {
            read_redirection(sign);
        }
    }

    void read_pattern(after before) {
        cursor plain = text_;
        // Awks differ on a slash in brackets.
        require(before == after::sign && text_.pass_regex('/') && plain.pass('/') &&
                plain.rest().size() == text_.rest().size());
        last_ = after::unclear;
    }

    void read_redirection(char sign) {
        if ((sign == '|' && !text_.take("|")) || sign == '@' || (sign == '<' && is_getting_line_))
            result_.raise(inconclusive("the awk program runs a command or opens a file"));
        if (sign != '>' || groups_.size() > print_depth_ || print_depth_ == npos)
            return;
        text_.skip("> ");
        const bool is_stream = text_.take("\"/dev/stderr\"") || text_.take("\"/dev/stdout\"");
        text_.skip(" ");
        if (!is_stream || !is_one_of(text_.peek(), ";}\n"))
            result_.raise({risk::write, "the awk program prints to a file; put a comparison in "
                                        "parentheses, or print to standard output"});
    }

    void require(bool is_understood) {
        if (!is_understood)
            result_.raise(inconclusive("the awk program is not understood"));
    }

    cursor text_;
    finding result_;
    after last_ = after::sign;
    std::vector<bool> groups_; ///< For each open parenthesis, whether it is a condition's.
    std::size_t print_depth_ = npos;
    bool is_control_ = false;
    bool is_getting_line_ = false;
};

} // namespace

finding rate_sed(std::string_view script) {
    cursor rest(script);
    finding result;
    for (rest.skip("; \t\n"); !rest.done() && result.level < risk::unknown; rest.skip("; \t\n"))
        result.raise(rate_sed_command(rest));
    return result;
}

finding rate_awk(std::string_view program) {
    finding result = awk_reader(program).run();
    if (result.level == risk::unknown)
        result.raise(rate_foreign_code(program));
    if (has(program, "ENVIRON"))
        result.raise(inconclusive("ENVIRON holds every variable; pass a value with -v"));
    return result;
}

finding rate_foreign_code(std::string_view code) {
    static constexpr auto deletions = std::to_array<std::string_view>(
        {"rmtree",       "os.remove", "unlink",     "rmSync",    "rmdirSync", "rm_rf",
         "File.delete",  "\"rm ",     "'rm ",       "rm -r",     "rm -f",     "\"kill ",
         "dropDatabase", ".drop(",    "deleteMany", "deleteOne", ".remove({", "shutdownServer",
         "FLUSHALL",     "FLUSHDB",   "flushall",   "flushdb"});
    for (const std::string_view deletion : deletions)
        if (has(code, deletion))
            return {risk::destructive, "its code deletes or stops something"};
    return inconclusive("it runs code that is not checked");
}

} // namespace belay::shell_guard
