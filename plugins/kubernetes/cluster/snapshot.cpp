#include "cluster/snapshot.hpp"

#include "cluster/documents.hpp"
#include "cluster/events.hpp"
#include "cluster/selector.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <array>
#include <fstream>
#include <set>

namespace belay::kubernetes {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = std::size_t{256} << 20;
constexpr std::size_t max_files = 200'000;

std::string key_of(const resource_type& type) {
    return fmt::format("{}.{}", type.kind, type.group());
}

read_error not_held(std::string_view what, std::string_view ns) {
    return {fmt::format("The snapshot does not hold {}{}{}.", what,
                        ns.empty() ? "" : " in namespace ", ns),
            read_error::why::withheld};
}

/// Files do not say what a kind's plural is.
std::string usual_plural(std::string_view kind) {
    std::string word = support::lower_case(kind);
    if (word.ends_with('y') && !word.ends_with("ay") && !word.ends_with("ey"))
        return word.replace(word.size() - 1, 1, "ies");
    return word + (word.ends_with('s') ? "es" : "s");
}

resource_type type_of(const json::value& object) {
    const std::string kind(text_at(object, "kind"));
    const std::string_view version = text_at(object, "apiVersion");
    if (const resource_type* known = type_named(built_in_types(), kind))
        if (is_one_of(version, {"", "events.k8s.io/v1"}))
            return *known;
    return {.kind = kind,
            .api_version = std::string(version),
            .plural = usual_plural(kind),
            .namespaced = !text_at(object, "metadata.namespace").empty()};
}

resource_type type_defined_by(const json::value& definition) {
    resource_type type{.kind = std::string(text_at(definition, "spec.names.kind")),
                       .api_version = fmt::format("{}/", text_at(definition, "spec.group")),
                       .plural = std::string(text_at(definition, "spec.names.plural")),
                       .namespaced = text_at(definition, "spec.scope") != "Cluster"};
    for (const json::value& alias : list_at(definition, "spec.names.shortNames"))
        type.aliases.push_back(plain_text(alias));
    return type;
}

long long revision_of(const json::value& object) {
    return std::strtoll(plain_text(value_at(object, "metadata.resourceVersion")).c_str(), nullptr,
                        10);
}

/// The end of the file, or of one container's part of a dump's logs.txt. False if it has no such
/// part.
result<bool> read_log(const fs::path& file, const std::string& container, log_tail& tail) {
    const std::string start = "==== START logs for container " + container + " of pod ";
    const std::string end = "==== END logs for container " + container + " of pod ";
    std::ifstream input(file, std::ios::binary);
    bool inside = container.empty();
    std::array<char, 65536> block{};
    for (bool first = true; input.getline(block.data(), block.size()).gcount() > 0; first = false) {
        const bool whole = input.good();
        std::string_view line(block.data(), input.gcount() - (whole ? 1 : 0));
        if (first) {
            // Only the encoding's mark counts, as a program may log any bytes.
            if (const auto is_text = support::check_is_text(line.substr(0, 2)); !is_text)
                return fail("Cannot read {}: {}.", file.native(), is_text.error().message);
            line = support::without_bom(line);
        }
        input.clear(input.rdstate() & ~std::ios::failbit);
        if (!inside) {
            inside = mentions(line, {start});
            continue;
        }
        // After a log with no last newline, the marker is in mid-line.
        const std::size_t marker = line.find(end);
        tail.append(line.substr(0, marker));
        if (marker != line.npos)
            break;
        tail.append(whole ? "\n" : "");
    }
    return inside && input.is_open();
}

} // namespace

result<std::shared_ptr<snapshot>> snapshot::load(const fs::path& root) try {
    std::set<fs::path> files;
    if (fs::is_regular_file(root)) {
        files.insert(root);
    } else {
        for (auto entry = fs::recursive_directory_iterator(root); entry != end(entry); ++entry) {
            if (entry->path().filename().native().starts_with('.'))
                entry.disable_recursion_pending();
            else if (entry->is_regular_file())
                files.insert(entry->path());
            if (files.size() > max_files)
                return fail("{} has more than {} files", root.native(), max_files);
        }
    }
    auto loaded = std::make_shared<snapshot>();
    for (const fs::path& file : files)
        if (const auto added = loaded->add_file(file); !added)
            return added.error();
    if (loaded->shelves_.empty())
        return fail("{} holds no Kubernetes objects in .json or .yaml files", root.native());
    return loaded;
} catch (const fs::filesystem_error& error) {
    return fail("{}: {}", root.native(), error.code().message());
}

result<void> snapshot::add_file(const fs::path& file) {
    const std::string extension = support::lower_case(file.extension().native());
    const fs::path folder = file.parent_path();
    // A snapshot may come from a stranger, and a link could show any file as a log.
    if (is_one_of(extension, {".txt", ".log"}) && !fs::is_symlink(file))
        logs_[folder.parent_path().filename() / folder.filename() / file.filename()] = file;
    if (!is_one_of(extension, {".json", ".yaml", ".yml"}))
        return {};
    auto documents = read_documents(file, max_file_bytes);
    if (!documents)
        return documents.error();
    const bool several = documents->size() > 1;
    for (json::value& document : *documents) {
        if (several && !name_of(document).empty())
            add_object(std::move(document), true);
        else
            add(std::move(document), folder.filename());
    }
    return {};
}

void snapshot::add(json::value document, const std::string& folder) {
    const std::string kind(text_at(document, "kind"));
    if (!kind.ends_with("List") || !name_of(document).empty())
        return add_object(std::move(document), false);

    const std::string item_kind = kind.substr(0, kind.size() - 4);
    if (list_at(document, "items").empty()) {
        const resource_type* type = type_named(built_in_types(), item_kind);
        if (type && type->namespaced)
            shelves_[key_of(*type)][folder].listed = true;
        return;
    }
    for (json::value& item : document.at("items").get_array()) {
        if (json::object* fields = item.if_object()) {
            fields->emplace("kind", item_kind);
            if (!item_kind.empty())
                fields->emplace("apiVersion", text_at(document, "apiVersion"));
        }
        add_object(std::move(item), true);
    }
}

void snapshot::add_object(json::value object, bool listed) {
    const std::string name(name_of(object));
    if (name.empty() || text_at(object, "kind").empty())
        return;
    object.at("metadata").get_object().erase("managedFields");
    advance_clock(object);

    const resource_type type = type_of(object);
    if (!shelves_.contains(key_of(type)))
        other_types_.push_back(type);
    if (type.kind == "CustomResourceDefinition")
        other_types_.push_back(type_defined_by(object));

    shelf& place = shelves_[key_of(type)][std::string(text_at(object, "metadata.namespace"))];
    place.listed |= listed;
    json::value& held = place.objects[name];
    if (revision_of(object) >= revision_of(held))
        held = std::move(object);
}

/// A container's own times are left out. They would make the last one to start look new for ever.
void snapshot::advance_clock(const json::value& object) {
    const auto saw = [&](std::optional<instant> time) {
        latest_ = std::max(latest_, time.value_or(instant()));
    };
    saw(time_at(object, "metadata.creationTimestamp"));
    saw(time_at(object, "spec.renewTime"));
    saw(time_at(condition_of(object, "Ready"), "lastHeartbeatTime"));
    if (const auto deadline = time_at(object, "metadata.deletionTimestamp"))
        saw(*deadline -
            std::chrono::seconds(number_at(object, "metadata.deletionGracePeriodSeconds", 30)));
    if (text_at(object, "kind") == "Event")
        saw(parse_event(object).time);
}

std::string snapshot::default_namespace() const {
    const auto pods = shelves_.find(key_of(built_in("Pod")));
    return pods != shelves_.end() && pods->second.size() == 1 ? pods->second.begin()->first
                                                              : "default";
}

reading<resource_type> snapshot::find_type(std::string_view word) {
    for (const auto types : {built_in_types(), std::span<const resource_type>(other_types_)})
        if (const resource_type* type = type_named(types, word))
            return *type;
    return not_held(fmt::format("the kind \"{}\"", word), "");
}

reading<json::value> snapshot::get(const resource_type& type, std::string_view ns,
                                   std::string_view name) {
    if (const auto valid = check_name("name", name); !valid)
        return read_error{valid.error().message};
    if (!type.namespaced)
        ns = "";
    if (const auto kind = shelves_.find(key_of(type)); kind != shelves_.end())
        if (const auto place = kind->second.find(ns); place != kind->second.end())
            if (const auto held = place->second.objects.find(name);
                held != place->second.objects.end())
                return held->second;
    return not_held(fmt::format("{} \"{}\"", type.kind, name), ns);
}

reading<page> snapshot::list(const list_query& query) {
    const auto selector = parse_selector(query.labels);
    if (!selector)
        return read_error{selector.error().message};
    const std::string ns = query.type.namespaced ? query.ns : "";
    const auto kind = shelves_.find(key_of(query.type));
    if (kind == shelves_.end() || (!ns.empty() && !kind->second.contains(ns)))
        return not_held(query.type.plural, ns);

    page found;
    const std::size_t first = std::strtoull(query.continue_token.c_str(), nullptr, 10);
    std::size_t matches = 0;
    for (const auto& [held_ns, place] : kind->second) {
        if (!ns.empty() && held_ns != ns)
            continue;
        found.partial |= !place.listed;
        for (const auto& [name, object] : place.objects) {
            if (!selects(*selector, map_at(object, "metadata.labels")) ||
                (!query.involved_name.empty() && parse_event(object).name != query.involved_name))
                continue;
            if (matches++ >= first && found.items.size() < query.limit)
                found.items.push_back(object);
        }
    }
    if (const std::size_t next = first + found.items.size(); next < matches) {
        found.next = std::to_string(next);
        found.remaining = static_cast<std::int64_t>(matches - next);
    }
    return found;
}

reading<std::string> snapshot::log(const log_query& query) {
    const auto pod = get(built_in("Pod"), query.ns, query.pod);
    if (!pod)
        return pod.error();
    // While a container waits to restart, the log that kubectl saves is that of its previous run.
    bool waiting = false;
    for (const char* statuses : {"status.initContainerStatuses", "status.containerStatuses"})
        waiting |=
            value_at(item_with(list_at(*pod, statuses), "name", query.container), "state.waiting")
                .is_object();

    log_tail tail;
    result<bool> held = false;
    const auto try_file = [&](const std::string& file, const std::string& part) {
        const auto path = logs_.find(fmt::format("{}/{}/{}", query.ns, query.pod, file));
        if (held && !*held && path != logs_.end())
            held = read_log(path->second, part, tail);
    };
    if (query.previous || waiting)
        try_file(query.container + ".previous.log", "");
    if (!query.previous || waiting) {
        try_file(query.container + ".log", "");
        try_file("logs.txt", query.container);
    }
    if (!held)
        return read_error{held.error().message, read_error::why::withheld};
    std::string lines = tail.last_lines(query);
    if (!*held || lines.starts_with("Request log error: "))
        return not_held(fmt::format("the {}log of container \"{}\" of pod \"{}\"",
                                    query.previous ? "previous " : "", query.container, query.pod),
                        query.ns);
    return lines;
}

} // namespace belay::kubernetes
