#include "engine/investigation.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "tools/tools.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_page_bytes = 16'000;
constexpr std::size_t max_brief_value_bytes = 200;
constexpr std::size_t max_side_items = 8;

/// How much of each finding a page shows. The fullest level at which all fit is used.
enum class detail_level : std::uint8_t { whole, without_steps, brief };

evidence brief_evidence(const evidence& seen) {
    evidence first(seen.begin(), seen.begin() + (seen.empty() ? 0 : 1));
    for (observation& one : first)
        one.value = support::shorten(one.value, max_brief_value_bytes);
    return first;
}

json::object finding_json(const finding& found, detail_level level) {
    json::object item = to_json(found);
    if (level != detail_level::whole)
        for (const char* field : {"steps", "verify", "rollback", "fix_tested"})
            item.erase(field);
    if (level == detail_level::brief) {
        item["evidence"] = to_json(brief_evidence(found.seen));
        item.erase("affects");
        item["affects_count"] = found.affects.size();
    }
    return item;
}

json::array page_of(std::span<const finding> findings) {
    json::array items;
    for (const auto level :
         {detail_level::whole, detail_level::without_steps, detail_level::brief}) {
        items.clear();
        std::size_t bytes = 0;
        for (const finding& found : findings) {
            json::object item = finding_json(found, level);
            bytes += support::to_json_text(item).size();
            if (bytes > max_page_bytes && !items.empty())
                break;
            items.emplace_back(std::move(item));
        }
        if (items.size() == findings.size())
            break;
    }
    return items;
}

/// The first few, and the count if there are more.
template <class Item, class Convert>
void add_some(json::object& report, const std::string& field, const std::vector<Item>& items,
              const Convert& convert) {
    if (items.empty())
        return;
    json::array shown;
    for (const Item& item : std::span(items).first(std::min(items.size(), max_side_items)))
        shown.emplace_back(convert(item));
    report[field] = std::move(shown);
    if (items.size() > max_side_items)
        report[field + "_count"] = items.size();
}

reading<std::string> scan_namespace(cluster& source, const json::value& input,
                                    const engine_options& options) {
    const std::string ns = true_at(input, "all_namespaces") ? "" : target::from(input, source).ns;
    const auto scanned = scan(source, ns, options);
    if (!scanned)
        return scanned.error();
    const std::size_t offset =
        std::min(size_field(input.as_object(), "offset", 0), scanned->findings.size());
    json::array findings = page_of(std::span(scanned->findings).subspan(offset));
    const std::size_t next = offset + findings.size();

    json::object report{{"namespace", ns}, {"objects_checked", scanned->objects_checked}};
    report["findings"] = std::move(findings);
    if (scanned->objects_checked == 0)
        report["note"] = "Nothing runs in this namespace. Is its name right?";
    if (next < scanned->findings.size())
        report["more"] = {{"findings", scanned->findings.size() - next}, {"offset", next}};
    if (offset == 0) {
        add_some(report, "warnings", scanned->warnings,
                 [](const finding& found) { return finding_json(found, detail_level::brief); });
        add_some(report, "unexplained", scanned->unexplained, [](const symptom& one) {
            json::object item = to_json(one.subject);
            evidence seen;
            for (const observation& part :
                 std::span(one.seen).first(std::min<std::size_t>(one.seen.size(), 4)))
                seen.push_back(brief_evidence({part}).front());
            item["evidence"] = to_json(seen);
            return item;
        });
    }
    if (!scanned->unread.empty())
        report["unread"] = json::value_from(scanned->unread);
    add_some(report, "skipped_files", source.skipped_files(),
             [](const std::string& file) { return json::value(file); });
    if (scanned->muted > 0)
        report["muted"] = scanned->muted;
    if (next > offset) // Small models follow the latest result more than their prompt.
        report["next"] = "Call validate_diagnosis with the kind, name and cause of a finding.";
    return support::to_json_text(report);
}

reading<std::string> validate_diagnosis(cluster& source, const json::value& input,
                                        const engine_options& options) {
    constexpr std::array verdicts{"confirmed", "refuted", "inconclusive"};
    const target subject = target::from(input, source);
    const std::string_view claimed = text_at(input, "cause");
    const judgement judged = validate(source, subject, parse_cause(claimed).value(),
                                      text_at(input, "subcause"), options);
    json::object answer{{"verdict", verdicts[static_cast<std::size_t>(judged.verdict)]},
                        {"reason", judged.reason},
                        {"evidence", to_json(judged.seen)}};
    if (judged.found) {
        json::object found = to_json(*judged.found);
        found.erase("evidence");
        answer["finding"] = std::move(found);
    }
    if (judged.root)
        answer["root"] = to_json(*judged.root);
    if (judged.verdict == outcome::confirmed) {
        answer["next"] = "Call final_answer with this runbook. Code adds its evidence and steps.";
        answer["runbook"] =
            json::object{{"status", "confirmed"},
                         {"target", to_json(subject)},
                         {"cause", claimed},
                         {"summary", judged.found ? judged.found->summary : judged.reason},
                         {"steps", json::array()},
                         {"verify", json::array()},
                         {"rollback", json::array()}};
    }
    return support::to_json_text(answer);
}

} // namespace

std::vector<read_tool> diagnosis_tools(const engine_options& options) {
    std::string validate_schema = input_schema(fmt::format(R"("kind": {{"type": "string",
            "description": "Pod (default), Deployment, Service or any other kind"}},
            "name": {{"type": "string"}}, "cause": {{"type": "string", "enum": ["{}"]}},
            "subcause": {{"type": "string"}})",
                                                           fmt::join(cause_names(), "\", \"")),
                                               R"("name", "cause")");
    // Small models copy a whole finding of the scan into this call.
    validate_schema.insert(1, R"("x-ignore": ["summary", "evidence", "affects", "affects_count",
        "steps", "verify", "rollback", "fix_tested"], )");
    return {
        {"scan_namespace",
         "Find what is broken in a namespace, and why. Gives root causes, the worst first, with "
         "evidence and what each affects. Start here.",
         input_schema(R"("all_namespaces": {"type": "boolean"},
             "offset": {"type": "integer", "minimum": 0, "maximum": 1000000,
             "description": "For the next page"})",
                      ""),
         [options](cluster& source, const json::value& input) {
             return scan_namespace(source, input, options);
         }},
        {"validate_diagnosis",
         "Check by code whether a cause is true of an object. The verdict is confirmed, refuted or "
         "inconclusive.",
         std::move(validate_schema),
         [options](cluster& source, const json::value& input) {
             return validate_diagnosis(source, input, options);
         }},
    };
}

} // namespace belay::kubernetes
