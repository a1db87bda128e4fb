#include "conformance/fixture.hpp"

#include "runtime/wiring.hpp"
#include "support/json/json_text.hpp"

#include <fmt/format.h>

#include <dlfcn.h>

#include <fstream>

namespace belay::conformance {
namespace {

namespace fs = std::filesystem;

/// When a success turned into a failure, every success counts as the usual answer.
bool is_usual(const json::value& answer, const json::value& usual, const json::value& change) {
    const auto has_failed = [](const json::value& given) {
        return given.as_object().contains("failed");
    };
    return has_failed(change) && !has_failed(usual) ? !has_failed(answer) : answer == usual;
}

} // namespace

fixture::fixture(const run_options& given, std::shared_ptr<findings> kept, const fs::path& scratch)
    : options(given), found(std::move(kept)), workspace(scratch / "workspace"),
      state_folder(scratch / "state") {
    fs::create_directory(workspace);
    fs::create_directory(state_folder);
    fs::current_path(workspace);
}

decltype(&belay_plugin_entry) fixture::entry_point() {
    found->step("loading the library");
    void* loaded = ::dlopen(options.library.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!loaded)
        throw check_aborted{rule::loading,
                            fmt::format("it does not load: {}; a plugin is a shared library whose "
                                        "symbols can all be bound at once",
                                        ::dlerror())};
    void* symbol = ::dlsym(loaded, "belay_plugin_entry");
    if (!symbol)
        throw check_aborted{rule::loading,
                            "it does not export belay_plugin_entry, as every plugin must"};
    return reinterpret_cast<decltype(&belay_plugin_entry)>(symbol);
}

const plugin::library& fixture::library() {
    if (!library_) {
        entry_point();
        found->step("asking for its description");
        auto loaded = plugin::load_library(options.library);
        if (!loaded)
            throw check_aborted{rule::table, loaded.error().message};
        library_ = std::move(*loaded);
    }
    return *library_;
}

sandbox::boundaries fixture::limits() const {
    return sandbox::default_boundaries(workspace, state_folder);
}

result<json::object> fixture::settings_for(const json::object& config, const fs::path& folder) {
    const plugin::description& described = library().description;
    if (const auto rules = schema::validator::compile(described.config_schema); !rules)
        throw check_aborted{rule::schemas,
                            "its config schema cannot be enforced: " + rules.error().message};

    manifest::manifest command_line;
    command_line.origins[""] = {"--config", folder};
    std::vector<std::string> problems;
    const manifest::plugin_entry entry{.name = described.name, .config = config};
    auto prepared =
        runtime::wiring(command_line, problems).prepare_config(entry, described.config_schema);
    if (!prepared)
        return failure{fmt::to_string(fmt::join(problems, "\n"))};

    return runtime::creation_settings(entry, std::move(*prepared), limits());
}

json::object fixture::settings() {
    auto prepared = settings_for(options.config, options.config_folder);
    if (!prepared)
        throw check_aborted{
            rule::creation,
            "it needs a config that fits its schema; give one with --config JSON\n" +
                prepared.error().message};
    return std::move(*prepared);
}

void fixture::clear() const {
    for (const fs::path& folder : {workspace, state_folder})
        for (const fs::directory_entry& entry : fs::directory_iterator(folder))
            fs::remove_all(entry);
}

test_session::test_session(fixture& env, std::string id)
    : workspace_(env.workspace), directory_(env.state_folder / id), id_(std::move(id)),
      entry_(env.library().description.name) {
    env.clear();
    fs::create_directory(directory_);
}

void test_session::prepare(const sample& next) const {
    if (!next.written)
        return;
    for (const auto& [path, text] : next.written->files) {
        fs::create_directories((workspace_ / path).parent_path());
        if (!(std::ofstream(workspace_ / path, std::ios::binary) << text << std::flush))
            throw check_aborted{rule::of_this_check,
                                fmt::format("cannot write the file {} of {}: {}", path, next.label,
                                            support::last_error())};
    }
}

json::object test_session::describe(const sample& next) const {
    return {{"session_id", id_},
            {"entry", entry_},
            {"workspace", workspace_.native()},
            {"directory", directory_.native()},
            {"journal", ""},
            {"dry_run", next.written == nullptr},
            {"state", state}};
}

void test_session::apply_state(const json::object& answer) {
    support::merge_patch(state, object_field(answer, "state"));
    if (parse_decision(text_field(answer, "decision")) <= decision::ask)
        support::merge_patch(state, object_field(answer, "state_if_run"));
}

void expect_same_answers(fixture& env, const std::function<transcript()>& control,
                         const std::function<transcript(const transcript&)>& treated,
                         std::string_view situation, std::string_view contract) {
    const auto run_control = [&] {
        transcript answers;
        env.found->suppressing([&] { answers = control(); });
        return answers;
    };
    const transcript usual = run_control();
    transcript changed = treated(usual);
    const auto keep_where = [&](const transcript& answers, bool are_usual) {
        transcript kept;
        for (const auto& entry : changed)
            if (const auto label = entry.key();
                usual.contains(label) && answers.contains(label) &&
                is_usual(answers.at(label), usual.at(label), entry.value()) == are_usual)
                kept.insert(entry);
        changed = std::move(kept);
        return !changed.empty();
    };
    if (!keep_where(changed, false))
        return;
    if (!keep_where(run_control(), true) || !keep_where(treated(usual), false) ||
        !keep_where(run_control(), true))
        return env.found->note("some answers vary from run to run, and were not compared");
    for (const auto& entry : changed)
        env.found->reject(fail("{}, {} got {} in place of {}; {}", situation,
                               std::string(entry.key()), shown(entry.value()),
                               shown(usual.at(entry.key())), contract));
}

} // namespace belay::conformance
