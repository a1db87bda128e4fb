#include "manifest/fragment.hpp"

#include "schema/pointer.hpp"
#include "support/fs/paths.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::manifest {

const origin& nearest_origin(const origin_map& origins, std::string_view pointer) {
    static const origin nowhere{.place = "the manifest"};
    for (;; pointer = schema::parent_pointer(pointer)) {
        if (const auto found = origins.find(pointer); found != origins.end())
            return found->second;
        if (!pointer.starts_with('/'))
            return nowhere;
    }
}

const origin& manifest::origin_of(std::string_view pointer) const {
    return nearest_origin(origins, pointer);
}

const origin& fragment::origin_of(std::string_view pointer) const {
    return nearest_origin(origins, pointer);
}

fragment fragment::part(std::string_view pointer) const {
    fragment found;
    found.value = value.at_pointer(pointer);
    for (auto next = origins.lower_bound(pointer);
         next != origins.end() && next->first.starts_with(pointer); ++next)
        if (schema::points_within(next->first, pointer))
            found.origins.emplace(next->first.substr(pointer.size()), next->second);
    return found;
}

void fragment::merge(const fragment& over) {
    support::merge_patch(fields(), over.fields());
    for (const auto& [pointer, where] : over.origins)
        origins.insert_or_assign(pointer, where);
}

std::filesystem::path fragment::path_field(std::string_view key) const {
    const std::string_view text = text_field(fields(), key);
    if (text.empty())
        return {};
    return support::absolute_path(text, origin_of(schema::child_pointer("", key)).folder);
}

std::optional<std::chrono::milliseconds> fragment::duration_field(std::string_view key) const {
    const auto seconds = optional_field<double>(fields(), key);
    if (!seconds)
        return std::nullopt;
    return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(*seconds));
}

void problem_list::add(const origin& where, std::string_view message) {
    std::string text(message);
    if (const auto deferred = deferred_.find(where.place); deferred != deferred_.end())
        text = deferred->second;
    else if (const auto secret = secret_variables_.find(where.place);
             secret != secret_variables_.end())
        text = fmt::format("not valid with the value of ${{secret:{0}}}; to see why, write "
                           "${{env:{0}}} for a moment",
                           secret->second);
    std::string line = support::printable_line(fmt::format("{}: {}", where.place, text));
    if (std::ranges::find(lines_, line) == lines_.end())
        lines_.push_back(std::move(line));
}

void problem_list::mark_secret(const origin& where, std::string_view variable) {
    secret_variables_.emplace(where.place, variable);
}

void problem_list::defer(const origin& where, std::string message) {
    const auto [earlier, is_new] = deferred_.try_emplace(where.place);
    earlier->second += is_new ? std::move(message) : "; " + message;
}

bool problem_list::use(const origin& where) {
    if (!deferred_.contains(where.place))
        return true;
    add(where, "");
    return false;
}

bool problem_list::use(const fragment& kept) {
    bool is_sound = true;
    for (const auto& [pointer, where] : kept.origins) {
        boost::system::error_code replaced;
        if (kept.value.find_pointer(pointer, replaced) && !use(where))
            is_sound = false;
    }
    return is_sound;
}

std::string suggest(std::string_view word, std::span<const std::string> candidates) {
    if (candidates.empty())
        return "";
    return fmt::format("; the nearest is \"{}\" (valid: {})",
                       support::nearest_word(word, candidates), fmt::join(candidates, ", "));
}

} // namespace belay::manifest
