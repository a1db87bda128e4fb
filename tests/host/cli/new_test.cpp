// What `belay new` writes. The integration tier builds it, from an installed package.
#include "tests/support/site.hpp"

namespace belay::test {

BOOST_FIXTURE_TEST_SUITE(new_project, site)

BOOST_AUTO_TEST_CASE(names_the_plugin_after_its_folder) {
    const std::map<std::string, std::string> names{{"ticket-desk", "ticket-desk"},
                                                   {"deep/er/My Plugin (2)/", "my_plugin_2"},
                                                   {"插件", "my_plugin"},
                                                   {"user", "user_plugin"},
                                                   {"\"$(x)\"", "x"},
                                                   {std::string(200, 'a'), std::string(48, 'a')}};
    for (const auto& [folder, name] : names) {
        const program_result made = belay({"new", folder, "--json"});
        BOOST_TEST(text_field(json::parse(made.out).as_object(), "name") == name);
        BOOST_TEST(contains(read("workspace/" + folder + "/plugin.cpp"), '"' + name + '"'));
        BOOST_TEST(contains(read("workspace/" + folder + "/manifest.json"), "lib" + name + ".so"));
    }
}

BOOST_AUTO_TEST_CASE(prints_commands_that_can_be_pasted) {
    BOOST_TEST(contains(belay({"new", "it's here"}).out, R"(/workspace/it'\''s here')"));
}

BOOST_AUTO_TEST_CASE(accepts_a_folder_that_holds_only_dot_git) {
    write("workspace/.git/HEAD", "ref");
    BOOST_TEST(belay({"new", ".", "--lang", "c"}).exit_code == 0);
    BOOST_TEST(contains(read("workspace/plugin.c"), R"("name": "workspace")"));
}

BOOST_AUTO_TEST_CASE(touches_nothing_that_exists) {
    write("workspace/taken/README.md", "mine");
    for (const char* place : {"taken", "taken/README.md", "taken/README.md/below", ""})
        BOOST_TEST(belay({"new", place}).exit_code == 2);
    BOOST_TEST(contains(belay({"new", "taken"}).err, "is not empty"));
    BOOST_TEST(read("workspace/taken/README.md") == "mine");
    BOOST_TEST(!exists(path("workspace/taken/plugin.cpp")));
}

BOOST_AUTO_TEST_CASE(gives_a_crate_a_name_that_cargo_accepts) {
    BOOST_TEST(belay({"new", "2nd-desk", "--lang", "rust"}).exit_code == 0);
    BOOST_TEST(contains(read("workspace/2nd-desk/Cargo.toml"), R"(name = "plugin_2nd_desk")"));
    BOOST_TEST(contains(read("workspace/2nd-desk/manifest.json"), "libplugin_2nd_desk.so"));
    BOOST_TEST(exists(path("workspace/2nd-desk/src/lib.rs")));
}

BOOST_AUTO_TEST_CASE(refuses_an_unknown_language) {
    BOOST_TEST(belay({"new", "project", "--lang", "ada"}).exit_code == 2);
    BOOST_TEST(!exists(path("workspace/project")));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
