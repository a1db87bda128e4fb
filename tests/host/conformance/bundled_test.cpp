// Every bundled plugin passes, with the cases in cases/NAME.json.
#include "tests/host/conformance/conformance_site.hpp"
#include "tests/support/http_server.hpp"

#include <list>

namespace belay::test {
namespace {

namespace fs = std::filesystem;

json::value config_for(const conformance_site& site, const std::string& name,
                       const http_server& webhook) {
    const auto source = [](std::string_view path) {
        return json::value(source_path(path).native());
    };
    json::object config;
    if (name == "kubernetes") {
        config["snapshot"] = source("host/deployments/kubernetes/demo/snapshot");
        config["scan_first"] = true;
    } else if (name == "truncate") {
        config["max_chars"] = 200;
    } else if (name == "policy") {
        config["rules"] = json::parse(R"([{"tool": "bash", "max_calls": 2},
            {"tool": "read_file", "when": ".paths[].path[-4:] == \".env\"", "decision": "deny"}])");
    } else if (name == "runbooks") {
        config["directory"] = source("host/deployments/runbooks");
    } else if (name == "mcp") {
        config["command"] =
            json::array{"python3", "-S", source("tests/plugins/mcp/scripted_server.py")};
        config["directory"] = site.path().native();
    } else if (name == "notify") {
        config["channels"].emplace_object()["ops"] = webhook.url();
        config["on_result"] = "ops";
    } else if (name == "command_hooks") {
        const fs::path settings =
            site.write("settings.json", R"({"hooks": {"PreToolUse": [{"matcher": "Write",
            "hooks": [{"type": "command", "command": "echo read only >&2; exit 2"}]}]}})");
        config["settings"].emplace_array().emplace_back(settings.native());
    }
    return config;
}

} // namespace

BOOST_FIXTURE_TEST_CASE(every_bundled_plugin_passes, conformance_site) {
    const http_server webhook([](const received_request&, responder& to) { to.reply(200, "ok"); });

    // All at once, which also shows that the checks hold on a loaded machine.
    std::list<std::pair<std::string, program>> runs;
    for (const fs::directory_entry& folder : fs::directory_iterator(source_path("plugins"))) {
        if (!folder.is_directory())
            continue;
        const std::string name = folder.path().filename();
        std::vector<std::string> arguments{build_path("lib/belay/plugins/lib" + name + ".so"),
                                           "--config",
                                           json::serialize(config_for(*this, name, webhook))};
        if (const fs::path cases = source_path("tests/host/conformance/cases/" + name + ".json");
            fs::exists(cases))
            arguments.insert(arguments.end(), {"--cases", cases});
        runs.emplace_back(name, options(arguments));
    }
    BOOST_TEST(runs.size() >= 15U);
    for (auto& [name, running] : runs) {
        const program_result run = running.wait();
        BOOST_TEST(run.exit_code == 0, name << ":\n" << run.out << run.err);
        BOOST_TEST_MESSAGE(name << ":\n" << run.out);
    }

    // The synthetic `result` events were dry runs.
    BOOST_TEST(!webhook.requests().empty());
    for (const received_request& posted : webhook.requests())
        BOOST_TEST(contains(posted.body, "from a case"));
}

} // namespace belay::test
