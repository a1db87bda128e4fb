#include "tools/template_changes.hpp"

#include "support/text/text.hpp"
#include "tools/scrub.hpp"

#include <map>
#include <set>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_changed_value_bytes = 300;

using flat_fields = std::map<std::string, std::string>;

/// An item of a list goes by its name, so that one insertion is one change.
void flatten_fields(const json::value& value, const std::string& path, flat_fields& into) {
    const json::array* items = value.if_array();
    if (const json::object* fields = value.if_object(); fields && !fields->empty()) {
        for (const json::key_value_pair& field : *fields)
            if (!is_one_of<std::string_view>(field.key(), {"pod-template-hash", "$patch"}) &&
                (field.key() != "name" || !path.ends_with(']') || fields->size() == 1))
                flatten_fields(field.value(),
                               fmt::format("{}{}{}", path, path.empty() ? "" : ".",
                                           std::string_view(field.key())),
                               into);
    } else if (items && !items->empty() && items->front().is_object()) {
        std::set<std::string_view> names;
        for (const json::value& item : *items)
            names.insert(text_at(item, "name"));
        const bool by_name = names.size() == items->size() && !names.contains("");
        for (std::size_t index = 0; index < items->size(); ++index) {
            const json::value& item = (*items)[index];
            const std::string_view name = text_at(item, "name");
            flatten_fields(
                item,
                by_name ? fmt::format("{}[{}]", path, name)
                        : fmt::format("{}[{}{}{}]", path, index, name.empty() ? "" : " ", name),
                into);
        }
    } else if (!value.is_null()) {
        into[path] = plain_text(value);
    }
}

/// Compares the real values, so that a changed password is a change, and shows the scrubbed ones.
class flat_template {
public:
    explicit flat_template(const json::value& pod_template) {
        flatten_fields(pod_template, "", fields);
        flatten_fields(scrubbed(pod_template), "", shown_);
    }

    std::string show(const std::string& path) const {
        if (!fields.contains(path))
            return "(unset)";
        const auto found = shown_.find(path);
        return support::shorten(found == shown_.end() ? mask : found->second,
                                max_changed_value_bytes);
    }

    flat_fields fields;

private:
    flat_fields shown_;
};

} // namespace

std::vector<std::string> template_changes(const json::value& before, const json::value& after,
                                          std::size_t most) {
    const flat_template old_one(before);
    const flat_template new_one(after);
    flat_fields differing;
    std::ranges::set_symmetric_difference(old_one.fields, new_one.fields,
                                          std::inserter(differing, differing.end()));
    std::vector<std::string> lines;
    for (const auto& [path, value] : differing) {
        if (lines.size() == most) {
            lines.push_back(fmt::format("{} more.", differing.size() - most));
            break;
        }
        lines.push_back(support::printable_line(
            fmt::format("{}: {} -> {}", path, old_one.show(path), new_one.show(path))));
    }
    return lines;
}

} // namespace belay::kubernetes
