#include "conformance/cases.hpp"

#include "manifest/source.hpp"
#include "schema/validator.hpp"
#include "schema/values.hpp"
#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <filesystem>

namespace belay::conformance {
namespace {

constexpr auto case_schema = R"({"type": "object", "additionalProperties": false, "properties": {
  "name": {"type": "string"},
  "tool": {"type": "string", "minLength": 1},
  "input": {"type": "object"},
  "hook": {"enum": ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "OnEvent"]},
  "payload": {"type": "object"},
  "files": {"type": "object", "additionalProperties": {"type": "string"}},
  "expect": {"type": "object"},
  "contains": {"type": "string"}}})";

bool stays_inside(const std::filesystem::path& path) {
    return path.is_relative() && path.has_filename() && std::ranges::count(path, "..") == 0;
}

result<author_case> read_case(const json::value& written, std::size_t number) {
    static const auto rules = *schema::validator::compile(json::parse(case_schema));
    if (const auto violations = rules.validate(written); !violations.empty())
        return failure{schema::describe(violations)};

    const json::object& keys = written.get_object();
    const bool is_tool = keys.contains("tool");
    if (is_tool == keys.contains("hook") || keys.contains(is_tool ? "payload" : "input"))
        return fail(R"(give either "tool" and its "input", or "hook" and its "payload")");
    author_case read{
        fmt::format("case {} ({})", number,
                    field_or(keys, "name", field_or<std::string>(keys, is_tool ? "tool" : "hook"))),
        field_or<std::string>(keys, "tool"),
        field_or<std::string>(keys, "hook"),
        object_field(keys, is_tool ? "input" : "payload"),
        field_or<std::map<std::string, std::string>>(keys, "files"),
        object_field(keys, "expect"),
        field_or<std::string>(keys, "contains")};
    for (const auto& [path, text] : read.files)
        if (!stays_inside(path))
            return fail(R"(the file "{}" must have a relative path with no "..")", path);
    return read;
}

void compare(const json::object& expected, const json::object& actual, const std::string& place,
             std::vector<std::string>& unmet) {
    for (const auto& field : expected) {
        const json::value* present = actual.if_contains(field.key());
        const json::value given = present ? *present : json::value();
        const std::string name = place + std::string(field.key());
        if (field.value().is_object() && given.is_object())
            compare(field.value().get_object(), given.get_object(), name + '.', unmet);
        else if (!schema::equal(field.value(), given))
            unmet.push_back(fmt::format("{} is {}, and the case expects {}", name, shown(given),
                                        shown(field.value())));
    }
}

} // namespace

std::string shown(const json::value& value) {
    return value.is_null() ? "absent" : support::shorten(support::to_json_text(value), 400);
}

result<json::value> parse_written_json(std::string_view text, const std::filesystem::path& name) {
    std::vector<std::string> mistakes;
    manifest::problem_list problems(mistakes);
    auto source = manifest::parse_json_source(text, name, problems);
    if (!source || !mistakes.empty())
        return fail("{}", fmt::join(mistakes, "\n"));
    return std::move(source->value);
}

result<std::vector<author_case>> read_cases(const std::filesystem::path& file) {
    constexpr std::size_t max_bytes = std::size_t{16} << 20;
    const auto text = support::read_file(file, max_bytes);
    if (!text)
        return text.error();
    const auto written = parse_written_json(*text, file);
    if (!written)
        return written.error();
    if (!written->is_array())
        return fail("{}: it must be a JSON array of cases", file.native());
    std::vector<author_case> cases;
    for (const json::value& item : written->get_array()) {
        auto read = read_case(item, cases.size() + 1);
        if (!read)
            return fail("{}: case {}: {}", file.native(), cases.size() + 1, read.error().message);
        cases.push_back(std::move(*read));
    }
    return cases;
}

std::vector<std::string> unmet_expectations(const author_case& written,
                                            const json::object& answer) {
    std::vector<std::string> unmet;
    compare(written.expect, answer, "", unmet);
    const auto holds_it = [&](const char* key) {
        return text_field(answer, key).find(written.contains) != std::string_view::npos;
    };
    if (!holds_it("content") && !holds_it("reason"))
        unmet.push_back(
            fmt::format("the answer is {}, and the case expects {} in its content or reason",
                        shown(answer), shown(json::value(written.contains))));
    return unmet;
}

} // namespace belay::conformance
