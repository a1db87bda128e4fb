// Regular expressions for schemas and matchers: PCRE2 with a limit on its work.
#pragma once

#include "support/result.hpp"

#include <cstdint>
#include <memory>

namespace belay::schema {

/// The work that one match or one validation may do. A unit is about one step of a match.
inline constexpr std::int64_t work_limit = 50'000'000;

/// An expression in ECMAScript's dialect. Cheap to copy.
class pattern {
public:
    enum class anchoring { anywhere, whole_text };

    static result<pattern> compile(std::string_view expression, anchoring where);

    /// Fails if the match takes too much work to decide.
    result<bool> matches(std::string_view text) const;

    /// The same, but takes the work from an allowance that several matches share.
    result<bool> matches(std::string_view text, std::int64_t& work_left) const;

    const std::string& expression() const;

private:
    struct compiled;
    explicit pattern(std::shared_ptr<const compiled> code) : compiled_(std::move(code)) {}
    std::shared_ptr<const compiled> compiled_;
};

} // namespace belay::schema
