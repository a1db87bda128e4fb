// A whole plugin: a tool that counts words, and a hook that keeps every tool out of .env files.
#include <belay/plugin.hpp>

#include <fstream>
#include <iterator>

static belay::tool_result count_words(belay::tool_call& call) {
    std::ifstream file(std::string(belay::text_field(call.input(), "file")));
    if (!file)
        return belay::tool_error("The file cannot be read.");
    return {.content = std::to_string(std::distance(std::istream_iterator<std::string>(file), {}))};
}

static belay::verdict keep_out_of_env_files(belay::pre_tool_use& event) {
    for (const belay::input_path& path : event.paths())
        if (path.resolved.filename() == ".env")
            return belay::deny(".env files hold credentials");
    return {};
}

static void setup(belay::instance& plugin) {
    plugin.add_tool({.name = "word_count",
                     .description = "Count the words in a file.",
                     .risk = belay::risk::read,
                     .input_schema = R"({"type": "object", "required": ["file"],
                         "properties": {"file": {"type": "string", "format": "path"}}})"},
                    count_words);
    plugin.on_pre_tool_use(keep_out_of_env_files, {.non_blocking = true});
}

BELAY_PLUGIN(.name = "word_count", .version = "1.0", .description = "Counts words.", .setup = setup)
