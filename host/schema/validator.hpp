// JSON Schema draft 2020-12, and the draft-07 schemas that MCP servers send.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <memory>
#include <span>
#include <vector>

namespace belay::schema {

/// Validation stops once it has found this many.
inline constexpr std::size_t max_violations = 200;

struct violation {
    std::string pointer; ///< The place in the instance, as a JSON Pointer.
    std::string message; ///< What was expected there, and what was found.
    bool is_unknown_property = false;
};

/// A compiled schema. Cheap to copy.
class validator {
public:
    /// Rejects a malformed schema, and names any keyword that cannot be enforced.
    static result<validator> compile(json::value schema);

    const json::value& source() const;

    /// Empty if the instance is valid. One that takes too much work to check is not. A message
    /// quotes a string whole or not at all, so that masking can find a secret in it.
    std::vector<violation> validate(const json::value& instance) const;

    /// The instance with unambiguous type errors corrected. It may still be invalid.
    json::value coerced(json::value instance) const;

    /// A valid instance with its defaults filled in, unless they would make it invalid.
    json::value with_defaults(json::value instance) const;

    /// JSON Pointers to the strings of a valid instance that the schema gives this `format`.
    std::vector<std::string> find_format(const json::value& instance,
                                         std::string_view format) const;

private:
    struct compiled;
    explicit validator(std::shared_ptr<const compiled> schema) : compiled_(std::move(schema)) {}
    std::shared_ptr<const compiled> compiled_;
};

/// The first few violations, one a line, each with its place: text for a model or a person.
std::string describe(std::span<const violation> violations);

} // namespace belay::schema
