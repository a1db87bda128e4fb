#include "engine/fixes.hpp"

#include "analyzers/rules.hpp"
#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"
#include "tools/scrub.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_detail_bytes = 240;

/// Gives the field's old value, or nothing if its parent is not an object.
std::optional<json::value> apply_change(json::value& object, const field_change& change) {
    const std::size_t slash = change.pointer.rfind('/');
    json::error_code error;
    json::value* parent = object.find_pointer(change.pointer.substr(0, slash), error);
    if (!parent || !parent->is_object())
        return std::nullopt;
    const std::string key = change.pointer.substr(slash + 1);
    json::value old = std::exchange(parent->get_object()[key], change.value);
    if (change.value.is_null())
        parent->get_object().erase(key);
    return old;
}

/// In a JSON patch, `add` also replaces a field that exists.
json::object patch_operation(const std::string& pointer, const json::value& value) {
    if (value.is_null())
        return {{"op", "remove"}, {"path", pointer}};
    return {{"op", "add"}, {"path", pointer}, {"value", value}};
}

std::string patch_command(const json::value& object, const json::value& operations) {
    return fmt::format("{} --type=json -p {}", kubectl("patch", target_of(object)),
                       shell_word(support::to_json_text(operations)));
}

bool rolls_out(const target& object) {
    return is_one_of(object.kind, {"Deployment", "StatefulSet", "DaemonSet"});
}

step check_of(const target& object, cause fault) {
    if (fault == cause::load_balancer_pending && object.kind == "Service")
        return {fmt::format("Service {} has an external address.", object.name),
                kubectl("get", object)};
    if (rolls_out(object))
        return {fmt::format("All pods of {} become ready.", object.name),
                kubectl("rollout status", object) + " --timeout=5m"};
    if (object.kind == "Service")
        return {fmt::format("Service {} has endpoints on the right port, and no new warning.",
                            object.name),
                kubectl("describe", object)};
    return {fmt::format("The status of {} {} no longer shows the fault.", object.kind, object.name),
            kubectl("describe", object)};
}

} // namespace

std::string shell_word(std::string_view word) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._/:";
    if (word.find_first_not_of(plain) == word.npos)
        return std::string(word);
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
    return quoted + '\'';
}

void offer_fix(finding& found, const json::value& object, const fix& proposed,
               const std::function<bool(const json::value&)>& rule_holds) {
    json::value changed = object;
    json::array forward;
    json::array backward;
    for (const field_change& change : proposed.changes) {
        const auto old = apply_change(changed, change);
        if (!old || scrubbed(*old) != *old || scrubbed(change.value) != change.value)
            return;
        if (*old == change.value)
            continue;
        forward.emplace_back(patch_operation(change.pointer, change.value));
        backward.insert(backward.begin(), json::value(patch_operation(change.pointer, *old)));
    }
    if (forward.empty() || !rule_holds(object) || rule_holds(changed))
        return;
    if (is_run_by_operator(object)) {
        const json::value& owner = controller_of(object);
        found.steps = {
            {fmt::format("{} Make the change in {}/{}, which owns {} and would undo a patch.",
                         proposed.description, text_at(owner, "kind"), text_at(owner, "name"),
                         title_of(object))}};
        return;
    }
    const bool patch = proposed.command.empty();
    found.steps = {
        {proposed.description, patch ? patch_command(object, forward) : proposed.command}};
    found.rollback = {{fmt::format("Put {} back as it was.", title_of(object)),
                       patch ? patch_command(object, backward) : proposed.undo_command}};
    found.fix_tested = true;
    found.fix_changes_template = proposed.changes.front().pointer.starts_with("/spec/template/");
}

bool is_run_by_operator(const json::value& object) {
    // A CronJob leaves its Jobs alone, and a node's owner leaves its cordon alone.
    return kind_of(object) != "Node" &&
           !is_one_of(text_at(controller_of(object), "kind"), {"", "CronJob"});
}

void add_pod_deletion(finding& found, object_cache& cache) {
    const target& subject = found.subject;
    const json::value* workload =
        found.fix_changes_template ? cache.find(subject.kind, subject.ns, subject.name) : nullptr;
    if (!workload)
        return;
    const bool on_delete = text_at(*workload, "spec.updateStrategy.type") == "OnDelete";
    if (!on_delete && subject.kind != "StatefulSet")
        return;
    const objects& pods = cache.owned_by(*workload, "Pod");
    const auto stuck = std::ranges::find_if(pods, [&](const json::value* pod) {
        return !is_ready(*pod) && std::ranges::count(found.affects, target_of(*pod)) > 0;
    });
    if (stuck == pods.end() && (!on_delete || pods.empty()))
        return;
    const json::value& pod = stuck == pods.end() ? *pods.front() : **stuck;
    found.steps.push_back(
        {fmt::format("Delete the pod {}, then any other that has the fault, one at a time: {}.",
                     name_of(pod),
                     on_delete ? "with the OnDelete strategy, only new pods get the change"
                               : "a StatefulSet's rollout waits for a pod that is not ready"),
         kubectl("delete", target_of(pod))});
}

std::optional<std::string> template_pointer(const json::value& workload) {
    if (!rolls_out(target_of(workload)))
        return std::nullopt;
    return "/spec/template/spec";
}

std::optional<std::string> container_pointer(const json::value& workload, std::string_view name) {
    const auto spec = template_pointer(workload);
    const json::array& containers = list_at(pod_spec(workload), "containers");
    for (std::size_t index = 0; spec && index < containers.size(); ++index)
        if (text_at(containers[index], "name") == name)
            return fmt::format("{}/containers/{}", *spec, index);
    return std::nullopt;
}

std::string kubectl(std::string_view verb, const target& object) {
    return fmt::format("kubectl {}{} {}",
                       object.ns.empty() ? "" : fmt::format("-n {} ", shell_word(object.ns)), verb,
                       shell_word(support::lower_case(object.kind) + '/' + object.name));
}

void complete(finding& found) {
    const cause_row& family = row_of(found.cause);
    const subcause_row* particular = row_of(found.cause, found.subcause);
    const std::string detail = support::shorten(scrub_text(found.detail), max_detail_bytes);
    found.summary = fmt::format("{} {}: {}{}.", found.subject.kind, found.subject.name,
                                particular ? particular->meaning : family.meaning,
                                detail.empty() ? "" : " (" + detail + ")");
    if (found.cause == cause::healthy)
        return;
    if (!found.fix_tested) {
        const bool own = particular && !particular->advice.empty();
        found.steps.insert(
            found.steps.begin(),
            step{std::string(own ? particular->advice : family.advice), found.advice_command});
    }
    found.verify.push_back(check_of(found.subject, found.cause));
    if (const auto victim = std::ranges::find_if(found.affects, rolls_out);
        victim != found.affects.end() && !rolls_out(found.subject))
        found.verify.push_back(check_of(*victim, found.cause));
}

} // namespace belay::kubernetes
