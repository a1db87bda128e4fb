// Applies the rules to one object, a namespace or a whole cluster.
#pragma once

#include "engine/tracer.hpp"

namespace belay::kubernetes {

struct scan_result {
    std::vector<finding> findings{}; ///< Root causes, the most harmful first.
    std::vector<finding> warnings{}; ///< Flaws with no observed impact.
    std::vector<symptom> unexplained{};
    std::vector<std::string> unread{}; ///< Kinds, and "some logs".
    std::size_t muted = 0;
    std::size_t objects_checked = 0;
};

/// An empty `ns` means every namespace. Fails if nothing could be read, or if it is cancelled.
reading<scan_result> scan(cluster& source, const std::string& ns,
                          const engine_options& options = {});

enum class outcome : std::uint8_t { confirmed, refuted, inconclusive };

struct judgement {
    outcome verdict;
    std::string reason;
    evidence seen{};
    std::optional<finding> found{}; ///< If it is confirmed.
    std::optional<finding> root{};  ///< If it is confirmed, and only a symptom of this.
};

/// Whatever cannot be read makes it inconclusive. An empty subcause claims only the cause.
judgement validate(cluster& source, const target& subject, cause claimed,
                   std::string_view subcause = {}, const engine_options& options = {});

/// The root causes of what is wrong with one object, the most harmful first.
std::vector<finding> explain(cluster& source, const target& subject,
                             const engine_options& options = {});

} // namespace belay::kubernetes
