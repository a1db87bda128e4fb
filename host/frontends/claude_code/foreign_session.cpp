#include "frontends/claude_code/foreign_session.hpp"

#include "journal/locations.hpp"
#include "runtime/session_start.hpp"
#include "store/files/session_files.hpp"
#include "support/fs/write_file.hpp"
#include "support/json/json_text.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstdio>

namespace belay::frontends {
namespace {

namespace fs = std::filesystem;

// A plugin's name cannot begin with a dot, so these cannot clash with a plugin's folder.
constexpr const char* lock_name = ".lock";
constexpr const char* carried_name = ".carried.json";

result<json::object> read_carried(const fs::path& file) {
    if (std::error_code unknown; !fs::exists(file, unknown) && !unknown)
        return json::object{{"states", json::object()}, {"continuations", 0}};
    const auto text = support::read_file(file, SIZE_MAX);
    if (!text)
        return text.error();
    auto carried = support::parse_json_object(*text, 2 * support::max_json_depth);
    if (!carried)
        return fail("{} is damaged; remove it to reset the plugins' state in this session",
                    file.native());
    return carried;
}

} // namespace

result<std::unique_ptr<foreign_session>> foreign_session::open(runtime::deployment& deployed,
                                                               const gate::policy& rules,
                                                               const std::string& id) {
    const fs::path folder = journal::session_folder(deployed.state_folder(), id);
    if (const auto made = journal::make_private_folder(folder); !made)
        return made.error();
    support::descriptor turn(
        ::open((folder / lock_name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, support::owner_only));
    if (!turn || ::flock(turn.get(), LOCK_EX) != 0)
        return fail("cannot lock {}: {}", folder.native(), support::last_error());

    json::object last;
    auto file =
        journal::writer::open_at_end(journal::journal_file(deployed.state_folder(), id), last);
    if (!file)
        return file.error();
    auto carried = read_carried(folder / carried_name);
    if (!carried)
        return carried.error();
    storage stored{folder, std::move(turn), std::move(last), std::move(*carried)};
    return std::unique_ptr<foreign_session>(
        new foreign_session(deployed, rules, std::move(stored), std::move(*file)));
}

foreign_session::foreign_session(runtime::deployment& deployed, const gate::policy& rules,
                                 storage stored, journal::writer file)
    : deployment_(deployed), stored_(std::move(stored)), is_new_(stored_.last_event.empty()),
      states_(object_field(stored_.carried, "states")),
      continuations_(field_or<std::int64_t>(stored_.carried, "continuations")) {
    const std::string path = file.path();
    session_ = runtime::session::attach(
        deployed, rules, {stored_.folder.filename(), store::files::writer_for(std::move(file))},
        journal::chain_end::after(stored_.last_event));
    plugins().apply({{"type", name_of(event_type::session_start)}, {"journal", path}});
    for (const auto& state : states_)
        plugins().apply({{"type", name_of(event_type::state)},
                         {"plugin", state.key()},
                         {"patch", state.value()}});
    session_->events().subscribe([this](const journal::event& event) {
        if (event.stored)
            on_event(event);
    });
    if (is_new_)
        session_->events().emit(event_type::session_start,
                                describe_start(deployed, path, false, {}));
}

void foreign_session::emit_result(const gate::ending& end) {
    json::object fields = end.to_json();
    for (const char* unknown : {"output", "steps", "usage", "cost_usd"})
        fields[unknown] = nullptr;
    session_->events().emit(event_type::result, std::move(fields));
}

task<result<void>> foreign_session::close(std::stop_token cancel) {
    const result<void> saved = save_carried();
    co_await session_->close(cancel);
    const result<void> written = co_await session_->flush();
    co_return saved ? written : saved;
}

void foreign_session::on_event(const journal::event& event) {
    const json::object& fields = event.fields;
    const std::string_view plugin = text_field(fields, "plugin");
    if (event.type == event_type::state)
        support::merge_patch(states_, {{plugin, object_field(fields, "patch")}});
    else if (event.type == event_type::hook_failed && !field_or(fields, "ignored", false))
        blocking_failures_ +=
            fmt::format("the {} hook of {} failed: {}\n", text_field(fields, "hook"), plugin,
                        text_field(fields, "reason"));
    else if (fields.contains("text"))
        texts_[event.type].emplace_back(text_field(fields, "text"));
}

result<void> foreign_session::save_carried() {
    const json::object carried{{"states", states_}, {"continuations", continuations_}};
    if (carried == stored_.carried)
        return {};
    const fs::path file = stored_.folder / carried_name;
    const fs::path draft = fs::path(file).concat(".new");
    if (auto written = support::write_file(draft, support::to_json_text(carried), O_TRUNC,
                                           support::owner_only);
        !written)
        return written;
    if (std::rename(draft.c_str(), file.c_str()) != 0)
        return fail("cannot write {}: {}", file.native(), support::last_error());
    return {};
}

} // namespace belay::frontends
