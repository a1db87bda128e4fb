// Runs the bundled deployment on the demo's snapshot.
#pragma once

#include "support/json/json_text.hpp"
#include "tests/support/site.hpp"

#include <fmt/format.h>

namespace belay::test {

inline constexpr std::string_view about_checkout = "why is checkout crashing in shop?";
inline constexpr std::string_view about_nothing = "why is deploy/basket down in shop?";

inline std::string demo_snapshot() {
    return build_path("share/belay/deployments/kubernetes/demo/snapshot");
}

inline json::object short_answer(std::string_view more = {}) {
    return calls("final_answer",
                 fmt::format(R"({{"summary": "Slow."{}{}}})", more.empty() ? "" : ", ", more));
}

/// A runbook for the demo's checkout with every field given, and these changes.
inline json::object full_answer(std::string_view changes = "{}") {
    json::object runbook = json::parse(R"({"status": "confirmed", "cause": "liveness_probe_failing",
        "target": {"kind": "Deployment", "namespace": "shop", "name": "checkout"}, "summary": "Slow.",
        "evidence": [{"object": "a", "field": "b", "value": "made up"}],
        "steps": [], "verify": [], "rollback": []})")
                               .as_object();
    support::merge_patch(runbook, json::parse(changes).as_object());
    return calls("final_answer", support::to_json_text(runbook));
}

inline json::object output_of(const program_result& ran) {
    return object_field(ran.event("result"), "output");
}

struct deployment_site : site {
    deployment_site() { env["BELAY_MANIFEST"] = "kubernetes"; }

    void extend(std::string_view keys) {
        use_manifest(fmt::format(R"({{"version": 1, "extends": "kubernetes", {}}})", keys));
    }

    program_result ask(std::string_view question,
                       std::vector<std::string> options = {"--model=none"}) const {
        options.insert(options.begin(),
                       {"run", "--json", "--set=kubernetes.snapshot=" + demo_snapshot()});
        options.emplace_back(question);
        return belay(options);
    }

    program_result diagnose(const std::vector<json::object>& replies,
                            std::string_view question = about_checkout) const {
        return ask(question, {replay_option(replies)});
    }

    program_result kubectl_belay(const std::vector<std::string>& arguments) const {
        program_options options = belay_options(arguments);
        options.command.front() = build_path("bin/kubectl-belay");
        options.command.insert(options.command.end(),
                               {"--model", "none", "--snapshot", demo_snapshot()});
        return program(options).wait();
    }
};

} // namespace belay::test
