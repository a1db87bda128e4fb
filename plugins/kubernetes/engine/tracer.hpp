// From symptoms to root causes, along what each object depends on.
#pragma once

#include "engine/object_cache.hpp"

namespace belay::kubernetes {

/// Something that is unhealthy in a way that no rule explains.
struct symptom {
    target subject;
    evidence seen;
};

/// Collects the root causes of the objects that it is shown, each once, with all that it affects.
class tracer {
public:
    explicit tracer(object_cache& cache) : cache_(cache) {}

    void trace(const json::value& object);

    /// Ready to show, the most harmful first. Warnings are among them, at the end.
    std::vector<finding> ranked_findings() &&;

    std::vector<symptom> unexplained() const;

    /// Makes a finding ready to show: fills in `affects`, the summary and the steps.
    void finish(finding& found);

private:
    using roots = std::set<std::size_t>; // Indexes into `findings_`.

    const roots& roots_of(const json::value& object);
    roots roots_behind(const std::vector<target>& dependencies, const json::value& victim);
    void quote_victim(const roots& behind, const evidence& symptoms);
    std::size_t record(finding found);

    object_cache& cache_;
    std::vector<finding> findings_;
    std::map<std::pair<target, cause>, std::vector<std::size_t>> indexes_;
    std::unordered_map<const json::value*, roots> visited_;
    std::map<std::string, std::set<target>> shown_pods_; // By controller and cause.
    std::map<std::size_t, evidence> victim_quotes_;      // By index into `findings_`.
    std::set<std::string> used_addresses_;
    std::vector<std::pair<const json::value*, evidence>> unexplained_;
    std::size_t depth_ = 0;
    std::set<std::string> namespaces_; // Those that a trace has crossed into.
};

} // namespace belay::kubernetes
