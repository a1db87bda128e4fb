// All that tools and rules can do with a cluster, live or stored: read it.
#pragma once

#include "cluster/kinds.hpp"
#include "cluster/object.hpp"

#include <functional>

namespace belay::kubernetes {

struct read_error {
    enum class why {
        absent,   ///< The API server says that it does not exist.
        withheld, ///< It may exist: access is denied, or the snapshot does not hold it.
        failed,
    };
    std::string message;
    why reason = why::failed;
};

template <class T>
using reading = result<T, read_error>;

struct list_query {
    resource_type type{};
    std::string space{}; ///< The namespace; empty for all.
    std::string labels{};
    std::string about{}; ///< For events: the name of their object.
    std::size_t limit = 250;
    std::string resume{}; ///< The `next` of the page before.
};

struct page {
    json::array items{};
    std::string next{};         ///< Empty on the last page.
    std::int64_t remaining = 0; ///< 0 if it is not known.

    /// The items were saved one by one, so the cluster may have had others.
    bool sample = false;
};

struct log_query {
    std::string space{};
    std::string pod{};
    std::string container{};
    bool previous = false;
    std::size_t lines = 0;
};

/// Objects come with their `kind`, and are not yet scrubbed.
class cluster {
public:
    virtual ~cluster() = default;

    virtual std::string default_namespace() const = 0;

    /// The API server's time. For a snapshot, the latest moment that it is known to have seen.
    virtual instant now() const = 0;

    virtual reading<resource_type> find_type(std::string_view word) = 0;
    virtual reading<json::value> get(const resource_type& type, std::string_view space,
                                     std::string_view name) = 0;
    virtual reading<page> list(const list_query& query) = 0;

    /// The end of the log, as a `log_tail` keeps it.
    virtual reading<std::string> log(const log_query& query) = 0;
};

/// Visits every item with one page in memory. Gives whether they are only a sample.
reading<bool> for_each(cluster& source, list_query query,
                       const std::function<void(const json::value&)>& visit);

/// Keeps the end of a log of any size, in bounded memory.
class log_tail {
public:
    void append(std::string_view bytes);

    /// The last lines, scrubbed, each cut to a readable length.
    std::string last_lines(std::size_t count) const;

private:
    std::string kept_;
    bool cut_ = false;
};

} // namespace belay::kubernetes
