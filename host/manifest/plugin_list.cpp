#include "manifest/plugin_list.hpp"

#include "manifest/containment.hpp"
#include "manifest/variables.hpp"
#include "schema/pattern.hpp"
#include "schema/pointer.hpp"
#include "support/json/json_text.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace belay::manifest {
namespace {

namespace fs = std::filesystem;
using schema::child_pointer;

/// Sets a dotted key below `pointer`, or clears it for null, and gives the key's pointer.
std::string set_nested(json::value& target, std::string pointer, std::string_view key,
                       const json::value& value) {
    json::object& members = target.is_object() ? target.get_object() : target.emplace_object();
    const std::string_view first = key.substr(0, key.find('.'));
    pointer = child_pointer(std::move(pointer), first);
    if (first != key)
        return set_nested(members[first], std::move(pointer), key.substr(first.size() + 1), value);
    if (value.is_null())
        members.erase(key);
    else
        members[key] = value;
    return pointer;
}

} // namespace

std::vector<plugin_list::entry>::iterator plugin_list::find(std::string_view name) {
    return std::ranges::find(entries_, name, &entry::name);
}

void plugin_list::report_unknown(const origin& where, std::string_view name,
                                 std::string_view purpose) {
    std::vector<std::string> names(entries_.size());
    std::ranges::transform(entries_, names.begin(), &entry::name);
    if (is_complete_)
        problems_.add(where, fmt::format("there is no plugin \"{}\" {}{}", name, purpose,
                                         suggest(name, names)));
}

void plugin_list::merge(const fragment& file, std::span<const std::string> mistakes) {
    const auto is_mistaken = [&](const std::string& pointer) {
        return std::ranges::count(mistakes, pointer) != 0;
    };
    if (is_mistaken("/plugins"))
        mark_incomplete();
    if (const json::value* list = file.fields().if_contains("plugins"); list && list->is_null())
        entries_.clear();

    std::set<std::string> seen;
    std::vector<placement> placements;
    for (std::size_t index = 0; index < array_field(file.fields(), "plugins").size(); ++index) {
        const std::string pointer = child_pointer("/plugins", index);
        std::optional<std::string> name;
        if (!is_mistaken(pointer) && !is_mistaken(pointer + "/use") &&
            !is_mistaken(pointer + "/name"))
            name = libraries_.name_of(file.part(pointer));
        if (name && seen.insert(*name).second) {
            merge_entry(*name, file.part(pointer), placements);
            continue;
        }
        if (name)
            problems_.add(file.origin_of(pointer),
                          fmt::format("a second entry named \"{}\"; to load a plugin twice, set "
                                      "\"name\" and \"tool_prefix\" on one",
                                      *name));
        mark_incomplete();
    }
    place(std::move(placements));
}

void plugin_list::merge_entry(const std::string& name, const fragment& settings,
                              std::vector<placement>& placements) {
    const json::object& fields = settings.fields();
    const auto inherited = find(name);
    const origin& where = settings.origin_of(fields.contains("name") ? "/name" : "/use");
    if (!field_or(fields, "enabled", true)) {
        if (inherited == entries_.end())
            report_unknown(where, name, "among the inherited ones to drop");
        else
            entries_.erase(inherited);
        return;
    }
    if (inherited == entries_.end() && !fields.contains("use"))
        return report_unknown(where, name, "to change (a new entry needs \"use\")");
    (inherited == entries_.end() ? entries_.emplace_back(entry{name}) : *inherited)
        .settings.merge(settings);

    const auto before = optional_field<std::string>(fields, "before");
    const auto after = optional_field<std::string>(fields, "after");
    if (before && after)
        problems_.add(settings.origin_of("/after"), R"(give "before" or "after", not both)");
    else if (before || after)
        placements.push_back({name, after ? *after : *before, after.has_value(),
                              settings.origin_of(after ? "/after" : "/before")});
}

void plugin_list::place(std::vector<placement> waiting) {
    // An entry is placed before those that refer to it with `before` or `after`. Those keep their
    // order.
    std::map<std::string, std::string> last_after;
    const auto is_ready = [&](const placement& one) {
        return std::ranges::count(waiting, one.anchor, &placement::name) == 0;
    };
    for (auto next = std::ranges::find_if(waiting, is_ready); next != waiting.end();
         next = std::ranges::find_if(waiting, is_ready)) {
        if (find(next->anchor) == entries_.end()) {
            report_unknown(next->where, next->anchor, "for \"before\" or \"after\"");
        } else {
            const auto old_place = find(next->name);
            entry moved = std::move(*old_place);
            entries_.erase(old_place);
            auto new_place = find(next->anchor);
            if (next->is_after) {
                std::string& last = last_after.emplace(next->anchor, next->anchor).first->second;
                new_place = find(std::exchange(last, next->name)) + 1;
            }
            entries_.insert(new_place, std::move(moved));
        }
        waiting.erase(next);
    }
    for (const placement& stuck : waiting)
        problems_.add(stuck.where, fmt::format("\"before\" and \"after\" go in a circle through "
                                               "\"{}\"; remove one",
                                               stuck.anchor));
}

plugin_setting read_plugin_setting(const std::string& text,
                                   std::map<std::string, std::string>& secrets,
                                   problem_list& problems) {
    // The location omits the value, which may be a credential.
    const std::string target = text.substr(0, text.find('='));
    const std::string value = text.substr(std::min(target.size() + 1, text.size()));
    const result<json::value> parsed = support::parse_json(value, 64);
    fragment given;
    given.value = parsed ? *parsed : json::value(value);
    given.origins[""] = {"--set " + target, fs::current_path()};
    expand_variables(given, secrets, problems);
    return {text, std::move(given.value), given.origins[""]};
}

void plugin_list::set(const plugin_setting& given) {
    const std::string_view setting = given.text;
    const std::string_view target = setting.substr(0, setting.find('='));
    const origin& where = given.where;
    if (target == setting || target.find('.') == std::string_view::npos || target.ends_with('.') ||
        target.find("..") != std::string_view::npos || std::ranges::count(target, '.') > 32)
        return problems_.add(where, "expected PLUGIN.KEY=VALUE");

    // A plugin's name may have dots too, and the longest one wins.
    std::string_view name = target.substr(0, target.rfind('.'));
    while (find(name) == entries_.end() && name.find('.') != std::string_view::npos)
        name = name.substr(0, name.rfind('.'));
    if (find(name) == entries_.end())
        return report_unknown(where, name, "in the manifest");

    fragment& settings = find(name)->settings;
    const std::string pointer = set_nested(settings.fields()["config"], "/config",
                                           target.substr(name.size() + 1), given.value);
    std::erase_if(settings.origins,
                  [&](const auto& old) { return schema::points_within(old.first, pointer); });
    for (std::string_view made = pointer; made != "/config"; made = schema::parent_pointer(made))
        settings.origins.emplace(made, where);
}

void plugin_list::finish(manifest& loaded) {
    for (const auto& [name, settings] : entries_) {
        const json::object& fields = settings.fields();
        const bool has_variables = problems_.use(settings);
        auto matcher = optional_field<std::string>(fields, "matcher");
        if (const auto compiled = schema::pattern::compile(matcher.value_or(""),
                                                           schema::pattern::anchoring::whole_text);
            !compiled) {
            problems_.add(settings.origin_of("/matcher"), compiled.error().message);
            matcher.reset();
        }
        const std::optional<fs::path> library = libraries_.library_of(settings);
        if (!library) {
            mark_incomplete();
            continue;
        }
        const std::string pointer = child_pointer("/plugins", loaded.plugins.size());
        loaded.plugins.push_back({
            .name = name,
            .library = *library,
            .config = object_field(fields, "config"),
            .tools = optional_field<std::vector<std::string>>(fields, "tools"),
            .offer = optional_field<json::object>(fields, "offer"),
            .tool_prefix = std::string(text_field(fields, "tool_prefix")),
            .matcher = std::move(matcher),
            .ignore_failure = text_field(fields, "on_failure") == "ignore",
            .timeout = settings.duration_field("timeout_s"),
            .pointer = pointer,
            .lacks_variable = !has_variables,
        });
        read_containment(settings, loaded.plugins.back());
        check_containment(settings, problems_);
        for (const auto& [inner, where] : settings.origins)
            loaded.origins[pointer + inner] = where;
    }
    loaded.has_all_plugins = is_complete_;
}

} // namespace belay::manifest
