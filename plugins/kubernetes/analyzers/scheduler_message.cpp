#include "analyzers/scheduler_message.hpp"

#include "analyzers/rules.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {

std::string_view scheduler_message::scarcest_resource() const {
    static const RE2 next(
        R"((?:(\d{1,9}) )?(Insufficient [\w./-]*\w|Too many pods|node\(s\) exceed max))");
    static const subcause_keywords resources[]{
        {"insufficient_cpu", {"Insufficient cpu"}},
        {"insufficient_memory", {"Insufficient memory"}},
        {"insufficient_storage", {"ephemeral-storage"}},
        {"too_many_pods", {" pods"}},
        {"volume_limit", {"exceed max"}},
        {"insufficient_extended_resource", {"Insufficient"}}};
    re2::StringPiece rest(text_);
    int most_nodes = 0;
    std::string scarcest;
    for (std::string count, lack; RE2::FindAndConsume(&rest, next, &count, &lack);) {
        if (const int nodes = count.empty() ? 1 : std::stoi(count); nodes > most_nodes) {
            most_nodes = nodes;
            scarcest = lack;
        }
    }
    return subcause_in(scarcest, resources);
}

std::string_view scheduler_message::later_filter() const {
    static const subcause_keywords filters[]{
        {"pod_anti_affinity", {"anti-affinity rules"}},
        {"pod_affinity", {"pod affinity"}},
        {"topology_spread", {"topology spread"}},
        {"volume_node_conflict", {"volume node affinity", "Volume's node affinity", "volume zone"}},
        {"host_port_taken", {"free ports"}}};
    return subcause_in(text_, filters);
}

bool scheduler_message::has_only_early_objections() const {
    static const RE2 next(R"([:,] \d+ ([^,]+))");
    re2::StringPiece rest(text_);
    bool any = false;
    for (std::string objection; RE2::FindAndConsume(&rest, next, &objection); any = true)
        if (!mentions(objection, {"taint", "were unschedulable", "node affinity", "node selector",
                                  "NodeAffinity", "were not ready"}))
            return false;
    return any;
}

bool scheduler_message::mentions_labels() const {
    return mentions(text_, {"affinity", "selector", "NodeAffinity"});
}

bool scheduler_message::names_built_in_taint() const {
    return mentions(text_, {"node.kubernetes.io/"});
}

bool scheduler_message::may_mean_node_fault() const {
    return names_built_in_taint() ||
           (mentions(text_, {"taint", "not ready"}) && !mentions(text_, {"taint {"}));
}

} // namespace belay::kubernetes
