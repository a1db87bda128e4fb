// A cluster as kubectl or a support tool saved it to files.
#pragma once

#include "cluster/snapshot/layout.hpp"
#include "cluster/snapshot/saved_log.hpp"

#include <memory>
#include <set>
#include <stop_token>

namespace belay::kubernetes {

/// Reading an object that it lacks fails as `withheld`, never as `absent`: the cluster may have it.
/// Once it is loaded, any thread may read it.
class snapshot : public cluster {
public:
    /// Reads a folder with all below it, an archive, or one file. A bad file is skipped.
    static result<std::shared_ptr<snapshot>> load(const std::filesystem::path& root,
                                                  const std::stop_token& stop = {});

    /// Adds an object, or a list that is known to be complete. An empty typed list says that the
    /// namespace `ns` has none.
    void add(json::value document, const std::string& ns = {});

    std::string default_namespace() const override;
    instant now() const override { return latest_; }
    reading<resource_type> find_type(std::string_view word) override;
    reading<json::value> get(const resource_type& type, std::string_view ns,
                             std::string_view name) override;
    reading<page> list(const list_query& query) override;
    reading<std::string> log(const log_query& query) override;
    reading<std::vector<resource_type>> custom_types() override;
    std::vector<std::string> skipped_files() const override;

private:
    friend class snapshot_loader;

    /// How certain it is that a list holds all of the cluster's objects of its type.
    enum class coverage {
        partial,
        presumed, ///< kubectl's `List` does not say whether a selector was given.
        complete, ///< The API server's own typed list.
    };

    /// The objects of one type in one namespace.
    struct bucket {
        std::map<std::string, json::value, std::less<>> objects;
        std::map<std::string, std::set<std::string>, std::less<>> events_by_involved_name;
        coverage covered = coverage::partial;
    };

    struct type_store {
        resource_type type;
        std::map<std::string, bucket, std::less<>> by_namespace;
        bool all_namespaces = false; ///< Saved with -A, so a namespace with no bucket had none.
    };

    type_store& store_for(const json::value& object);
    const bucket* find_bucket(const resource_type& type, std::string_view ns) const;
    void add_object(json::value object, coverage covered);
    void add_empty_list(std::string_view kind, const std::string& ns);
    void advance_clock(const json::value& object);
    bool is_partial(const type_store& store, std::string_view ns) const;
    read_error not_in_snapshot(std::string_view what, std::string_view ns) const;

    /// Each lowers `presumed` to `partial` where there is a sign that objects are missing.
    void mark_lists_partial(const resource_type* type);
    void detect_filtered_pods();
    void detect_filtered_nodes();

    std::map<std::string, type_store, std::less<>> stores_; // By "Kind.group".
    std::vector<resource_type> defined_types_;              // By CustomResourceDefinitions.
    std::set<std::string, std::less<>> namespaces_;
    std::map<log_key, saved_log> logs_;
    std::vector<std::string> skipped_;
    instant latest_{};
};

/// The items of a list or a bare array, each with the kind that a typed list gives it.
json::array take_items(json::value& list);

/// Whether all the objects share a label, as the output of `kubectl get -l` does.
bool share_a_label(const std::vector<const json::value*>& objects);

} // namespace belay::kubernetes
