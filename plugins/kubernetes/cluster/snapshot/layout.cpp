#include "cluster/snapshot/layout.hpp"

#include "cluster/object.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

namespace fs = std::filesystem;

/// "pods", "storage-classes", "pvcs", "core_v1_pods".
const resource_type* type_in_word(std::string word) {
    word.erase(0, word.rfind('_') + 1);
    std::erase(word, '-');
    const resource_type* type = type_named(built_in_types(), word);
    if (type || !word.ends_with('s'))
        return type;
    word.pop_back();
    return type_named(built_in_types(), word);
}

const resource_type* type_by_shape(const json::value& object) {
    for (const auto& [field, kind] : {std::pair("spec.containers", "Pod"),
                                      {"involvedObject", "Event"},
                                      {"regarding", "Event"},
                                      {"status.nodeInfo", "Node"},
                                      {"spec.clusterIP", "Service"},
                                      {"spec.jobTemplate", "CronJob"}})
        if (!value_at(object, field).is_null())
            return &built_in(kind);
    return nullptr;
}

/// The type in "/apis/apps/v1/namespaces/shop/deployments/web". Of a custom one, only the plural is
/// known.
std::optional<resource_type> type_by_link(const std::string& link) {
    static const RE2 parts(R"(/(?:api|apis/([^/]+))/([^/]+)/(?:namespaces/[^/]+/)?([^/]+)/[^/]+)");
    std::string group, version, plural;
    if (!RE2::FullMatch(link, parts, &group, &version, &plural))
        return std::nullopt;
    if (const resource_type* type = type_named(built_in_types(), plural + '.' + group))
        return *type;
    return resource_type{.kind = plural,
                         .api_version = group.empty() ? version : group + '/' + version};
}

bool has_container(const json::value& pod, std::string_view name) {
    return item_with(list_at(pod, "spec.containers"), "name", name).is_object() ||
           item_with(list_at(pod, "spec.initContainers"), "name", name).is_object();
}

/// Takes "previous" or "current" off the end of a file's stem, and says whether it was the first.
bool take_run_suffix(std::string& stem) {
    static const RE2 suffix(R"((?:(.*)[._-])?(previous|current)(?:\.insecure)?)");
    std::string rest, run;
    if (RE2::FullMatch(stem, suffix, &rest, &run))
        stem = rest;
    return run == "previous";
}

/// The pod of this name whose namespace is among `folders`. A path with no folder that could be a
/// namespace may name any pod whose name is unique.
const json::value* pod_named(const pods_by_name& pods, std::string_view name,
                             std::span<const std::string> folders) {
    const auto [first, last] = pods.equal_range(name);
    for (auto pod = first; pod != last; ++pod)
        if (std::ranges::count(folders, text_at(*pod->second, "metadata.namespace")) > 0)
            return pod->second;
    const bool names_no_namespace =
        folders.size() <= 1 || (folders.size() == 2 && is_one_of(folders[1], {"logs", "pods"}));
    return names_no_namespace && std::distance(first, last) == 1 ? first->second : nullptr;
}

/// `below` is the folders between the pod's and the file.
std::optional<log_key> log_of_pod(const json::value& pod, std::span<const std::string> below,
                                  const fs::path& file) {
    log_key key{std::string(text_at(pod, "metadata.namespace")), std::string(name_of(pod)),
                file.stem().native()};
    if (has_container(pod, key.container))
        return key;
    key.previous = take_run_suffix(key.container);
    if (is_one_of(key.container, {"", "log", "logs", key.pod})) {
        const bool in_folder = !below.empty() && has_container(pod, below.front());
        key.container = in_folder ? below.front() : "";
        return key;
    }
    if (has_container(pod, key.container) || file.extension() == ".log")
        return key;
    return std::nullopt;
}

} // namespace

const resource_type* type_in_path(const fs::path& file) {
    const fs::path folder = file.parent_path();
    for (const fs::path& word : {file.stem(), folder.filename(), folder.parent_path().filename()})
        if (const resource_type* type = type_in_word(word))
            return type;
    return nullptr;
}

std::string namespace_in_path(const fs::path& file) {
    const fs::path folder = file.parent_path();
    if (folder.parent_path().parent_path().filename() == "namespaces")
        return folder.parent_path().filename();
    return type_in_word(folder.filename()) && !type_in_word(file.stem()) ? file.stem()
                                                                         : folder.filename();
}

bool infer_kind(json::value& object, const fs::path& file) {
    auto type = type_by_link(std::string(text_at(object, "metadata.selfLink")));
    if (!type) {
        const resource_type* guess = type_by_shape(object);
        guess = guess ? guess : type_in_path(file);
        if (!guess || guess->namespaced == text_at(object, "metadata.namespace").empty())
            return false;
        type = *guess;
    }
    object.get_object()["kind"] = type->kind;
    object.get_object().emplace("apiVersion", type->api_version);
    return true;
}

bool may_be_log(const fs::path& file) {
    return is_one_of(file.extension().native(), {".log", ".txt", ""});
}

std::optional<log_key> log_in_path(const fs::path& file, const pods_by_name& pods) {
    if (!may_be_log(file))
        return std::nullopt;
    const fs::path parent = file.parent_path();
    const std::vector<std::string> parts(parent.begin(), parent.end());
    const std::span<const std::string> folders(parts);
    for (std::size_t index = 0; index < folders.size(); ++index)
        if (const json::value* pod = pod_named(pods, folders[index], folders.first(index)))
            return log_of_pod(*pod, folders.subspan(index + 1), file);

    std::string stem = file.stem();
    take_run_suffix(stem);
    const json::value* pod = file.extension() == ".log" ? pod_named(pods, stem, folders) : nullptr;
    return pod ? log_of_pod(*pod, {}, file) : std::nullopt;
}

} // namespace belay::kubernetes
