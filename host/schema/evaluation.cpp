#include "schema/evaluation.hpp"

#include "schema/messages.hpp"
#include "schema/pointer.hpp"

#include <algorithm>
#include <utility>

namespace belay::schema {
namespace {

constexpr int max_depth = 1000;
constexpr std::int64_t work_of_a_schema = 8;
constexpr std::int64_t work_of_a_message = 2000;

const json::key_value_pair& member_at(const json::value& object, std::size_t index) {
    return object.get_object().begin()[index];
}

std::size_t child_count(const json::value& value) {
    if (value.is_array())
        return value.get_array().size();
    return value.is_object() ? value.get_object().size() : 0;
}

void cover(std::vector<bool>* covered, std::size_t index) {
    if (covered)
        (*covered)[index] = true;
}

void cover_all(std::vector<bool>* covered, const std::vector<bool>& more) {
    for (std::size_t index = 0; index < more.size(); ++index)
        if (more[index])
            cover(covered, index);
}

} // namespace

bool evaluation::fits(const json::value& instance) {
    return check(graph_.nodes.front(), {instance}) && !given_up_ && work_left_ >= 0;
}

std::vector<violation> evaluation::explain(const json::value& instance) {
    std::vector<violation> found = violations_of(graph_.nodes.front(), {instance});
    if (found.empty())
        give_up({instance}, "it takes too much work");
    if (given_up_)
        found.push_back(*given_up_);
    return found;
}

std::vector<std::string> evaluation::find_format(const json::value& instance,
                                                 std::string_view format) {
    wanted_format_ = format;
    fits(instance);
    return std::move(formatted_);
}

std::string evaluation::place::pointer() const {
    if (!parent)
        return "";
    return parent->value.is_array()
               ? child_pointer(parent->pointer(), index)
               : child_pointer(parent->pointer(), member_at(parent->value, index).key());
}

template <class Message>
bool evaluation::reject(const place& at, Message message, bool is_unknown_property) {
    if (violations_ && !given_up_ && violations_->size() < max_violations) {
        work_left_ -= work_of_a_message;
        violations_->push_back({at.pointer(), message(), is_unknown_property});
    }
    return false;
}

bool evaluation::should_continue(bool& valid, bool verdict) const {
    valid = valid && verdict;
    return !given_up_ && (valid || (violations_ && violations_->size() < max_violations));
}

void evaluation::give_up(const place& at, std::string_view why) {
    if (!given_up_)
        given_up_ = {at.pointer(),
                     fmt::format("cannot be checked, as {}; send a smaller or simpler value", why)};
}

bool evaluation::matches(const pattern& expression, std::string_view text, const place& at) {
    const result<bool> found = expression.matches(text, work_left_);
    if (!found)
        give_up(at, found.error().message);
    return found && *found;
}

bool evaluation::probe(const node& schema, const place& at, coverage* covered) {
    std::vector<violation>* const reported = std::exchange(violations_, nullptr);
    const std::size_t formatted = formatted_.size();
    coverage own(covered ? covered->size() : 0);
    const bool valid = check(schema, at, covered ? &own : nullptr);
    if (valid)
        cover_all(covered, own);
    else
        formatted_.resize(formatted);
    violations_ = reported;
    return valid;
}

std::vector<violation> evaluation::violations_of(const node& schema, const place& at) {
    std::vector<violation> found;
    std::vector<violation>* const reported = std::exchange(violations_, &found);
    check(schema, at);
    violations_ = reported;
    return found;
}

bool evaluation::check(const node& schema, const place& at, coverage* covered) {
    work_left_ -= work_of_a_schema + static_cast<std::int64_t>(child_count(at.value));
    if (work_left_ < 0)
        give_up(at, "it takes too much work");
    if (depth_ >= max_depth)
        give_up(at, "it is nested too deeply");
    if (given_up_)
        return false;
    if ((schema.types & type_of(at.value)) == 0)
        return reject(at, [&] { return messages::wrong_type(schema.types, at.value); });

    ++depth_;
    bool valid = true;
    if (schema.unevaluated_items || schema.unevaluated_properties) {
        coverage own(child_count(at.value));
        if (should_continue(valid, check_keywords(schema, at, &own)))
            should_continue(valid, check_uncovered(schema, at, own));
        if (at.value.is_array() ? schema.unevaluated_items : schema.unevaluated_properties)
            own.assign(own.size(), true);
        cover_all(covered, own);
    } else {
        valid = check_keywords(schema, at, covered);
    }
    --depth_;
    return valid;
}

bool evaluation::check_keywords(const node& schema, const place& at, coverage* covered) {
    if (!check_listed(schema, at))
        return false;
    bool valid = true;
    if (at.value.is_string())
        valid = check_string(schema, at);
    else if (at.value.is_number())
        valid = check_number(schema, at);
    else if (at.value.is_array())
        valid = check_array(schema, at, covered);
    else if (at.value.is_object())
        valid = check_object(schema, at, covered);
    return should_continue(valid, true) && check_logic(schema, at, covered) && valid;
}

bool evaluation::check_listed(const node& schema, const place& at) {
    const auto is_among = [&](std::span<const json::value> allowed) {
        work_left_ -= 2 * std::ssize(allowed);
        return std::ranges::any_of(allowed, [&](auto& one) { return equal(one, at.value); }) ||
               reject(at, [&] { return messages::not_listed(allowed, at.value); });
    };
    return (!schema.constant || is_among({schema.constant, 1})) &&
           (!schema.choices || is_among({schema.choices->data(), schema.choices->size()}));
}

bool evaluation::check_count(const count_range& range, std::size_t count, std::string_view what,
                             const place& at) {
    return range.holds(count) ||
           reject(at, [&] { return messages::wrong_count(range, count, what); });
}

bool evaluation::check_number(const node& schema, const place& at) {
    const long double number = number_of(at.value);
    for (const number_bound& bound : schema.bounds) {
        const long double limit = number_of(*bound.limit);
        if (number == limit ? bound.is_exclusive : (number > limit) == bound.is_upper)
            return reject(at, [&] { return messages::out_of_bounds(bound, at.value); });
    }
    return !schema.multiple_of || is_multiple(number, number_of(*schema.multiple_of)) ||
           reject(at, [&] {
               return fmt::format("expected a multiple of {}, got {}",
                                  describe_value(*schema.multiple_of), describe_value(at.value));
           });
}

bool evaluation::check_string(const node& schema, const place& at) {
    const std::string_view text = at.value.get_string();
    if (!wanted_format_.empty() && schema.format == wanted_format_)
        formatted_.push_back(at.pointer());
    // A character has one to four bytes, so the byte count is usually enough to decide.
    if (text.size() > schema.length.max || text.size() / 4 < schema.length.min) {
        work_left_ -= std::ssize(text) / 4;
        if (!check_count(schema.length, count_characters(text), "character(s)", at))
            return false;
    }
    return !schema.text_pattern || matches(*schema.text_pattern, text, at) || reject(at, [&] {
        return fmt::format("expected a string that matches {}, got {}",
                           schema.text_pattern->expression(), describe_value(at.value));
    });
}

bool evaluation::check_logic(const node& schema, const place& at, coverage* covered) {
    bool valid = true;
    for (const node* base : schema.all_of)
        if (!should_continue(valid, check(*base, at, covered)))
            return false;
    if (!schema.any_of.empty() &&
        !should_continue(valid, check_union(schema.any_of, false, at, covered)))
        return false;
    if (!schema.one_of.empty() &&
        !should_continue(valid, check_union(schema.one_of, true, at, covered)))
        return false;
    if (schema.negated && probe(*schema.negated, at))
        return reject(at, [&] { return messages::ruled_out(*schema.negated, at.value); });
    if (!schema.condition)
        return valid;
    const node* branch = probe(*schema.condition, at, covered) ? schema.then : schema.otherwise;
    return (!branch || check(*branch, at, covered)) && valid;
}

bool evaluation::check_union(std::span<const node* const> branches, bool only_one, const place& at,
                             coverage* covered) {
    // Every matching branch contributes evaluated properties and string formats.
    const bool needs_all = only_one || covered || graph_.has_formats;
    std::size_t fitting = 0;
    for (const node* branch : branches)
        if ((fitting == 0 || needs_all) && probe(*branch, at, covered))
            ++fitting;
    if (fitting > 1 && only_one)
        return reject(at, [&] {
            return fmt::format("expected exactly one of the allowed forms, got {} that fits {}",
                               describe_value(at.value), fitting);
        });
    if (fitting == 0 && violations_ && !given_up_) {
        work_left_ -= work_of_a_message;
        const auto check_branch = [&](const node& branch) { return violations_of(branch, at); };
        for (violation& found :
             messages::no_branch_fits(branches, at.value, at.pointer(), check_branch))
            violations_->push_back(std::move(found));
    }
    return fitting > 0;
}

bool evaluation::check_array(const node& schema, const place& at, coverage* covered) {
    const json::array& items = at.value.get_array();
    count_range allowed = schema.item_count;
    if (schema.items && schema.items->types == 0)
        allowed.max = std::min(allowed.max, schema.prefix_items.size());
    bool valid = true;
    if (!should_continue(valid, check_count(allowed, items.size(), "item(s)", at)))
        return false;
    for (std::size_t index = 0; index < std::min(items.size(), allowed.max); ++index) {
        const node* rule =
            index < schema.prefix_items.size() ? schema.prefix_items[index] : schema.items;
        if (!rule)
            break;
        cover(covered, index);
        if (!should_continue(valid, check(*rule, {items[index], &at, index})))
            return false;
    }
    if (const auto repeat = schema.unique_items ? find_repeat(items, work_left_) : std::nullopt)
        return reject({items[repeat->second], &at, repeat->second}, [&] {
            return fmt::format("expected unique items, got a repeat of item {}", repeat->first);
        });
    return (!schema.contains || check_contains(schema, at, covered)) && valid;
}

bool evaluation::check_contains(const node& schema, const place& at, coverage* covered) {
    const json::array& items = at.value.get_array();
    std::size_t count = 0;
    for (std::size_t index = 0; index < items.size(); ++index) {
        if (probe(*schema.contains, {items[index], &at, index})) {
            cover(covered, index);
            ++count;
        }
    }
    return check_count(schema.contains_count, count, "item(s) that fit `contains`", at);
}

bool evaluation::check_object(const node& schema, const place& at, coverage* covered) {
    const json::object& members = at.value.get_object();
    work_left_ -= 2 * (std::ssize(schema.required) + std::ssize(schema.dependent_required) +
                       std::ssize(schema.dependent_schemas));
    bool valid = check_count(schema.property_count, members.size(), "properties", at);
    for (const std::string_view name : schema.required)
        if (!members.contains(name))
            valid = reject(at, [&] { return messages::missing_property(schema, name); });
    for (const auto& rule : schema.dependent_required)
        if (members.contains(rule.first) && !members.contains(rule.second))
            valid = reject(at, [&] {
                return fmt::format("{}, which \"{}\" needs",
                                   messages::missing_property(schema, rule.second), rule.first);
            });

    // Scalars first: a wrong tag then ends a union's branch before it has recursed.
    for (const bool structured : {false, true})
        for (std::size_t index = 0; index < members.size() && should_continue(valid, true); ++index)
            if (member_at(at.value, index).value().is_structured() == structured)
                should_continue(valid, check_member(schema, at, index, covered));
    for (const auto& [name, rule] : schema.dependent_schemas)
        if (should_continue(valid, true) && members.contains(name))
            should_continue(valid, check(*rule, at, covered));
    return valid;
}

bool evaluation::check_member(const node& schema, const place& at, std::size_t index,
                              coverage* covered) {
    const json::key_value_pair& member = member_at(at.value, index);
    const place inner{member.value(), &at, index};
    bool valid = !schema.property_names || check_name(*schema.property_names, at, index);
    const node* rule = schema.property(member.key());
    bool is_known = rule != nullptr;
    if (rule)
        valid = check(*rule, inner) && valid;
    for (const auto& [expression, pattern_rule] : schema.pattern_properties) {
        if (matches(expression, member.key(), inner)) {
            is_known = true;
            valid = check(*pattern_rule, inner) && valid;
        }
    }
    if (is_known || schema.additional_properties)
        cover(covered, index);
    if (!is_known && schema.additional_properties)
        valid = check_extra(schema, *schema.additional_properties, at, index) && valid;
    return valid;
}

bool evaluation::check_extra(const node& schema, const node& rule, const place& at,
                             std::size_t index) {
    const json::key_value_pair& member = member_at(at.value, index);
    const place inner{member.value(), &at, index};
    if (rule.types != 0)
        return check(rule, inner);
    const auto message = [&] {
        return messages::unknown_property(schema, at.value.get_object(), member.key());
    };
    return reject(inner, message, true);
}

bool evaluation::check_name(const node& rule, const place& at, std::size_t index) {
    const json::value name(member_at(at.value, index).key());
    const place inner{name, &at, index};
    work_left_ -= std::ssize(name.get_string()) / 4;
    const std::size_t formatted = formatted_.size();
    const bool valid = probe(rule, inner);
    formatted_.resize(formatted); // A pointer cannot name a key.
    return valid || reject(inner, [&] {
               const std::vector<violation> why = violations_of(rule, inner);
               return "the name is not valid" + (why.empty() ? "" : ": " + why.front().message);
           });
}

bool evaluation::check_uncovered(const node& schema, const place& at, const coverage& covered) {
    bool valid = true;
    for (std::size_t index = 0; index < covered.size() && should_continue(valid, true); ++index) {
        if (covered[index])
            continue;
        if (at.value.is_array() && schema.unevaluated_items)
            should_continue(
                valid, check(*schema.unevaluated_items, {at.value.get_array()[index], &at, index}));
        else if (at.value.is_object() && schema.unevaluated_properties)
            should_continue(valid, check_extra(schema, *schema.unevaluated_properties, at, index));
    }
    return valid;
}

} // namespace belay::schema
