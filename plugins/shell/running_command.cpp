#include "running_command.hpp"

#include <utility>

namespace belay::shell {
namespace {

constexpr std::size_t kept_at_each_end = std::size_t{1} << 20;

} // namespace

running_command::running_command(const services& owner, admitted_command command,
                                 const settings& config)
    : state_{.command = std::move(command), .how = ending::running},
      child_(open_process(owner, process_for(state_.command, config))), output_(kept_at_each_end) {
    child_.end_input();
}

void running_command::accept(const stream::chunk& chunk) {
    if (has_ended())
        return;
    if (chunk.kind == stream::part::failed) {
        state_.how = ending::failed;
        state_.failure = chunk.bytes;
    } else if (chunk.kind == stream::part::end) {
        const json::object end = json::parse(chunk.bytes).as_object();
        state_.how = end.contains("signal") ? ending::signalled : ending::exited;
        state_.number = field_or(end, "signal", field_or(end, "exit_code", 0));
    } else {
        output_.append(chunk.bytes);
    }
}

void running_command::end(ending why) {
    child_.close();
    if (!has_ended())
        state_.how = why;
}

command_state running_command::take_state() {
    command_state state = state_;
    state.output = std::exchange(output_, captured_output(kept_at_each_end)).text();
    return state;
}

} // namespace belay::shell
