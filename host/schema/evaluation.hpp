// One pass of an instance through a schema.
#pragma once

#include "schema/graph.hpp"
#include "schema/validator.hpp"

namespace belay::schema {

/// Use it once. Work and depth are bounded, and beyond a bound the instance is invalid.
class evaluation {
public:
    explicit evaluation(const graph& schema) : graph_(schema) {}

    /// Stops at the first mistake, and writes no message.
    bool fits(const json::value& instance);

    /// The mistakes in an instance that does not fit: at least one.
    std::vector<violation> explain(const json::value& instance);

    /// Takes the same steps as `fits`, so it reaches no bound on an instance that does.
    std::vector<std::string> find_format(const json::value& instance, std::string_view format);

private:
    /// A value and its location. The JSON Pointer is built only when it is needed.
    struct place {
        const json::value& value;
        const place* parent = nullptr;
        std::size_t index = 0; ///< Among the parent's items or members.

        std::string pointer() const;
    };

    /// Which items or members some keyword has covered. Null unless `unevaluated…` will ask.
    using coverage = std::vector<bool>;

    bool check(const node& schema, const place& at, coverage* covered = nullptr);
    bool check_keywords(const node& schema, const place& at, coverage* covered);
    bool check_listed(const node& schema, const place& at);
    bool check_number(const node& schema, const place& at);
    bool check_string(const node& schema, const place& at);
    bool check_array(const node& schema, const place& at, coverage* covered);
    bool check_contains(const node& schema, const place& at, coverage* covered);
    bool check_object(const node& schema, const place& at, coverage* covered);
    bool check_member(const node& schema, const place& at, std::size_t index, coverage* covered);
    bool check_extra(const node& schema, const node& rule, const place& at, std::size_t index);
    bool check_name(const node& rule, const place& at, std::size_t index);
    bool check_logic(const node& schema, const place& at, coverage* covered);
    bool check_union(std::span<const node* const> branches, bool only_one, const place& at,
                     coverage* covered);
    bool check_uncovered(const node& schema, const place& at, const coverage& covered);
    bool check_count(const count_range& range, std::size_t count, std::string_view what,
                     const place& at);

    /// Checks without reporting. A schema that does not match has no side effects.
    bool probe(const node& schema, const place& at, coverage* covered = nullptr);
    std::vector<violation> violations_of(const node& schema, const place& at);
    bool matches(const pattern& expression, std::string_view text, const place& at);
    void give_up(const place& at, std::string_view why);

    /// Always false. `message` is called only if violations are being collected.
    template <class Message>
    bool reject(const place& at, Message message, bool is_unknown_property = false);

    /// Combines one more result into `valid`, and returns whether checking should continue.
    bool should_continue(bool& valid, bool verdict) const;

    const graph& graph_;
    std::int64_t work_left_ = work_limit;
    int depth_ = 0;
    std::optional<violation> given_up_;
    std::vector<violation>* violations_ = nullptr;
    std::string_view wanted_format_;
    std::vector<std::string> formatted_;
};

} // namespace belay::schema
