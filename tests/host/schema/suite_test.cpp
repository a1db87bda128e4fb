// The official JSON Schema Test Suite, for draft 2020-12.
#include "schema/transform.hpp"
#include "schema/validator.hpp"
#include "support/json/json_text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace belay;

BOOST_AUTO_TEST_CASE(the_official_suite_passes, *test::needs_shared("data/json-schema")) {
    std::size_t passed = 0;

    for (const auto& file :
         std::filesystem::directory_iterator(test::shared_path("data/json-schema"))) {
        if (file.path().extension() != ".json")
            continue;
        const json::value groups = *support::parse_json(test::read_text(file.path()));
        for (const json::value& group : groups.as_array()) {
            BOOST_TEST_INFO_SCOPE(file.path().filename() << ": " << group.at("description"));
            const json::array& cases = group.at("tests").as_array();
            const auto compiled = schema::validator::compile(group.at("schema"));
            BOOST_TEST_REQUIRE(compiled.has_value(), (compiled ? "" : compiled.error().message));
            for (const json::value& one : cases) {
                const auto violations = compiled->validate(one.at("data"));
                const std::string described = schema::describe(violations);
                BOOST_TEST_INFO(one.at("description") << ": " << described);
                BOOST_TEST(violations.empty() == one.at("valid").as_bool());
                BOOST_TEST(test::lacks(described, "cannot be checked"));
                passed += violations.empty() == one.at("valid").as_bool() ? 1 : 0;
            }
            const json::value shown = schema::inline_references(group.at("schema"));
            BOOST_TEST(schema::validator::compile(shown).has_value());
            BOOST_TEST(schema::without_read_only(group.at("schema")) == group.at("schema"));
        }
    }
    BOOST_TEST(passed == 885U);
}
