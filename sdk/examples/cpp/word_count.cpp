// A whole plugin: a tool that counts words, and a hook that keeps every tool out of .env files.
#include <belay/typed.hpp>

#include <fstream>
#include <iterator>

struct count_input {
    std::filesystem::path file;
};
BELAY_DESCRIBE(count_input, (file, .required = true))

static belay::tool_result count_words(const count_input& input) {
    std::ifstream file(input.file);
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
    belay::add_tool<count_input>(plugin,
                                 {.name = "word_count",
                                  .description = "Count the words in a file.",
                                  .risk = belay::risk::read},
                                 count_words);
    plugin.on_pre_tool_use(keep_out_of_env_files, {.non_blocking = true});
}

BELAY_PLUGIN(.name = "word_count", .version = "1.0", .description = "Counts words.", .setup = setup)
