// Manifest JSON with the origin of each value, and the list of errors found in it.
#pragma once

#include "manifest/manifest.hpp"

#include <span>

namespace belay::manifest {

using origin_map = std::map<std::string, origin, std::less<>>;

/// The origin at this pointer, or at its nearest parent that has one.
const origin& nearest_origin(const origin_map& origins, std::string_view pointer);

/// A JSON object: a file, or a part of one, or several of them merged.
struct fragment {
    json::value value = json::object();
    origin_map origins; ///< By JSON Pointer from `value`.

    json::object& fields() { return value.as_object(); }
    const json::object& fields() const { return value.as_object(); }
    const origin& origin_of(std::string_view pointer) const;

    /// A copy of the object at this pointer.
    fragment part(std::string_view pointer) const;

    /// Objects merge, null clears, and all else replaces.
    void merge(const fragment& over);

    /// The path in this field, made absolute from the folder of the file that set it; or empty.
    std::filesystem::path path_field(std::string_view key) const;

    /// A field that is given in seconds.
    std::optional<std::chrono::milliseconds> duration_field(std::string_view key) const;
};

/// Formats each error, and keeps secrets out of the messages.
class problem_list {
public:
    explicit problem_list(std::vector<std::string>& lines) : lines_(lines) {}

    void add(const origin& where, std::string_view message);

    /// A mistake in this value is reported without its message, which may quote a part of it.
    void mark_secret(const origin& where, std::string_view variable);

    /// An error that is reported only if the value is used, since an extending manifest may replace
    /// it. It hides any other error in that value.
    void defer(const origin& where, std::string message);

    /// Reports what was deferred for the value at this place. False if there was such a mistake.
    bool use(const origin& where);

    /// The same for every value that the fragment still has.
    bool use(const fragment& kept);

private:
    std::vector<std::string>& lines_;
    std::map<std::string, std::string> secret_variables_; // By place.
    std::map<std::string, std::string> deferred_;         // By place.
};

/// The field, unless it is absent or null.
template <class T>
std::optional<T> optional_field(const json::object& fields, std::string_view key) {
    const json::value* value = fields.if_contains(key);
    if (!value || value->is_null())
        return std::nullopt;
    return json::value_to<T>(*value);
}

/// `; the nearest is "x" (valid: x, y)`, or nothing if there are no candidates.
std::string suggest(std::string_view word, std::span<const std::string> candidates);

} // namespace belay::manifest
