// jq expressions as conditions on a JSON value. They cannot read files or the environment.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <memory>
#include <span>
#include <stop_token>

namespace belay::policy {

/// How many of an expression's outputs were true, which in jq is anything but false and null.
enum class truth { none, some, all };

/// Several expressions in one jq program, since each compilation takes libjq 1.6 about 30 ms.
/// One thread at a time.
class jq_conditions {
public:
    /// A failure has jq's message, but not which expression it is about.
    static result<jq_conditions> compile(std::span<const std::string> expressions);

    /// What the expressions are evaluated on from now on.
    void set_input(const json::object& input);

    /// Fails if the expression raises an error, gives the result of an assignment, or is stopped.
    result<truth> evaluate(std::size_t index, const std::stop_token& stop);

private:
    struct state;
    jq_conditions();

    std::unique_ptr<state, void (*)(state*)> state_;
};

} // namespace belay::policy
