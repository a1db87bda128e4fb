#include "parts.hpp"

#include "surroundings.hpp"

#include <fmt/core.h>

namespace belay::shell_guard {
namespace {

constexpr int max_passes = 6;

/// Where a command stands.
struct setting {
    std::string_view source{};
    int depth = 0;
    std::size_t host = npos;
    shape fed = anything;            ///< What standard input holds.
    const argument* input = nullptr; ///< Its text, if that is known.
};

struct printed {
    shape holds = anything;
    bool passes_on = false;
};

/// Whether the command's own arguments could put an option or a subscript into what it prints.
bool may_forge_output(const argument& word) {
    const std::string_view text = word.text;
    for (std::size_t at = text.find('-', 2); at != npos; at = text.find('-', at + 1))
        if (!is_name_letter(text[at - 1]))
            return true;
    return word.holds.wild || has_any(text, "\"\\`") || has(text, "$(") || text.starts_with("+-");
}

printed output_of(printing kind, std::span<const argument> arguments) {
    if (kind == printing::anything || std::ranges::any_of(arguments, may_forge_output))
        return {};
    return {kind == printing::numbers ? shape{.spaced = true} : any_names, kind == printing::input};
}

/// What `echo` pipes into the command, if that is all that feeds it.
const word* echoed_text(const script& whole, const command& fed) {
    if (fed.feeders.last - fed.feeders.first != 1)
        return nullptr;
    const command& feeder = whole.commands[fed.feeders.first];
    const bool is_plain = feeder.words.size() == 2 && feeder.redirections.empty() &&
                          feeder.words[0].text == "echo" && !has(feeder.words[1].text, "\\") &&
                          !has_any(feeder.words[1].text, "\2\3");
    return is_plain ? &feeder.words[1] : nullptr;
}

/// `> file`, `: > file` and the like, which do nothing but empty it.
bool prints_nothing(const command& simple) {
    const std::vector<word>& words = simple.words;
    static const word_list silent(": true echo");
    return !simple.is_compound &&
           (words.empty() || (words.size() == 1 && silent.covers(words[0].text)) ||
            (words.size() == 2 && words[0].text == "cat" && words[1].text == "/dev/null") ||
            (words.size() == 2 && words[0].text == "echo" &&
             (words[1].text.empty() || words[1].text == "-n")));
}

finding rate_redirection(flow kind, const argument& target, bool empties) {
    if (kind == flow::text ||
        (kind == flow::duplicates && (is_number(target.text) || target.text == "-")))
        return {};
    if (kind == flow::reads)
        return rate_reading(target);
    finding result = rate_writing(target, kind != flow::appends);
    if (result.level == risk::write && kind == flow::overwrites && empties)
        return {risk::destructive,
                fmt::format("it empties {}; touch makes a new file", target.source)};
    return result;
}

class walker {
public:
    walker(const program_table& programs, const folder_probe& probe)
        : programs_(programs), words_(probe) {}

    std::vector<part> run(std::string_view line) {
        // A loop can use a variable above the place where it is set, so go again until all is
        // known.
        for (int pass = 1; pass == 1 || words_.take_stale(); ++pass) {
            if (pass > max_passes) {
                add_opaque({.source = line}, "its variables depend too much on each other");
                break;
            }
            parts_.clear();
            spent_ = 0;
            walk_script(line, {.source = line});
        }
        return std::move(parts_);
    }

private:
    void add(std::string_view source, finding rating, const setting& where) {
        if (rating.level != risk::read)
            parts_.push_back({std::string(source), std::move(rating), {}, {}, where.host});
    }

    void add_opaque(const setting& where, std::string why) {
        parts_.push_back(
            {std::string(where.source), doubt(std::move(why)), {}, {}, where.host, true});
    }

    argument value_of(const word& source, const outputs& earlier) {
        std::vector<argument> value;
        words_.expand(source, earlier, false, value);
        return std::move(value[0]);
    }

    void walk_script(std::string_view text, const setting& outer) {
        const script whole = parse_script(text);
        if (whole.error)
            add_opaque(outer, "it cannot be checked, because " + *whole.error);
        for (const function& defined : whole.functions)
            add(defined.name, rate_function(whole, defined), outer);
        outputs earlier;
        for (const command& simple : whole.commands) {
            if (spent_ > max_arguments)
                return add_opaque(outer, fmt::format("it has over {} arguments", max_arguments));
            const setting where{.source = simple.source, .depth = outer.depth, .host = outer.host};
            const printed result = walk_command(whole, simple, earlier, where);
            earlier.add(result.holds, result.passes_on, simple);
        }
    }

    static finding rate_function(const script& whole, const function& defined) {
        for (std::size_t index = defined.body.first; index < defined.body.last; ++index) {
            const command& inner = whole.commands[index];
            if (!inner.feeders.empty() && !inner.words.empty() &&
                inner.words[0].text == defined.name)
                return {risk::destructive, "the function forks itself without end"};
        }
        return doubt("a function can stand in for any program; write its commands out");
    }

    printed walk_command(const script& whole, const command& simple, const outputs& earlier,
                         setting where) {
        for (const word& expression : simple.arithmetic)
            walk_arithmetic(expression, earlier, where);
        for (const assignment& variable : simple.assignments) {
            std::vector<argument> values;
            for (const word& value : variable.values)
                words_.expand(value, earlier, variable.is_list, values);
            if (values.empty())
                values.emplace_back();
            spent_ += values.size();
            // `IFS= read` changes nothing but that `read`.
            if (variable.name != "IFS" || simple.words.empty() || simple.words[0].text != "read")
                for (const argument& value : values)
                    assign(variable.name, value, !simple.words.empty(), where);
        }

        const word* input = echoed_text(whole, simple);
        where.fed = earlier.of(simple.feeders);
        for (const redirection& each : simple.redirections) {
            const bool empties = prints_nothing(simple) && !is_digit(each.source[0]);
            std::vector<argument> targets;
            words_.expand(each.target, earlier, each.kind != flow::text, targets);
            for (const argument& target : targets)
                add(each.source, rate_redirection(each.kind, target, empties), where);
            if (each.is_input) {
                input = each.kind == flow::text ? &each.target : nullptr;
                where.fed = anything;
            }
        }
        const argument input_text = input ? value_of(*input, earlier) : argument{};
        where.input = input ? &input_text : nullptr;

        std::vector<argument> words;
        words.reserve(simple.words.size());
        for (const word& each : simple.words) {
            if (words.size() > max_arguments)
                break;
            const bool is_declared =
                !words.empty() && declares(words[0].text) &&
                each.source.substr(name_at(each.source, 0).size()).starts_with('=');
            words_.expand(each, earlier, !is_declared, words);
        }
        return walk_words(std::move(words), where);
    }

    static bool declares(std::string_view program) {
        return program == "export" || program == "local" || program == "readonly";
    }

    /// Bash evaluates a variable's text as an expression, and a subscript in that runs code.
    void walk_arithmetic(const word& expression, const outputs& earlier, const setting& where) {
        const std::string_view text = expression.text;
        const bool assigns = has(text, "=") || has(text, "++") || has(text, "--");
        bool is_plain = !has_any(text, "[$`") &&
                        std::ranges::all_of(expression.expansions, [&](const expansion& each) {
                            return words_.is_numeric(each, earlier);
                        });
        for (std::size_t at = 0; at < text.size(); ++at) {
            const std::string_view name = name_at(text, at);
            at += name.size();
            if (!is_name(name))
                continue;
            if (assigns)
                assign(name, {.text = "0"}, false, where);
            is_plain &= words_.is_numeric(name) && !text.substr(at).starts_with(mark::hole);
        }
        if (!is_plain)
            add_opaque(where, "arithmetic on text that may not be a number can run code");
    }

    void assign(std::string_view name, const argument& value, bool is_exported,
                const setting& where) {
        if (!is_name(name))
            return add_opaque(where, "a variable's name that is not plain can run code");
        finding rating = rate_assignment(name, value, is_exported);
        if (!is_exported)
            rating.raise(rate_reading(value));
        add(where.source, std::move(rating), where);
        words_.assign(name, value.as_value());
    }

    void export_variable(const argument& word, const setting& where) {
        const std::size_t equals = word.text.find('=');
        if (word.may_split)
            add_opaque(where, fmt::format("{} could be several words; quote it", word.source));
        assign(std::string_view(word.text).substr(0, equals),
               equals == npos ? unknown_argument(any_word, word.source) : word.from(equals + 1),
               true, where);
    }

    printed walk_words(std::vector<argument> words, setting where) {
        if (words.empty())
            return {};
        spent_ += words.size();
        if (++where.depth > max_wrappers || spent_ > max_arguments) {
            add_opaque(where, "it has too many wrappers or arguments");
            return {};
        }
        const std::span<const argument> arguments = std::span(words).subspan(1);
        invocation found = invoke(words[0], arguments, where.input);
        const printed result = output_of(found.prints, arguments);
        const std::size_t index = parts_.size();
        const bool is_opaque = !words[0].is_literal();
        parts_.push_back({std::string(where.source), std::move(found.rating), std::move(words),
                          std::move(found.roles), where.host, is_opaque});
        if (found.runs_elsewhere) {
            where.host = index;
            words_.enter(unknown_argument(anything, {}));
        }
        std::string placeholder;
        for (embedded& inner : found.inner) {
            if (inner.as == meaning::placeholder)
                placeholder = inner.arguments[0].text;
            else
                walk_embedded(std::move(inner), placeholder, where);
        }
        return result;
    }

    invocation invoke(const argument& program, std::span<const argument> arguments,
                      const argument* input) const {
        const std::string_view name = program_name(program.text);
        if (const rule* known = program.is_literal() ? programs_.find(name) : nullptr)
            return read_invocation(*known, arguments, input);
        // A copy in some other folder may be anything, but is no better than what it is named for.
        static const rule stranger;
        const rule* namesake = programs_.find(name.substr(name.rfind('/') + 1));
        if (!namesake)
            namesake = programs_.find(name.substr(0, name.find('.'))); // As in mkfs.ext4.
        invocation found = read_invocation(namesake ? *namesake : stranger, arguments, input);
        if (found.rating.level <= risk::unknown)
            found.rating = doubt(fmt::format(
                "{} is not a program that is known{}", program.source,
                namesake && has(name, "/") ? "; call the installed one by its name" : ""));
        found.prints = printing::anything;
        return found;
    }

    void walk_embedded(embedded inner, std::string_view placeholder, setting where) {
        std::vector<argument>& words = inner.arguments;
        switch (inner.as) {
        case meaning::folder:
            return words_.enter(words[0]);
        case meaning::variable:
            return assign(words[0].text, unknown_argument(where.fed | any_word, {}), false, where);
        case meaning::assignment:
            return export_variable(words[0], where);
        case meaning::shell:
        case meaning::shell_words:
            return walk_code(words, where);
        case meaning::environment: {
            auto word = words.begin();
            for (; word != words.end() && has(word->text, "="); ++word)
                export_variable(*word, where);
            words.erase(words.begin(), word);
            break;
        }
        case meaning::find_command:
            for (argument& word : words)
                fill_in(word, "{}", any_path);
            if (!words.empty() && words.back().known == 0)
                words.back().may_split = true;
            where.input = nullptr;
            break;
        case meaning::fed_command:
            if (placeholder.empty())
                words.push_back(unknown_argument(where.fed | any_word, "what xargs adds"));
            else
                for (argument& word : words)
                    fill_in(word, placeholder, where.fed | any_word);
            where.input = nullptr;
            break;
        default:
            break;
        }
        walk_words(std::move(words), where);
    }

    void walk_code(std::span<const argument> words, const setting& where) {
        std::string code;
        bool is_known = true;
        for (const argument& word : words) {
            is_known &= word.is_literal() || !word.holds.textual;
            for (const char letter : word.text)
                code += letter != mark::hole ? std::string_view(&letter, 1)
                        : word.holds.textual ? "${1}"
                                             : "1";
            code += ' ';
        }
        code.pop_back();
        if (!is_known)
            add_opaque(where, "the code that it runs is not all written out; pass values as "
                              "arguments, or use a loop");
        spent_ += code.size() / 16;
        walk_script(code, where);
    }

    const program_table& programs_;
    expander words_;
    std::vector<part> parts_;
    std::size_t spent_ = 0; ///< Arguments so far.
};

} // namespace

std::vector<part> rate_parts(std::string_view command_line, const program_table& programs,
                             const folder_probe& probe) {
    return walker(programs, probe).run(command_line);
}

} // namespace belay::shell_guard
