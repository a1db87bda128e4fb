// The input is a command line, which the shell guard parses and rates. Nothing is run.
#include "shell_guard/parse/syntax.hpp"
#include "shell_guard/policy/guard.hpp"
#include "support/text/text.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace belay::fuzz {

void check(std::string_view input) {
    static const auto rules = shell_guard::guard::create(json::parse(R"({
        "allow": ["make test", "uv run *"], "ask": ["kubectl delete *"], "deny": ["git push *"]
    })")
                                                             .as_object());
    const shell_guard::workspace_probe probe{[](const std::string&) { return false; }};

    const verdict judged = rules->judge(input, probe);
    const bool passes = judged.risk.value() == risk::read || judged.decision == decision::allow;
    require(judged.risk == risk::read || !judged.reason.empty(), "a risk has a reason");
    require(support::printable_line(judged.reason) == judged.reason,
            "a reason cannot steer a terminal", judged.reason);

    if (passes) {
        require(!shell_guard::parse_script(input).error, "what does not parse does not pass");
        const verdict followed = rules->judge(fmt::format("{}\n\n/opt/unknown", input), probe);
        require(followed.risk != risk::read && followed.decision != decision::allow,
                "what passes does not hide the next command", followed.reason);
    } else {
        json::value step = json::object{{"command", input}};
        require(rules->label(step, true), "a runbook's command gets a label");
    }
}

} // namespace belay::fuzz
