#include "analyze/invocation.hpp"

#include "support/text/ascii.hpp"

#include "analyze/languages.hpp"
#include "analyze/requests.hpp"
#include "analyze/scan.hpp"
#include "analyze/searches.hpp"
#include "analyze/surroundings.hpp"

#include <fmt/format.h>

namespace belay::shell_guard {
namespace {

constexpr std::size_t max_suggested_verbs = 6;

std::string_view consequence(risk level) {
    switch (level) {
    case risk::write:
        return "makes changes";
    case risk::destructive:
        return "can lose data or take something down";
    default:
        return "can run code or show credentials";
    }
}

/// Such as "; verbs that only read: get, list".
std::string reading_verbs(const rule& parent) {
    std::vector<std::string_view> names;
    for (const rule& verb : parent.verbs)
        for (const std::string_view name : verb.names.patterns())
            if (verb.level == risk::read && verb.verbs.empty() && verb.operands.empty() &&
                name != "*" && names.size() < max_suggested_verbs)
                names.push_back(name);
    return names.empty() ? "" : fmt::format("; verbs that only read: {}", fmt::join(names, ", "));
}

finding rate_code(meaning language, const argument& code) {
    std::string text = code.text;
    std::ranges::replace(text, mark::hole, '1');
    finding result = language == meaning::sql   ? rate_sql(text)
                     : language == meaning::sed ? rate_sed(text)
                     : language == meaning::awk ? rate_awk(text)
                                                : rate_foreign_code(text);
    if (!code.is_literal() && code.holds.may_be_text)
        result.raise(
            inconclusive(fmt::format("the code in {} is not all written out", code.source)));
    return result;
}

/// `test -v 'a[$(code)]'` evaluates the subscript.
finding rate_test(std::span<const argument> words) {
    for (std::size_t at = 0; at < words.size(); ++at) {
        const bool may_ask = words[at].text == "-v" || words[at].may_be_option;
        const bool may_subscript =
            at + 1 < words.size() && (!words[at + 1].is_literal() || has(words[at + 1].text, "["));
        if ((may_ask && may_subscript) || words[at].may_add_options)
            return inconclusive(fmt::format(
                "{} could make the test evaluate code; quote it, or use [[ ]]", words[at].source));
    }
    return {};
}

class invocation_rater {
public:
    invocation_rater(const rule& program, std::span<const argument> arguments)
        : arguments_(arguments), found_(scan(program, arguments)), leaf_(*found_.path.back()),
          operands_(&leaf_.operands) {}

    invocation run(const standard_input& input) {
        result_.roles = std::move(found_.roles);
        if (found_.asks_for_help && found_.path[0]->answers_help)
            return std::move(result_);
        for (const rule* step : found_.path)
            result_.needs_network = step->needs_network.value_or(result_.needs_network);
        for (const used_option& used : found_.options)
            apply(*used.listed->does, used.values, {used.listed->name, true, used.is_certain});
        apply_operands();
        if (leaf_.input == meaning::sent) {
            if (input.may_hold_data)
                result_.rating.raise(
                    inconclusive("it sends its input to the server; give it </dev/null"));
        } else if (input.text && leaf_.input != meaning::data) {
            interpret(leaf_.input, {input.text, 1});
            if (leaf_.input == meaning::shell)
                result_.inner.back().is_input = true;
            replaced_ = replaced_.value_or(risk::read);
        }
        find_prefix();
        result_.search = search_of(found_);
        finding rating = own_rating();
        rating.raise(std::move(result_.rating));
        if (found_.unrecognized.level != risk::read && !leaf_.verbs.empty())
            found_.unrecognized.why += reading_verbs(leaf_);
        // An unrecognized verb is a more useful reason than the program's own risk.
        if (found_.unrecognized.level != risk::read && found_.unrecognized.level >= rating.level)
            rating = std::move(found_.unrecognized);
        result_.rating = std::move(rating);
        result_.prints = prints_.value_or(leaf_.prints);
        result_.runs_elsewhere = found_.any(&rule::runs_elsewhere);
        return std::move(result_);
    }

private:
    /// The option or operand that an effect belongs to.
    struct subject {
        std::string_view name;
        bool is_option = false;
        bool is_certain = true;
    };

    /// Call it while `result_.rating` holds only what the options and operands add.
    void find_prefix() {
        const risk added = std::max(result_.rating.level, replaced_.value_or(risk::read));
        const risk covered = result_.needs_network ? leaf_.level : risk::write;
        if (has_code_ || added > std::min(covered, risk::write) || leaf_.level == risk::destructive)
            return;
        const rule& program = *found_.path[0];
        if (program.options_first && program.verbs.empty()) {
            result_.prefix = prefix_form::script;
            return;
        }
        // If an option comes between the verbs, there is no prefix: the words before the option
        // would cover other verbs too.
        std::size_t& count = result_.verb_count;
        const std::size_t first_operand =
            found_.operands.empty() ? arguments_.size() : found_.operands[0];
        while (count < first_operand && result_.roles[count] == role::operand &&
               arguments_[count].is_literal())
            ++count;
        const bool lacks_verb = !leaf_.verbs.empty() && count == first_operand &&
                                count < arguments_.size() && count + 1 == found_.path.size();
        if (lacks_verb && arguments_[count].is_literal() && leaf_.level == risk::unknown)
            ++count; // One that is not known, such as `test` in `go test`.
        else if (count + 1 < found_.path.size() || !leaf_.verbs.empty())
            return;
        result_.prefix = prefix_form::verbs;
    }

    void read_file(const argument& path) {
        if (!path.is_literal() || !is_npm_config(path.text)) // The guard looks at that one.
            result_.rating.raise(rate_reading(path));
        note_path(path, meaning::input);
    }

    void note_path(const argument& path, meaning as) {
        result_.paths.push_back(named_path::of(path, as));
    }

    finding own_rating() const {
        const risk level = replaced_.value_or(leaf_.level);
        if (level == risk::read)
            return {};
        if (!leaf_.why.empty() && level == leaf_.level)
            return {level, std::string(leaf_.why)};
        const std::size_t depth = found_.path.size();
        return {level, fmt::format("it {}{}", consequence(level),
                                   depth > 1 ? reading_verbs(*found_.path[depth - 2]) : "")};
    }

    void apply_operands() {
        const std::vector<effect>& effects = *operands_;
        for (std::size_t index = 0; index < found_.operands.size(); ++index) {
            const std::span<const argument> rest = arguments_.subspan(found_.operands[index]);
            const effect* does = effect_at(effects, index);
            const bool is_data = !does || does->as == meaning::data;
            if (is_data && !found_.any(&rule::opens_no_files))
                read_file(rest[0]);
            if (!does)
                continue;
            apply(*does, takes_the_rest(does->as) ? rest : rest.first(1), {rest[0].source});
            if (takes_the_rest(does->as))
                return;
            // If the operand splits into several words, it also fills the next position.
            const effect* after = effect_at(effects, index + 1);
            if (rest[0].may_split && after != does && !takes_the_rest(after->as))
                apply(*after, rest.first(1), {rest[0].source, false, false});
        }
    }

    void apply(const effect& does, std::span<const argument> values, const subject& about) {
        if (does.level != risk::read && !is_exempt(does.unless))
            result_.rating.raise(
                {does.level, !does.why.empty()
                                 ? std::string(does.why)
                                 : fmt::format("with {} {} it {}",
                                               about.is_option ? "the option" : "the operand",
                                               about.name, consequence(does.level))});
        result_.needs_network |= does.needs_network;
        if (does.prints)
            prints_ = std::min(prints_.value_or(*does.prints), *does.prints);
        if (does.becomes)
            replace_risk(does, about);
        if (values.empty()) {
            if (does.as == meaning::placeholder || does.as == meaning::batch)
                result_.inner.push_back({does.as, {{.text = "{}"}}});
            return;
        }
        interpret(does.as, values);
        apply_values(does, values[0], about);
    }

    /// Whether one of these words is an option of the command, or its only operand.
    bool is_exempt(const word_list& exemptions) const {
        if (exemptions.patterns().empty() || found_.may_be_negated)
            return false;
        if (found_.operands.size() == 1) {
            const std::string& operand = arguments_[found_.operands[0]].text;
            if (!operand.starts_with('-') && exemptions.covers(operand))
                return true;
        }
        return std::ranges::any_of(found_.options, [&](const used_option& used) {
            const std::string value = used.values.empty() ? "" : '=' + used.values[0].text;
            return used.is_certain && exemptions.covers(std::string(used.listed->name) + value);
        });
    }

    void replace_risk(const effect& does, const subject& about) {
        const bool lowers = *does.becomes <= leaf_.level;
        if (lowers && (!about.is_certain || (found_.may_be_negated && about.is_option)))
            return;
        replaced_ = std::max(replaced_.value_or(risk::read), *does.becomes);
        operands_ = &does.operands;
    }

    void apply_values(const effect& does, const argument& value, const subject& about) {
        if (does.values.empty())
            return;
        argument folded = value;
        if (found_.any(&rule::ignores_case))
            folded.text = support::lower_case(value.text);
        for (const effect& choice : does.values) {
            if (choice.names.covers(folded.text))
                return apply(choice, {&value, 1}, about);
            const bool may_fit = !value.is_literal() && !does.trusts_dynamic &&
                                 std::ranges::any_of(choice.names.patterns(), [&](auto pattern) {
                                     return folded.may_fit(pattern);
                                 });
            if (may_fit && (choice.level != risk::read || choice.as > meaning::text))
                result_.rating.raise(inconclusive(
                    fmt::format("what it does depends on {}; write the value out", value.source)));
        }
    }

    void interpret(meaning as, std::span<const argument> values) {
        const argument& value = values[0];
        switch (as) {
        case meaning::data:
        case meaning::text:
            return;
        case meaning::input:
            return read_file(value);
        case meaning::sent:
            return result_.rating.raise(rate_request(value));
        case meaning::revision:
            note_path(value, as);
            return result_.rating.raise(looks_like_file(value) ? discards_changes(value.text)
                                                               : finding{});
        case meaning::folder:
            note_path(value, as);
            result_.rating.raise(rate_entering(value));
            result_.inner.push_back({as, {value}});
            return;
        case meaning::output:
            return result_.rating.raise(value.text == "-" ? finding{} : rate_writing(value, false));
        case meaning::target:
            if (is_system_critical(value))
                result_.rating.raise(
                    {risk::destructive, fmt::format("the machine depends on {}", value.source)});
            return;
        case meaning::sql:
        case meaning::sed:
        case meaning::awk:
        case meaning::code:
            has_code_ |= as == meaning::code;
            return result_.rating.raise(rate_code(as, value));
        case meaning::test:
            return result_.rating.raise(rate_test(values));
        case meaning::printed:
            return result_.rating.raise(rate_printing(value));
        default:
            result_.inner.push_back({as, {values.begin(), values.end()}});
        }
    }

    std::span<const argument> arguments_;
    scanned found_;
    const rule& leaf_;
    const std::vector<effect>* operands_;
    std::optional<risk> replaced_;
    std::optional<printing> prints_;
    bool has_code_ = false;
    invocation result_;
};

} // namespace

invocation read_invocation(const rule& program, std::span<const argument> arguments,
                           const standard_input& input) {
    return invocation_rater(program, arguments).run(input);
}

} // namespace belay::shell_guard
