// Reads kinds, namespaces and pods from a file's path, in the layouts of kubectl, troubleshoot.sh,
// must-gather, Sonobuoy and OpenShift Insights.
#pragma once

#include "cluster/kinds.hpp"

#include <filesystem>
#include <map>

namespace belay::kubernetes {

/// The built-in type that the file's name or one of its two nearest folders names, or null.
const resource_type* type_in_path(const std::filesystem::path& file);

/// For a file with an empty list: "NS/pods.json", "pods/NS.json", "namespaces/NS/core/pods.yaml".
std::string namespace_in_path(const std::filesystem::path& file);

/// Gives an object that has no `kind` one, from its selfLink, its fields or its path. False
/// if none of them shows it.
bool infer_kind(json::value& object, const std::filesystem::path& file);

/// Judges by the extension.
bool may_be_log(const std::filesystem::path& file);

struct log_key {
    std::string ns;
    std::string pod;
    std::string container; ///< Empty if the path does not say.
    bool previous = false;

    auto operator<=>(const log_key&) const = default;
};

using pods_by_name = std::multimap<std::string, const json::value*, std::less<>>;

/// Whose log the file is, if its path names one of the pods.
std::optional<log_key> log_in_path(const std::filesystem::path& file, const pods_by_name& pods);

} // namespace belay::kubernetes
