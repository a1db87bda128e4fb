// What the text of a question or an alert may name. Nothing here reads a cluster.
#pragma once

#include <string>
#include <vector>

namespace belay::kubernetes {

/// A name that may be an object's.
struct mention {
    enum class strength {
        word,     ///< Counts only if an object has exactly this name.
        subject,  ///< What the sentence is about: a similar name counts too.
        workload, ///< Said to be down, crashing or healthy, so it matters if there is none.
        object,   ///< Written as KIND/NAME or as a label: no other word can stand in for it.
    };
    std::string kind{}; ///< Empty if the text does not say.
    std::string name{};
    strength is = strength::word;
};

struct question {
    std::string ns{}; ///< Given as such: "-n shop", "namespace: shop", or a label.
    bool all_namespaces = false;
    std::vector<std::string> namespace_hints{}; ///< As in "in shop" or "shop/web", likeliest first.
    std::string likely_namespace{};             ///< The hint to take even if it cannot be found.
    std::vector<mention> mentions{};
    bool is_alert = false; ///< Its mentions are alternatives, and the first that exists is meant.
    bool is_about_metrics = false; ///< An alert on something that no object's status shows.
};

question parse_question(std::string_view text);

} // namespace belay::kubernetes
