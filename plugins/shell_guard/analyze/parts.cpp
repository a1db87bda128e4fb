#include "analyze/parts.hpp"

#include "analyze/constructs.hpp"
#include "analyze/requests.hpp"
#include "analyze/surroundings.hpp"

#include "support/text/text.hpp"

#include <fmt/core.h>

namespace belay::shell_guard {
namespace {

constexpr int max_passes = 6;
constexpr std::size_t max_excerpt_bytes = 160;

/// A program that buffers its input consumes all of a pipe's content up to this size.
constexpr std::size_t smallest_buffer_bytes = 4096;

std::string excerpt(std::string_view source) {
    return support::shorten(source, max_excerpt_bytes);
}

/// The context in which a command runs.
struct run_context {
    std::string_view source{};
    int depth = 0;
    std::size_t host = npos;
    std::size_t wrapper = npos;
    bool is_bash = true;  ///< False if it could be any shell.
    shape fed = anything; ///< What standard input holds.
    standard_input input{};

    /// Standard input is the rest of the script. If a command reads part of it, the shell continues
    /// from there, which may be inside a comment or a string.
    bool stdin_is_script = false;
};

/// How xargs passes on its input.
struct xargs_input {
    std::string placeholder{};
    bool appends = true;
};

class walker {
public:
    walker(const program_table& programs, const folder_probe& probe)
        : programs_(programs), words_(probe) {}

    std::vector<part> run(std::string_view line) {
        // A loop can use a variable before the line that sets it, so repeat until nothing changes.
        for (int pass = 1; pass == 1 || words_.take_stale(); ++pass) {
            if (pass > max_passes) {
                add_opaque({.source = line}, "its variables depend too much on each other");
                break;
            }
            parts_.clear();
            argument_count_ = code_bytes_ = 0;
            walk_script(line, {.source = line});
        }
        if (argument_count_ > max_arguments)
            add_opaque({.source = line}, fmt::format("it has over {} arguments", max_arguments));
        return std::move(parts_);
    }

private:
    void add(std::string_view source, finding rating, const run_context& where) {
        if (rating.level != risk::read)
            parts_.push_back({excerpt(source), std::move(rating), {}, {}, where.host});
    }

    void add_opaque(const run_context& where, std::string why) {
        parts_.push_back(
            {excerpt(where.source), inconclusive(std::move(why)), {}, {}, where.host, true});
    }

    /// Past the limit it adds nothing, and `run` reports that.
    void expand(const word& source, const outputs& earlier, bool is_split,
                std::vector<argument>& into) {
        if (argument_count_ > max_arguments)
            return;
        const std::size_t before = into.size();
        words_.expand(source, earlier, is_split, into);
        argument_count_ += into.size() - before;
    }

    argument value_of(const word& source, const outputs& earlier) {
        std::vector<argument> value;
        words_.expand(source, earlier, false, value);
        return std::move(value[0]);
    }

    void walk_script(std::string_view text, const run_context& outer) {
        const script whole = parse_script(text);
        if (whole.error)
            add_opaque(outer, "it cannot be checked, because " + *whole.error);
        if (whole.needs_bash && !outer.is_bash)
            add_opaque(outer, "sh reads some of its syntax differently from bash; use bash -c");
        for (const function& defined : whole.functions)
            add(defined.name, rate_function(whole, defined), outer);
        outputs earlier;
        for (const command& simple : whole.commands) {
            if (argument_count_ > max_arguments)
                return;
            const run_context where{.source = simple.source,
                                    .depth = outer.depth,
                                    .host = outer.host,
                                    .is_bash = outer.is_bash,
                                    .input = {.may_hold_data = outer.input.may_hold_data},
                                    .stdin_is_script =
                                        outer.stdin_is_script && simple.feeders.empty()};
            earlier.add(walk_command(whole, simple, earlier, where), simple);
        }
    }

    printed walk_command(const script& whole, const command& simple, const outputs& earlier,
                         run_context where) {
        for (const word& expression : simple.arithmetic)
            walk_arithmetic(expression, earlier, where);
        for (const assignment& variable : simple.assignments) {
            std::vector<argument> values;
            for (const word& value : variable.values)
                expand(value, earlier, variable.is_list, values);
            if (values.empty())
                values.emplace_back();

            // `IFS= read` changes nothing but that `read`.
            if (variable.name != "IFS" || simple.words.empty() || simple.words[0].text != "read")
                for (const argument& value : values)
                    assign(variable.name, value, !simple.words.empty(), where);
        }

        const std::optional<word> piped = piped_text(whole, simple);
        const word* input = piped ? &*piped : nullptr;
        where.fed = earlier.of(simple.feeders);
        for (std::size_t index = simple.feeders.first; index < simple.feeders.last; ++index)
            where.input.may_hold_data |= may_print_data(whole.commands[index]);
        for (const redirection& each : simple.redirections) {
            std::vector<argument> targets;
            expand(each.target, earlier, each.kind != flow::text, targets);
            for (const argument& target : targets) {
                add(each.source, rate_redirection(simple, each, target), where);
                if (each.kind == flow::reads)
                    parts_.push_back({.source = excerpt(each.source),
                                      .host = where.host,
                                      .paths = {named_path::of(target)}});
            }
            if (each.is_input) {
                input = each.kind == flow::text ? &each.target : nullptr;
                where.fed = anything;
                where.input.may_hold_data =
                    !each.target.text.empty() && each.target.text != "/dev/null";
            }
        }
        const argument input_text = input ? value_of(*input, earlier) : argument{};
        where.input.text = input ? &input_text : nullptr;

        std::vector<argument> words;
        words.reserve(simple.words.size());
        for (const word& each : simple.words) {
            const bool is_declared = !words.empty() && is_declaration(simple.words[0].source, each);
            expand(each, earlier, !is_declared, words);
        }
        return walk_words(std::move(words), where);
    }

    /// Bash evaluates a variable's text as an expression, and a subscript in that runs code.
    void walk_arithmetic(const word& expression, const outputs& earlier, const run_context& where) {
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
                const run_context& where) {
        if (!is_name(name))
            return add_opaque(where, "a variable's name that is not plain can run code");
        finding rating = rate_assignment(name, value, is_exported);
        if (!is_exported)
            rating.raise(rate_reading(value));
        add(where.source, std::move(rating), where);
        words_.assign(name, value.as_value());
        if (value.as_value().may_be_text)
            parts_.push_back({.host = where.host,
                              .paths = {named_path::of(value, meaning::text)},
                              .assigns = std::string(name)});
    }

    void export_variable(const argument& word, const run_context& where) {
        const std::size_t equals = word.text.find('=');
        if (word.may_split)
            add_opaque(where, fmt::format("{} could be several words; quote it", word.source));
        assign(std::string_view(word.text).substr(0, equals),
               equals == npos ? unknown_argument(any_word, word.source) : word.from(equals + 1),
               true, where);
    }

    printed walk_words(std::vector<argument> words, run_context where) {
        if (words.empty())
            return {};
        if (++where.depth > max_wrappers) {
            add_opaque(where, fmt::format("it has over {} wrappers", max_wrappers));
            return {};
        }
        if (where.stdin_is_script && reads_part_of_input(words[0].text))
            add_opaque(where, "it could read a part of the script; pass that as an argument");
        const std::span<const argument> arguments = std::span(words).subspan(1);
        invocation found = invoke(words[0], arguments, where.input);
        const printed result = output_of(found.prints, arguments);
        const std::size_t index = parts_.size();
        const bool is_opaque = !words[0].is_literal();
        if (words[0].text != "eval")
            where.is_bash = program_name(words[0].text) == "bash";
        parts_.push_back({excerpt(where.source), std::move(found.rating), std::move(words),
                          std::move(found.roles), where.host, is_opaque, where.wrapper,
                          found.needs_network, std::move(found.paths), found.prefix,
                          found.verb_count, std::move(found.search)});
        if (found.runs_elsewhere) {
            where.host = index;
            words_.enter(unknown_argument(anything, {}));
        }
        xargs_input fed;
        for (embedded& inner : found.inner) {
            const bool is_tail = inner.as == meaning::command || inner.as == meaning::environment;
            where.wrapper = is_tail ? index : npos;
            walk_embedded(std::move(inner), fed, where);
        }
        return result;
    }

    invocation invoke(const argument& program, std::span<const argument> arguments,
                      const standard_input& input) const {
        const std::string_view name = program_name(program.text);
        if (const rule* known = program.is_literal() ? programs_.find(name) : nullptr)
            return read_invocation(*known, arguments, input);
        // An unlisted program, or one outside the system folders, is `unknown`. It is `destructive`
        // if the listed program of the same name would be.
        static const rule unknown_program;
        const rule* same_name = programs_.find(name.substr(name.rfind('/') + 1));
        if (!same_name)
            same_name = programs_.find(name.substr(0, name.find('.'))); // As in mkfs.ext4.
        invocation found =
            read_invocation(same_name ? *same_name : unknown_program, arguments, input);
        // The installed program is worth suggesting only if that would pass.
        const bool has_alternative =
            same_name && has(name, "/") && found.rating.level == risk::read;
        if (found.rating.level <= risk::unknown)
            found.rating = inconclusive(
                fmt::format("{} is not a known program{}", program.source,
                            has_alternative ? "; call the installed one by its name" : ""));
        found.prints = printing::anything;
        return found;
    }

    void walk_embedded(embedded inner, xargs_input& fed, run_context where) {
        std::vector<argument>& words = inner.arguments;
        switch (inner.as) {
        case meaning::folder:
            return words_.enter(words[0]);
        case meaning::variable:
            return assign(words[0].text, unknown_argument(where.fed | any_word, {}), false, where);
        case meaning::assignment:
            return export_variable(words[0], where);
        case meaning::placeholder:
            if (!words[0].is_literal())
                add_opaque(where, "what xargs replaces is not written out");
            fed = {words[0].text, words[0].text.empty()};
            return;
        case meaning::batch:
            fed.appends = true;
            return;
        case meaning::shell:
        case meaning::shell_words:
            where.stdin_is_script |= inner.is_input && has(support::trim(words[0].text), "\n");
            return walk_code(words, where);
        case meaning::environment: {
            auto word = words.begin();
            for (; word != words.end() && has(word->text, "="); ++word)
                export_variable(*word, where);
            words.erase(words.begin(), word);
            if (words.empty())
                add(where.source, inconclusive("it prints every variable, credentials too"), where);
            break;
        }
        case meaning::find_command:
            for (argument& word : words)
                fill_in(word, "{}", any_path);
            if (!words.empty() && words.back().known == 0)
                words.back().may_split = true;
            where.input.text = nullptr;
            break;
        case meaning::xargs_command:
            if (!fed.placeholder.empty())
                for (argument& word : words)
                    fill_in(word, fed.placeholder, where.fed | any_word);
            if (fed.appends)
                words.push_back(unknown_argument(where.fed | any_word, "what xargs adds"));
            where.input.text = nullptr;
            break;
        default:
            break;
        }
        walk_words(std::move(words), where);
    }

    void walk_code(std::span<const argument> words, const run_context& where) {
        std::string code;
        bool is_known = true;
        for (const argument& word : words) {
            is_known &= word.is_literal() || !word.holds.may_be_text;
            for (const char letter : word.text)
                code += letter != mark::hole     ? std::string_view(&letter, 1)
                        : word.holds.may_be_text ? "${1}"
                                                 : "1";
            code += ' ';
        }
        code.pop_back();
        if (!is_known)
            add_opaque(where, "the code that it runs is not all written out; pass values as "
                              "arguments, or use a loop");
        if (where.stdin_is_script && code.size() > smallest_buffer_bytes)
            add_opaque(where,
                       "a command could read a part of so long a script; pass it as an argument");

        code_bytes_ += code.size();
        if (code_bytes_ > max_command_bytes)
            return add_opaque(where, "it nests too much code");
        walk_script(code, where);
    }

    const program_table& programs_;
    expander words_;
    std::vector<part> parts_;
    std::size_t argument_count_ = 0;
    std::size_t code_bytes_ = 0; ///< Given to nested shells.
};

} // namespace

std::vector<part> rate_parts(std::string_view command_line, const program_table& programs,
                             const folder_probe& probe) {
    return walker(programs, probe).run(command_line);
}

} // namespace belay::shell_guard
