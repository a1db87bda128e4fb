#include <belay/json.h>
#include <belay/json.hpp>

#include <boost/test/unit_test.hpp>

#include <random>

namespace belay::test {
namespace {

belay_bytes bytes(std::string_view text) {
    return {text.data(), text.size()};
}

std::string field(std::string_view object, const char* key) {
    const belay_bytes value = belay_json_field(bytes(object), key);
    return {value.data, value.data + value.size};
}

std::string text(std::string_view value) {
    const std::unique_ptr<char, void (*)(void*)> read(belay_json_text(bytes(value)), std::free);
    return read ? read.get() : "(null)";
}

} // namespace

BOOST_AUTO_TEST_SUITE(c_json)

BOOST_AUTO_TEST_CASE(finds_only_an_objects_own_fields) {
    const std::string_view object =
        R"({ "a": {"b": "}\"", "c": [1, {}]}, "d" : "b", "e":"\\","b":-1.5E1 })";
    BOOST_TEST(field(object, "a") == R"({"b": "}\"", "c": [1, {}]})");
    BOOST_TEST(field(object, "e") == R"("\\")");
    BOOST_TEST(belay_json_number(bytes(field(object, "b")), 0) == -15);
    BOOST_TEST(belay_json_number(bytes(field(object, "d")), 7) == 7);
    for (const std::string_view other : {object, {"{}"}, {R"(["c", 1])"}, {"null"}, {}})
        BOOST_TEST(field(other, "c").empty());
}

BOOST_AUTO_TEST_CASE(steps_through_an_array) {
    std::string items;
    std::uint64_t position = 0;
    for (belay_bytes item; (item = belay_json_next(bytes(R"([1, [], "]"])"), &position)).size;)
        items.append(item.data, item.size) += '|';
    BOOST_TEST(items == R"(1|[]|"]"|)");
}

BOOST_AUTO_TEST_CASE(decodes_text) {
    BOOST_TEST(text(R"("\"\\\/\b\f\n\r\t")") == "\"\\/\b\f\n\r\t");
    BOOST_TEST(text(R"("\u0041\u00e9\u4e16\ud83d\ude00é")") == "Aé世😀é");
    BOOST_TEST(text(R"("")").empty());
    for (const char* none : {R"("a\u0000b")", R"("\ud83d")", R"("\u12")", "12", ""})
        BOOST_TEST(text(none) == "(null)");
}

BOOST_AUTO_TEST_CASE(agrees_with_a_whole_parser_on_random_text) {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string original(random() % 12, ' ');
        for (char& character : original)
            character = static_cast<char>(1 + random() % 127);
        const std::string object =
            json::serialize(json::object{{"x", json::array{original, original}}, {"y", original}});
        BOOST_REQUIRE_EQUAL(text(field(object, "y")), original);
        BOOST_REQUIRE_EQUAL(field(object.substr(0, random() % object.size()), "y"), "");

        std::array<char, 100> written{};
        FILE* out = ::fmemopen(written.data(), written.size(), "w");
        belay_json_escape(out, original.c_str());
        std::fclose(out);
        BOOST_REQUIRE_EQUAL(json::parse('"' + std::string(written.data()) + '"').as_string(),
                            original.c_str());
    }
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
