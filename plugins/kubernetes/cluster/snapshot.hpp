// A cluster as kubectl saved it to files.
#pragma once

#include "cluster/cluster.hpp"

#include <filesystem>
#include <map>
#include <memory>

namespace belay::kubernetes {

/// What it does not hold is withheld, never absent. Once it is filled, any thread may read it.
class snapshot : public cluster {
public:
    /// Reads a folder, with all below it, or one file.
    static result<std::shared_ptr<snapshot>> load(const std::filesystem::path& root);

    /// Adds an object or a list. An empty typed list tells that the namespace `folder` has none.
    void add(json::value document, const std::string& folder = {});

    std::string default_namespace() const override;
    instant now() const override { return latest_; }
    reading<resource_type> find_type(std::string_view word) override;
    reading<json::value> get(const resource_type& type, std::string_view ns,
                             std::string_view name) override;
    reading<page> list(const list_query& query) override;
    reading<std::string> log(const log_query& query) override;

private:
    /// The objects of one kind in one namespace.
    struct shelf {
        std::map<std::string, json::value, std::less<>> objects;
        bool listed = false; ///< Some came in a list, so these are taken to be all.
    };

    result<void> add_file(const std::filesystem::path& file);
    void add_object(json::value object, bool listed);
    void advance_clock(const json::value& object);

    std::vector<resource_type> other_types_;
    std::map<std::string, std::map<std::string, shelf, std::less<>>> shelves_; // Type, namespace.
    std::map<std::string, std::filesystem::path> logs_; // By "NAMESPACE/POD/FILE".
    instant latest_{};
};

} // namespace belay::kubernetes
