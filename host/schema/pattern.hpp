// Regular expressions for schemas and matchers: PCRE2 with a limit on its work.
#pragma once

#include "support/result.hpp"

#include <memory>

namespace belay::schema {

/// Cheap to copy.
class pattern {
public:
    enum class anchoring { anywhere, whole_text };

    static result<pattern> compile(std::string_view expression, anchoring where);

    /// Fails if the match takes too much work to decide.
    result<bool> matches(std::string_view text) const;

private:
    struct compiled;
    explicit pattern(std::shared_ptr<const compiled> code) : compiled_(std::move(code)) {}
    std::shared_ptr<const compiled> compiled_;
};

} // namespace belay::schema
