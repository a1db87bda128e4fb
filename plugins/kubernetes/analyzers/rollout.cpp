// What changed in a Deployment's failing revision.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"
#include "tools/template_changes.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t changes_shown = 4;

std::int64_t revision_number(const json::value& set) {
    const std::string text(
        text_field(map_at(set, "metadata.annotations"), "deployment.kubernetes.io/revision"));
    return std::strtoll(text.c_str(), nullptr, 10);
}

} // namespace

void add_rollout(finding& found, const json::value& deployment, object_cache& cache) {
    objects sets = cache.owned_by(deployment, "ReplicaSet");
    if (sets.size() < 2)
        return;
    std::ranges::sort(sets, std::greater(),
                      [](const json::value* set) { return revision_number(*set); });
    const json::value& newest = *sets[0];
    const auto serves = [](const json::value* set) {
        return number_at(*set, "status.readyReplicas") > 0;
    };
    const auto serving = std::find_if(sets.begin() + 1, sets.end(), serves);
    const json::value& before = serving == sets.end() ? *sets[1] : **serving;
    // A revision that has been serving for a long time did not cause the failure.
    if (serves(&newest) || revision_number(before) == 0 ||
        (serving == sets.end() && age_of(newest, cache) > 24h))
        return;

    const std::vector<std::string> changes =
        template_changes(pod_spec(before), pod_spec(newest), changes_shown);
    if (changes.empty())
        return;
    found.seen.emplace_back(title_of(deployment),
                            fmt::format("revision {} against revision {}", revision_number(newest),
                                        revision_number(before)),
                            fmt::to_string(fmt::join(changes, "\n")));
    found.seen.emplace_back(title_of(before), "status.readyReplicas",
                            std::to_string(number_at(before, "status.readyReplicas")));
    if (found.fix_tested || is_run_by_operator(deployment) ||
        is_one_of(found.cause, {cause::suspended, cause::dependency_failing}))
        return;
    const auto undo_to = [&](const json::value& set) {
        return fmt::format("{} --to-revision={}", kubectl("rollout undo", target_of(deployment)),
                           revision_number(set));
    };
    found.steps.push_back(
        {fmt::format("Or go back to revision {}, {}.", revision_number(before),
                     serving == sets.end() ? "if that one worked" : "which still serves"),
         undo_to(before)});
    found.rollback.push_back({"Return to the newer revision.", undo_to(newest)});
}

} // namespace belay::kubernetes
