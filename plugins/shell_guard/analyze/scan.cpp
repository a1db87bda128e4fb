#include "analyze/scan.hpp"

#include "support/text/ascii.hpp"

#include <fmt/core.h>

#include <utility>

namespace belay::shell_guard {
namespace {

const rule* find_verb(const rule& parent, std::string_view word) {
    const auto found = std::ranges::find_if(
        parent.verbs, [&](const rule& verb) { return verb.names.covers(word); });
    return found == parent.verbs.end() ? nullptr : &*found;
}

bool is_harmless(const effect& does) {
    return does.level == risk::read && !does.becomes && does.as <= meaning::text &&
           does.values.empty();
}

class scanner {
public:
    scanner(const rule& program, std::span<const argument> arguments) : arguments_(arguments) {
        result_.path.push_back(&program);
        result_.roles.resize(arguments.size(), role::operand);
    }

    scanned run() {
        if (style() == option_style::tar && !arguments_.empty() && arguments_[0].is_literal() &&
            !arguments_[0].text.starts_with('-'))
            read_bundle(next(role::option));
        while (at_ < arguments_.size())
            read_next();
        return std::move(result_);
    }

private:
    const rule& current() const { return *result_.path.back(); }
    option_style style() const { return result_.path[0]->style; }
    bool expects_verb() const { return !current().verbs.empty() && result_.operands.empty(); }
    bool is_wrapper() const {
        return !current().operands.empty() && takes_the_rest(current().operands.back().as);
    }

    const argument& next(role as) {
        result_.roles[at_] = as;
        return arguments_[at_++];
    }

    void read_next() {
        const argument& word = arguments_[at_];
        const bool follows_unlisted = std::exchange(after_unlisted_, false);
        may_be_value_ = follows_unlisted || std::exchange(after_vanishing_, false);
        const bool is_dashed = word.text.size() > 1 && word.text[0] == '-';
        const bool starts_test = is_wrapper() && current().operands[0].as == meaning::test;
        if (has_ended_ || starts_test || !is_dashed)
            return read_operand(follows_unlisted);
        if (word.text == "--")
            return read_separator();
        check_added_options(word);
        if (word.text.starts_with("--") || style() == option_style::words)
            read_long(next(role::option));
        else
            read_cluster(next(role::option));
    }

    void read_separator() {
        next(role::option);
        if (const option* listed = find_exact("--"))
            result_.options.push_back({.listed = listed});
        if (expects_verb())
            result_.unrecognized.raise(inconclusive("after -- a verb may be an operand"));
        if (style() == option_style::words) // find goes on reading its expression.
            return;
        // If this is an unlisted option's value, real options may follow.
        has_ended_ = !may_be_value_;
        has_separator_ = true;
    }

    template <class Test>
    const option* find_option(Test test) const {
        for (std::size_t depth = result_.path.size(); depth-- > 0;)
            for (const option& listed : result_.path[depth]->options)
                if (test(listed))
                    return &listed;
        return nullptr;
    }

    const option* find_exact(std::string_view name) const {
        const auto is_named = [&](const option& listed) {
            return listed.name.back() == '*' ? fits(name, listed.name) : listed.name == name;
        };
        if (expects_verb())
            for (const option& listed : current().before_verb)
                if (is_named(listed))
                    return &listed;
        return find_option(is_named);
    }

    void read_long(const argument& word) {
        const std::size_t equals = word.text.find('=');
        std::string_view name = std::string_view(word.text).substr(0, equals);
        if (word.known < name.size())
            return note_dynamic(word);
        if (style() == option_style::words && name.starts_with("--"))
            name.remove_prefix(1);
        const std::size_t attached = equals == npos ? npos : equals + 1;
        if (const option* listed = find_exact(name))
            return use(*listed, word, attached, true);
        if ((word.text == "--help" || word.text == "--version") && at_ == result_.path.size() &&
            at_ == arguments_.size() && (at_ == 1 || is_help_safe_)) {
            result_.asks_for_help = true;
            return;
        }
        // Most programs take any unique start of a long option.
        const option* longer = find_option([&](const option& listed) {
            return word.text.starts_with("--") && listed.name.starts_with(name) &&
                   !is_harmless(*listed.does);
        });
        if (longer)
            use(*longer, word, attached, false);
        note_unlisted(name, equals == npos);
    }

    void read_cluster(const argument& word) {
        if (const option* whole = word.text.size() > 2 ? find_exact(word.text) : nullptr)
            return use(*whole, word, npos, true);
        for (std::size_t at = 1; at < word.text.size(); ++at) {
            if (at >= word.known)
                return note_dynamic(word);
            const std::string name{'-', word.text[at]};
            const option* listed = find_exact(name);
            const bool is_last = at + 1 == word.text.size();
            if (!listed) {
                note_unlisted(name, is_last);
                may_be_value_ = true;
            } else if (listed->takes == arity::none) {
                use(*listed, word, npos, is_last || word.text[at + 1] != '=');
            } else {
                return use(*listed, word, is_last ? npos : at + 1, true);
            }
        }
    }

    /// tar's first argument: letters whose values follow in their order.
    void read_bundle(const argument& word) {
        for (const char letter : word.text) {
            const std::string name{'-', letter};
            if (const option* listed = find_exact(name))
                use(*listed, word, npos, true);
            else
                note_unlisted(name, false);
        }
    }

    /// `attached` is where the value begins in the option's own word.
    void use(const option& listed, const argument& word, std::size_t attached, bool is_exact) {
        const role as = expects_verb() && is_harmless(*listed.does) ? role::global : role::option;
        result_.roles[at_ - 1] = as;
        used_option used{.listed = &listed, .is_certain = is_exact && !may_be_value_};
        if (listed.does->as == meaning::find_command) {
            read_find_command(used.values);
        } else if (attached != npos) {
            used.values.push_back(word.from(attached));
            result_.may_be_negated |= listed.takes == arity::none;
        } else if (listed.takes == arity::value && at_ < arguments_.size()) {
            const argument& value = used.values.emplace_back(next(as));
            if (may_be_value_ && (value.may_be_option || value.text.starts_with('-')))
                note_dynamic(value);
            check_added_options(value);
            after_vanishing_ = value.may_vanish;
        }
        if (!used.values.empty() && listed.does->as != meaning::find_command)
            check_position(used.values[0], true);
        if (listed.does->becomes && used.is_certain)
            operands_ = &listed.does->operands;
        result_.options.push_back(std::move(used));
    }

    void read_find_command(std::vector<argument>& command) {
        while (at_ < arguments_.size()) {
            const argument& word = next(role::option);
            if (word.text == ";" || (word.text == "+" && arguments_[at_ - 2].text == "{}"))
                return;
            if (word.may_be_option || word.may_add_options ||
                (word.known == 0 && word.text.size() == 1))
                note_dynamic(word); // It could be the `;`.
            command.push_back(word);
        }
    }

    void read_operand(bool follows_unlisted) {
        const std::size_t position = at_;
        const argument& word = next(follows_unlisted ? role::maybe_value : role::operand);
        if (expects_verb() && read_verb(word, follows_unlisted))
            return;
        const effect* does =
            effect_at(operands_ ? *operands_ : current().operands, result_.operands.size());
        result_.operands.push_back(position);
        if (does && takes_the_rest(does->as)) {
            at_ = arguments_.size();
            return;
        }
        if (!has_ended_ && !has_separator_) {
            if (word.may_be_option)
                note_dynamic(word);
            check_added_options(word);
        }
        check_position(word, false);
        has_ended_ |= result_.any(&rule::options_first) && !follows_unlisted;
    }

    /// False if the word is an operand after all.
    bool read_verb(const argument& word, bool follows_unlisted) {
        const std::string name =
            result_.any(&rule::ignores_case) ? support::lower_case(word.text) : word.text;
        const rule* verb = word.is_literal() ? find_verb(current(), name) : nullptr;
        if (!verb && !(word.is_literal() && current().groups.covers(name))) {
            if (current().operands.empty() || !word.is_literal())
                result_.unrecognized.raise(
                    inconclusive(fmt::format("{} is not a known verb", word.source)));
            // The word may be an unlisted group or an option's value, so keep looking for a riskier
            // verb.
            return follows_unlisted || !current().groups.patterns().empty();
        }
        has_ended_ |= result_.any(&rule::options_first);
        if (!verb)
            return true;
        // If an earlier variable is empty, its option consumes this word, and a later word becomes
        // the verb.
        if (std::exchange(may_shift_, false) &&
            std::ranges::any_of(arguments_.subspan(at_), [&](const argument& later) {
                const rule* other = find_verb(current(), later.text);
                return other && other->level != risk::read;
            }))
            result_.unrecognized.raise(
                inconclusive("an unquoted variable could move the verb; quote it"));
        is_help_safe_ = (result_.path.size() == 1 || is_help_safe_) && !has_ended_ &&
                        verb->names.patterns()[0] != "*";
        for (used_option& earlier : result_.options) // `--list` must not excuse a later verb.
            earlier.is_certain = false;
        operands_ = nullptr;
        result_.path.push_back(verb);
        return true;
    }

    /// Before a verb or a wrapped command, a word must be exactly one word.
    void check_position(const argument& word, bool is_value) {
        if (!expects_verb() && !is_wrapper())
            return;
        may_shift_ |= word.may_vanish;
        const bool is_anchored = result_.any(&rule::runs_elsewhere) &&
                                 std::ranges::any_of(arguments_.subspan(at_),
                                                     [](auto& each) { return each.text == "--"; });
        const bool is_host = !is_value && result_.any(&rule::runs_elsewhere);
        if (!is_anchored && (word.may_split || (word.may_vanish && is_wrapper() && !is_host)))
            result_.unrecognized.raise(inconclusive(
                fmt::format("{} could be several words or none; quote it", word.source)));
    }

    void check_added_options(const argument& word) {
        if (word.may_add_options)
            note_dynamic(word);
    }

    void note_dynamic(const argument& word) {
        result_.may_be_negated = true;
        if (result_.any(&rule::has_risky_options) || expects_verb() || is_wrapper())
            result_.unrecognized.raise(inconclusive(fmt::format(
                "{} could turn into an option; write the value out, or quote it and put ./ or -- "
                "before it",
                word.source)));
    }

    void note_unlisted(std::string_view name, bool may_take_value) {
        after_unlisted_ = may_take_value;
        result_.may_be_negated |= name.starts_with("--no-");
        if (result_.any(&rule::is_strict) || expects_verb() || is_wrapper())
            result_.unrecognized.raise(inconclusive(fmt::format(
                "the option {} is not known{}", name, expects_verb() ? " before the verb" : "")));
    }

    std::span<const argument> arguments_;
    scanned result_;
    const std::vector<effect>* operands_ = nullptr; ///< Overrides the rule's operands.
    std::size_t at_ = 0;
    bool has_ended_ = false; ///< No more options.
    bool has_separator_ = false;
    bool after_unlisted_ = false;  ///< The previous word was an unlisted option.
    bool after_vanishing_ = false; ///< The previous value may expand to no word.
    bool may_be_value_ = false;    ///< This option may be the previous one's value.
    bool may_shift_ = false;       ///< A word before the verb may expand to no word.
    bool is_help_safe_ = false;
};

} // namespace

scanned scan(const rule& program, std::span<const argument> arguments) {
    return scanner(program, arguments).run();
}

} // namespace belay::shell_guard
