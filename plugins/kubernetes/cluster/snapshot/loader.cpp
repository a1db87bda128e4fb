// Fills a snapshot from a folder, an archive or a file.
#include "cluster/snapshot.hpp"
#include "cluster/snapshot/archive.hpp"
#include "cluster/snapshot/saved_text.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>

namespace belay::kubernetes {
namespace {

namespace fs = std::filesystem;

bool has_document_extension(const fs::path& name) {
    return is_one_of(support::lower_case(name.extension().native()), {".json", ".yaml", ".yml"});
}

bool is_hidden_path(const fs::path& name) {
    return std::any_of(name.begin(), name.end(), [](const fs::path& part) {
        return part.native().starts_with('.') && part != "." && part != "..";
    });
}

std::string first_bytes(const fs::path& file) {
    std::string start(support::text_probe_bytes, '\0');
    std::ifstream input(file, std::ios::binary);
    input.read(start.data(), static_cast<std::streamsize>(start.size()));
    start.resize(static_cast<std::size_t>(input.gcount()));
    return start;
}

std::set<std::string> namespaces_of(const json::array& items) {
    std::set<std::string> found;
    for (const json::value& item : items)
        if (const std::string_view ns = text_at(item, "metadata.namespace"); !ns.empty())
            found.emplace(ns);
    return found;
}

/// kubectl sorts a list's keys, so `kind` comes after the items, and a cut removes it.
bool is_truncated_list(const json::value& list) {
    return !text_at(list, "apiVersion").empty() && !list_at(list, "items").empty() &&
           text_at(list, "kind").empty() && value_at(list, "metadata").is_null();
}

/// The namespace of each document's empty list, where its neighbours show it. `cluster-info dump`
/// prints the same kinds for one namespace after another, starting with the events.
std::vector<std::string> namespaces_by_position(const std::vector<saved_document>& documents) {
    std::vector<std::string> found(documents.size());
    for (std::size_t first = 0, end = 0; first < documents.size(); first = end) {
        std::set<std::string> seen;
        do {
            seen.merge(namespaces_of(list_at(documents[end].value, "items")));
        } while (++end < documents.size() && text_at(documents[end].value, "kind") != "EventList");
        for (std::size_t index = first; index < end && seen.size() == 1; ++index)
            found[index] = *seen.begin();
    }
    return found;
}

} // namespace

class snapshot_loader {
public:
    snapshot_loader(snapshot& filled, fs::path root, std::stop_token stop)
        : filled_(filled), root_(std::move(root)), stop_(std::move(stop)) {}

    result<void> run() {
        if (fs::is_regular_file(root_))
            add_disk_file(root_, root_.filename(), true);
        else if (auto walked = add_folder(); !walked)
            return walked;
        // A log can hold text that looks like objects, so the logs of known pods are set aside
        // first.
        attach_logs();
        for (const other_file& file : others_)
            add_if_objects(file);
        attach_logs();
        if (stop_.stop_requested())
            return fail("the call was cancelled");

        for (const resource_type* type : unread_types_)
            filled_.mark_lists_partial(type);
        filled_.detect_filtered_pods();
        filled_.detect_filtered_nodes();
        if (!filled_.stores_.empty())
            return {};
        return fail("{} holds no Kubernetes objects{}{}", root_.native(),
                    filled_.skipped_.empty() ? "" : " that can be read. ",
                    fmt::join(filled_.skipped_files(), "; "));
    }

private:
    using coverage = snapshot::coverage;

    /// A file whose name does not say whether it holds objects, a log or neither.
    struct other_file {
        fs::path name;
        saved_log content;
    };

    result<void> add_folder() {
        std::set<fs::path> files;
        for (auto entry = fs::recursive_directory_iterator(root_);
             entry != end(entry) && !stop_.stop_requested(); ++entry) {
            const fs::path& path = entry->path();
            std::error_code ignored;
            if (is_hidden_path(path.filename())) {
                entry.disable_recursion_pending();
            } else if (entry->is_directory(ignored) && ::access(path.c_str(), R_OK | X_OK) != 0) {
                skip(path.lexically_relative(root_), support::last_error());
                entry.disable_recursion_pending();
            } else if (entry->is_regular_file(ignored) &&
                       (!entry->is_symlink() || has_document_extension(path))) {
                // A snapshot is untrusted, so a link is followed only if it is named like a JSON or
                // YAML file. Otherwise it could expose any file as a log.
                files.insert(path);
            }
            if (files.size() > max_snapshot_files)
                return fail("{} has more than {} files", root_.native(), max_snapshot_files);
        }
        for (const fs::path& file : files)
            add_disk_file(file, file.lexically_relative(root_), false);
        return {};
    }

    /// The root's own name may be a namespace or a kind.
    fs::path with_root(const fs::path& name) const { return root_name_ / name; }

    void add_disk_file(const fs::path& file, const fs::path& name, bool is_root) {
        if (stop_.stop_requested())
            return;
        if ((is_root || !name.has_extension() || !may_be_log(name)) &&
            is_archive(first_bytes(file)))
            add_archive(file, name);
        else if (is_root || has_document_extension(name))
            add_text(name, support::read_regular_file(file, max_snapshot_file_bytes));
        else
            others_.push_back({name, {.file = file}});
    }

    void add_archive(const fs::path& file, const fs::path& name) {
        const auto add_member = [&](const fs::path& member, result<std::string> bytes) {
            const fs::path inner = name.parent_path() / member.relative_path().lexically_normal();
            if (is_hidden_path(member))
                return;
            if (!bytes || has_document_extension(inner))
                return add_text(inner, std::move(bytes));
            if (is_archive(*bytes))
                return skip(inner, "an archive inside an archive is not opened");
            std::string text = decode_text(std::move(*bytes));
            if (looks_like_kubectl_output(text))
                others_.push_back({inner, {.text = std::move(text)}});
            else if (may_be_log(inner))
                others_.push_back({inner, saved_log::from_text(text)});
        };
        if (const auto read = read_archive(file, add_member, stop_); !read) {
            skip(name, read.error().message);
            unread_types_.insert(nullptr);
        }
    }

    void add_if_objects(const other_file& file) {
        const saved_log& content = file.content;
        if (stop_.stop_requested() || content.truncated)
            return;
        if (content.file.empty()) {
            if (looks_like_kubectl_output(content.text))
                add_text(file.name, content.text);
        } else if (looks_like_kubectl_output(decode_text(first_bytes(content.file)))) {
            add_text(file.name, support::read_regular_file(content.file, max_snapshot_file_bytes));
        }
    }

    void attach_logs() {
        pods_by_name pods;
        if (const auto store = filled_.stores_.find("Pod."); store != filled_.stores_.end())
            for (const auto& [ns, place] : store->second.by_namespace)
                for (const auto& [name, pod] : place.objects)
                    pods.emplace(name, &pod);
        std::vector<other_file> rest;
        for (other_file& file : others_) {
            if (auto key = log_in_path(with_root(file.name), pods))
                filled_.logs_.emplace(std::move(*key), std::move(file.content));
            else
                rest.push_back(std::move(file));
        }
        others_ = std::move(rest);
    }

    void add_text(const fs::path& name, result<std::string> bytes) {
        if (!bytes)
            return skip(name, bytes.error().message);
        const std::string text = decode_text(std::move(*bytes));
        saved_text saved = parse_saved_text(text, stop_);
        for (const log_section& section : saved.logs)
            filled_.logs_.emplace(log_key{section.ns, section.pod, section.container},
                                  saved_log::from_text(section.text));
        std::vector<std::string> namespaces = namespaces_by_position(saved.documents);
        if (namespaces.size() == 1)
            namespaces.front() = namespace_in_path(with_root(name));
        for (std::size_t index = 0; index < namespaces.size(); ++index)
            if (auto added = add_document(saved.documents[index], name, namespaces[index]); !added)
                saved.problem = added.error().message;
        if (!saved.problem.empty())
            skip(name, saved.problem);
    }

    /// `ns` is for an empty list.
    result<void> add_document(saved_document& document, const fs::path& name,
                              const std::string& ns) {
        json::value& value = document.value;
        const bool is_single = !name_of(value).empty();
        const bool truncated = is_truncated_list(value);
        json::array items;
        coverage covered = coverage::partial;
        if (is_single) {
            items.push_back(std::move(value));
        } else {
            items = take_items(value);
            if (truncated)
                items.pop_back();
            if (items.empty() && !document.filtered)
                filled_.add_empty_list(text_at(value, "kind"), ns);
            if (!truncated && !document.filtered)
                covered = coverage_of(value, items);
        }

        const bool all_namespaces = covered != coverage::partial && namespaces_of(items).size() > 1;
        bool kind_unknown = false;
        for (json::value& item : items) {
            if (name_of(item).empty() || stop_.stop_requested())
                continue;
            if (text_at(item, "kind").empty() && !infer_kind(item, with_root(name))) {
                kind_unknown = true;
                continue;
            }
            filled_.store_for(item).all_namespaces |= all_namespaces;
            filled_.add_object(std::move(item), covered);
        }
        if (truncated)
            return fail("the list is cut off, so its last item and any after it are missing");
        return kind_unknown ? fail("an object in it has no `kind`") : result<void>();
    }

    static coverage coverage_of(const json::value& list, const json::array& items) {
        if (!text_at(list, "metadata.continue").empty() ||
            number_at(list, "metadata.remainingItemCount") > 0)
            return coverage::partial;
        if (!is_one_of(text_at(list, "kind"), {"", "List"}))
            return coverage::complete;
        std::vector<const json::value*> objects;
        for (const json::value& item : items)
            objects.push_back(&item);
        // Cluster-scoped objects such as nodes always share labels, so that does not imply a
        // selector.
        return !namespaces_of(items).empty() && share_a_label(objects) ? coverage::partial
                                                                       : coverage::presumed;
    }

    void skip(const fs::path& name, std::string_view why) {
        filled_.skipped_.push_back(support::printable_line(
            fmt::format("{}: {}", support::shorten(name.native(), 200), why)));
        unread_types_.insert(type_in_path(name));
    }

    snapshot& filled_;
    const fs::path root_;
    const fs::path root_name_ = fs::is_directory(root_)
                                    ? fs::canonical(root_).filename()
                                    : fs::absolute(root_).parent_path().filename();
    const std::stop_token stop_;
    std::vector<other_file> others_;
    std::set<const resource_type*> unread_types_; // Null means any type.
};

result<std::shared_ptr<snapshot>> snapshot::load(const fs::path& root,
                                                 const std::stop_token& stop) try {
    auto loaded = std::make_shared<snapshot>();
    if (const auto read = snapshot_loader(*loaded, root, stop).run(); !read)
        return read.error();
    return loaded;
} catch (const fs::filesystem_error& error) {
    return fail("{}: {}", root.native(), error.code().message());
}

} // namespace belay::kubernetes
