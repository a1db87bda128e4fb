#include "runbook/alert_group.hpp"

#include "runbook/report.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {

reading<std::string> alert_group(cluster& source, const question& asked,
                                 const engine_options& options) {
    const scope about = find_scope(source, asked, "");
    const reading<scan_result> scanned = scan(source, about.ns, options);
    if (!scanned && scanned.error().reason == read_error::why::failed)
        return scanned.error();
    if (!scanned || about.objects.empty() || !about.unmatched.empty())
        return std::string();
    std::set<std::string> roots;
    for (const finding& found : scanned->findings)
        if (std::ranges::any_of(about.objects, std::bind_front(concerns, std::cref(found))))
            roots.insert(finding_title(to_json(found)));
    // An alert about a node has its exporter's namespace, whose scan may not reach that node.
    if (roots.empty() && about.objects.front().ns.empty())
        if (const json::object report = diagnose(source, about, options);
            report.contains("finding"))
            roots.insert(finding_title(report.at("finding")));
    return fmt::to_string(fmt::join(roots, "\n"));
}

} // namespace belay::kubernetes
