#include "tests/support/checks.hpp"

#include <belay/testing.hpp>
#include <belay/typed.hpp>

namespace belay::test {
namespace {

enum class speed { slow, fast };
BOOST_DESCRIBE_ENUM(speed, slow, fast)

struct step {
    std::uint8_t retries = 2;
};
BOOST_DESCRIBE_STRUCT(step, (), (retries))

struct job {
    std::string title;
    speed pace = speed::fast;
    std::optional<std::filesystem::path> file;
    std::vector<step> steps;
    std::vector<std::string> tags{"new"};
    std::map<std::string, double> weights;
    bool urgent = false;
};
BELAY_DESCRIBE(job, (title, .description = "Short, plain.", .required = true, .max_size = 80),
               (pace), (file), (steps, .min_size = 1), (tags), (weights), (urgent))

job parse_job(std::string_view text) {
    return parse<job>(json::parse(text).as_object());
}

std::string error_of(std::string_view text) {
    try {
        parse_job(text);
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
    return "no error";
}

tool_result file_job(const job& input, tool_call& call) {
    call.host().progress("filing");
    call.host().log(log_level::info, input.title);
    call.update_state("filed", field_or(call.state(), "filed", 0) + 1);
    return {.content = input.title};
}

} // namespace

BOOST_AUTO_TEST_SUITE(typed)

BOOST_AUTO_TEST_CASE(a_struct_gives_its_schema) {
    BOOST_TEST(json::parse(schema_of<job>()) == json::parse(R"({"type": "object", "properties": {
        "title": {"type": "string", "maxLength": 80, "description": "Short, plain."},
        "pace": {"type": "string", "enum": ["slow", "fast"], "default": "fast"},
        "file": {"type": "string", "format": "path"},
        "steps": {"type": "array", "minItems": 1, "items": {"type": "object",
            "properties": {"retries": {"type": "integer", "minimum": 0, "default": 2}},
            "additionalProperties": false}},
        "tags": {"type": "array", "items": {"type": "string"}, "default": ["new"]},
        "weights": {"type": "object", "additionalProperties": {"type": "number"}},
        "urgent": {"type": "boolean", "default": false}},
        "required": ["title"], "additionalProperties": false})"));
}

BOOST_AUTO_TEST_CASE(parsing_keeps_the_defaults) {
    const job parsed = parse_job(R"({"title": "a", "pace": "slow", "file": "/b",
        "steps": [{}, {"retries": 5.0}], "weights": {"c": 1}})");
    BOOST_TEST((parsed.pace == speed::slow && parsed.file == "/b" && !parsed.urgent));
    BOOST_TEST((parsed.steps.at(0).retries == 2 && parsed.steps.at(1).retries == 5));
    BOOST_TEST(parsed.tags.at(0) == "new");
    BOOST_TEST(parsed.weights.at("c") == 1);
}

BOOST_AUTO_TEST_CASE(an_error_names_the_field) {
    BOOST_TEST(error_of("{}") == "title: it is required");
    BOOST_TEST(error_of(R"({"title": 1})") == "title: expected a string");
    BOOST_TEST(error_of(R"({"title": "", "urgnet": true})") == "urgnet: no such field");
    BOOST_TEST(error_of(R"({"title": "", "pace": "x"})") ==
               R"(pace: expected one of ["slow","fast"])");
    BOOST_TEST(error_of(R"({"title": "", "steps": [{}, {"retries": 256}]})") ==
               "steps[1].retries: expected an integer from 0 to 255");
}

BOOST_AUTO_TEST_CASE(a_handler_runs_with_no_host) {
    test_call<tool_call> call({.state = {{"filed", 2}}});
    BOOST_TEST(file_job({.title = "a"}, call).content == "a");
    BOOST_TEST(call.state_patch().at("filed") == 3);
    BOOST_TEST(call.log_lines() == std::vector<std::string>{"a"});
    BOOST_TEST(call.progress_reports() == std::vector<std::string>{"filing"});

    const test_call<pre_tool_use> event({.payload = {{"tool", "file_job"}}});
    BOOST_TEST((event.is_own_tool("file_job") && !event.is_own_tool("other")));
    const test_call<pre_tool_use> of_second_instance(
        {.payload = {{"tool", "b_file_job"}, {"base_tool", "file_job"}, {"entry", "b"}}});
    BOOST_TEST(!of_second_instance.is_own_tool("file_job"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
