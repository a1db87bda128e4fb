// Manifest JSON that remembers who wrote each value, and the list of mistakes found in it.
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

    /// The path in this field, made absolute from the folder of whoever wrote it; or empty.
    std::filesystem::path path_field(std::string_view key) const;

    /// A field that is given in seconds.
    std::optional<std::chrono::milliseconds> duration_field(std::string_view key) const;
};

/// Words each mistake, and keeps secrets out of the words.
class problem_list {
public:
    explicit problem_list(std::vector<std::string>& lines) : lines_(lines) {}

    void add(const origin& where, std::string_view message);

    /// A mistake in this value is reported without its message, which may quote a part of it.
    void mark_secret(const origin& where, std::string_view variable);

    /// A mistake that matters only if the value is used: an heir may yet replace it. It also stands
    /// in for any other mistake in the value.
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
