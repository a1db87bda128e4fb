#include "runbook/alert_group.hpp"

#include "runbook/markdown.hpp"
#include "runbook/report.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_covered_groups = 64;

std::string group_of(const std::string& worst, std::set<std::string> causes) {
    causes.erase(worst);
    return fmt::format("{}\n{}", worst, fmt::join(causes, "\n"));
}

std::vector<std::string> groups_covered_by(const std::string& worst,
                                           const std::vector<finding>& findings) {
    std::set<target> affected;
    std::map<target, std::set<std::string>> named_causes;
    for (std::size_t others = 0; const finding& found : findings) {
        const std::string title = finding_title(to_json(found));
        if (title == worst) {
            affected.insert(found.subject);
            affected.insert(found.affects.begin(), found.affects.end());
        } else if (++others <= max_other_findings_shown) {
            named_causes[found.subject].insert(title);
            for (const target& object : found.affects)
                named_causes[object].insert(title);
        }
        if (others >= max_other_findings_shown && !affected.empty())
            break;
    }
    std::set<std::string> groups{group_of(worst, {})};
    for (const auto& [object, causes] : named_causes)
        if (affected.contains(object) && groups.size() < max_covered_groups)
            groups.insert(group_of(worst, causes));
    return {groups.begin(), groups.end()};
}

} // namespace

reading<alert_groups> group_alert(cluster& source, const question& asked,
                                  const engine_options& options) {
    const scope about = find_scope(source, asked, "");
    if (!about.ns.empty() && !check_name("namespace", about.ns)) // No retry could help.
        return alert_groups();
    if (const reading<void> reached = check_reachable(source, about); !reached)
        return reached.error();
    const reading<scan_result> scanned = scan(source, about.ns, options);
    if (!scanned && scanned.error().reason == read_error::why::failed)
        return scanned.error();
    if (!scanned || about.objects.empty() || !about.unmatched.empty())
        return alert_groups();
    std::set<std::string> causes;
    for (const finding& found : scanned->findings)
        if (std::ranges::any_of(about.objects, std::bind_front(concerns, std::cref(found))))
            causes.insert(finding_title(to_json(found)));

    std::string worst = causes.size() == 1 ? *causes.begin() : "";
    // An alert about a node has its exporter's namespace, whose scan may not reach that node.
    if (causes.size() > 1 || (causes.empty() && about.objects.front().ns.empty()))
        if (const json::object report = diagnose(source, about, options);
            report.contains("finding"))
            worst = finding_title(report.at("finding"));
    if (worst.empty())
        return alert_groups();
    return alert_groups{group_of(worst, causes), groups_covered_by(worst, scanned->findings)};
}

} // namespace belay::kubernetes
