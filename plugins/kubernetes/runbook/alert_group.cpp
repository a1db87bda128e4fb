#include "runbook/alert_group.hpp"

#include "runbook/report.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {

std::string alert_group(cluster& source, const question& asked, const engine_options& options) {
    const scope about = find_scope(source, asked, "");
    if (about.objects.empty() || !about.unmatched.empty())
        return {};
    const reading<scan_result> scanned = scan(source, about.ns, options);
    if (!scanned)
        return {};
    std::set<std::string> roots;
    for (const finding& found : scanned->findings)
        if (std::ranges::any_of(about.objects, std::bind_front(concerns, std::cref(found))))
            roots.insert(fmt::format("{}: {} {}", display_name(found.subject),
                                     cause_name(found.cause), found.subcause));
    return fmt::to_string(fmt::join(roots, "\n"));
}

} // namespace belay::kubernetes
