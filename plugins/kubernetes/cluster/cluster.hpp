// All that tools and rules can do with a cluster, live or stored: read it.
#pragma once

#include "cluster/kinds.hpp"
#include "cluster/object.hpp"

#include <functional>
#include <memory>

namespace belay::kubernetes {

struct read_error {
    enum class why {
        absent,   ///< The API server says that it does not exist.
        withheld, ///< It may exist: access is denied, or the snapshot does not hold it.
        failed,
    };
    std::string message;
    why reason = why::failed;
    bool denied = false; ///< Refused with 401 or 403, or by the configured `namespaces`.
};

template <class T>
using reading = result<T, read_error>;

struct list_query {
    resource_type type{};
    std::string ns{}; ///< The namespace; empty for all.
    std::string labels{};
    std::string involved_name{}; ///< For events: the name of their object.
    std::size_t limit = 250;
    std::string continue_token{}; ///< The `next` of the page before.
};

struct page {
    json::array items{};
    std::string next{};         ///< Empty on the last page.
    std::int64_t remaining = 0; ///< 0 if it is not known.

    /// The cluster may have other items, so a missing one proves nothing.
    bool partial = false;
};

struct log_query {
    std::string ns{};
    std::string pod{};
    std::string container{};
    bool previous = false;
    std::size_t lines = 0;
    std::string pattern{};          ///< RE2, in any case. Only lines that match count.
    std::chrono::seconds since{};   ///< Only lines as recent as this; 0 for all.
    std::size_t max_bytes = 12'000; ///< Of the result.
    bool scrub = true;              ///< If false, the caller must scrub whatever it quotes.
};

using shared_value = reading<std::shared_ptr<const void>>;

/// Objects come with their `kind`, and are not yet scrubbed.
class cluster {
public:
    virtual ~cluster() = default;

    virtual std::string default_namespace() const = 0;

    /// The API server's time. For a snapshot, the latest moment that it is known to have seen.
    virtual instant now() const = 0;

    virtual reading<resource_type> find_type(std::string_view word) = 0;
    virtual reading<json::value> get(const resource_type& type, std::string_view ns,
                                     std::string_view name) = 0;
    virtual reading<page> list(const list_query& query) = 0;

    /// The end of the log, as a `log_tail` keeps it.
    virtual reading<std::string> log(const log_query& query) = 0;

    /// Whether the call has ended. Every read then fails, and a long loop should stop.
    virtual bool cancelled() const { return false; }

    /// The kinds that are not built in, and whose objects may have a status.
    virtual reading<std::vector<resource_type>> custom_types() = 0;

    /// "FILE: why" for each file of a snapshot that could not be read.
    virtual std::vector<std::string> skipped_files() const { return {}; }

    /// Empty if any namespace may be read.
    virtual std::vector<std::string> allowed_namespaces() const { return {}; }

    /// For `read_shared`.
    virtual shared_value share(const std::string& /*key*/,
                               const std::function<shared_value()>& compute) {
        return compute();
    }
};

/// Returns the result of `read`, or shares that of a concurrent call with the same key. The key
/// must identify everything that the result depends on.
template <class T>
reading<T> read_shared(cluster& source, const std::string& key,
                       const std::function<reading<T>()>& read) {
    const shared_value shared = source.share(key, [&]() -> shared_value {
        reading<T> value = read();
        if (!value)
            return value.error();
        return std::shared_ptr<const void>(std::make_shared<const T>(std::move(*value)));
    });
    if (!shared)
        return shared.error();
    return *static_cast<const T*>(shared->get());
}

/// Visits every item with one page in memory. Gives whether the list is partial.
reading<bool> for_each(cluster& source, list_query query,
                       const std::function<void(const json::value&)>& visit);

} // namespace belay::kubernetes
