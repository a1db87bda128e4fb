#include "engine/investigation.hpp"
#include "support/json/json_text.hpp"
#include "tools/runbook.hpp"
#include "tools/tools.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

reading<std::string> scan_namespace(cluster& source, const json::value& input) {
    const auto report = scan(source, target::from(input, source).ns, count_in(input, "offset", 0));
    if (!report)
        return report.error();
    return support::to_json_text(*report);
}

reading<std::string> validate_diagnosis(cluster& source, const json::value& input) {
    constexpr std::array verdicts{"confirmed", "refuted", "inconclusive"};
    const target subject = target::from(input, source);
    const std::string_view claimed = text_at(input, "cause");
    const judgement judged = validate(source, subject, parse_cause(claimed).value());
    json::object answer{{"verdict", verdicts[static_cast<std::size_t>(judged.verdict)]},
                        {"reason", judged.reason},
                        {"evidence", to_json(judged.seen)}};
    if (judged.verdict == outcome::confirmed) {
        answer["next"] = "Call final_answer with this runbook, and your own text for each <...>.";
        answer["runbook"] = runbook_form(subject, claimed);
    }
    return support::to_json_text(answer);
}

} // namespace

std::vector<read_tool> diagnosis_tools() {
    const std::string name = R"("name": {"type": "string"})";
    const std::string kind = R"("kind": {"type": "string",
        "description": "Pod (default), Deployment, Service or any other kind"})";
    return {
        {"scan_namespace",
         "Find what is broken in a namespace, and why. Gives findings with kind, name, cause and "
         "evidence. Start here.",
         input_schema(R"("offset": {"type": "integer", "minimum": 0, "maximum": 1000000,
             "description": "For the next page"})",
                      ""),
         scan_namespace},
        {"validate_diagnosis",
         "Check by code whether a cause is true of a Pod, Deployment, StatefulSet, DaemonSet, Job "
         "or Service. "
         "The verdict is confirmed, refuted or inconclusive.",
         // Small models pass a finding of the scan on whole.
         input_schema(fmt::format(R"({}, {}, "cause": {{"type": "string", "enum": ["{}"]}},
            "evidence": {{"type": "array", "items": {{"type": "object"}},
                         "description": "Leave it out. It is ignored."}})",
                                  kind, name, fmt::join(cause_names, "\", \"")),
                      R"("name", "cause")"),
         validate_diagnosis},
    };
}

} // namespace belay::kubernetes
