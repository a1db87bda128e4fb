#include "runbook/commands.hpp"

#include "runbook/scope.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

using command_words = std::vector<std::string>;

/// The simple commands of a shell line. Nothing if it expands or redirects anything, or has an
/// open quote: then its words do not tell what it does.
std::optional<std::vector<command_words>> split_commands(std::string_view line) {
    std::vector<command_words> commands(1);
    std::optional<std::string> word;
    const auto add = [&](std::string_view text) { word = word.value_or("").append(text); };
    const auto end_word = [&] {
        if (word)
            commands.back().push_back(*std::exchange(word, std::nullopt));
    };
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char letter = line[at];
        if (quote != '\'' && is_one_of(letter, {'$', '`'}))
            return std::nullopt;
        if (quote == letter) {
            quote = 0;
        } else if (quote != '\'' && letter == '\\') {
            if (const std::string_view next = line.substr(++at, 1); next != "\n")
                add(next);
        } else if (quote != 0 || std::string_view("'\"<>();&|\n \t").find(letter) == line.npos) {
            add(line.substr(at, 1));
        } else if (is_one_of(letter, {'\'', '"'})) {
            quote = letter;
            add("");
        } else if (is_one_of(letter, {'<', '>', '(', ')'})) {
            return std::nullopt;
        } else if (is_one_of(letter, {';', '&', '|', '\n'})) {
            end_word();
            commands.emplace_back();
        } else {
            end_word();
        }
    }
    end_word();
    std::erase(commands, command_words());
    return quote == 0 ? std::optional(commands) : std::nullopt;
}

/// Also under OpenShift's name and the usual alias.
bool is_kubectl(const command_words& words) {
    return is_one_of<std::string_view>(words.front(), {"kubectl", "oc", "k"});
}

struct kubectl_call {
    std::string verb; ///< With its subcommand: "rollout undo".
    command_words operands;
    std::string ns;
    /// It takes its objects from a selector or a file, or is for another cluster.
    bool is_broad = false;
    bool removes = false; ///< It scales to zero, or drops finalizers.
};

bool takes_value(std::string_view option) {
    constexpr std::string_view options =
        " -n --namespace -p --patch --type -c --container --containers -o --output --replicas "
        "--limits --requests --to-revision --timeout --grace-period --from-literal --from-file "
        "--from --image --min --max -e --env --for ";
    return mentions(options, {fmt::format(" {} ", option)});
}

kubectl_call parse_kubectl(const command_words& words) {
    kubectl_call call;
    for (std::size_t at = 1; at < words.size() && words[at] != "--"; ++at) {
        const std::string& word = words[at];
        if (!word.starts_with('-')) {
            if (call.verb.empty() ||
                is_one_of<std::string_view>(call.verb, {"rollout", "set", "auth"}))
                call.verb.append(call.verb.empty() ? "" : " ").append(word);
            else
                call.operands.push_back(word);
            continue;
        }
        const std::string option = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
        std::string value = word.substr(option.size() + (word[option.size()] == '=' ? 1 : 0));
        if (option == word && takes_value(option) && at + 1 < words.size())
            value = words[++at];
        std::erase(value, ' ');
        if (option == "-n" || option == "--namespace")
            call.ns = value;
        call.is_broad |= is_one_of<std::string_view>(
            option, {"--all", "-A", "--all-namespaces", "-l", "--selector", "--field-selector",
                     "-f", "--filename", "-k", "--kustomize", "--raw", "--context", "--cluster",
                     "--kubeconfig", "-s", "--server"});
        call.removes |=
            (option == "--replicas" && value == "0") ||
            mentions(value, {R"("replicas":0)", R"("finalizers":null)", R"("finalizers":[])"});
    }
    return call;
}

risk risk_of(const kubectl_call& call) {
    const std::string_view verb = call.verb;
    if (is_one_of(verb, {"get", "describe", "logs", "top", "events", "explain", "wait", "version",
                         "api-resources", "rollout status", "rollout history", "auth can-i"}))
        return risk::read;
    if (call.removes || is_one_of(verb, {"delete", "drain"}))
        return risk::destructive;
    if (verb.starts_with("set ") || verb.starts_with("rollout ") ||
        is_one_of(verb, {"apply", "create", "patch", "label", "annotate", "scale", "autoscale",
                         "expose", "cordon", "uncordon", "taint", "edit"}))
        return risk::write;
    return risk::unknown;
}

std::vector<target> objects_of(const kubectl_call& call, const std::string& default_ns) {
    std::string implied_kind =
        is_one_of<std::string_view>(call.verb, {"cordon", "uncordon", "drain"}) ? "Node" : "";
    if (is_one_of<std::string_view>(call.verb, {"exec", "attach", "debug", "logs"}))
        implied_kind = "Pod";
    command_words operands = call.operands;
    if (call.verb == "create" && operands.size() > 2 && operands.front() == "secret")
        operands.erase(operands.begin() + 1); // Its type, such as generic.
    std::vector<target> objects;
    for (const std::string& operand : operands) {
        // Labels, variables, images and taints follow the objects.
        if (operand.find_first_of("=:") != operand.npos || operand.ends_with('-'))
            break;
        const std::size_t slash = operand.find('/');
        if (slash == operand.npos && implied_kind.empty()) {
            implied_kind = operand;
            continue;
        }
        const std::string kind = slash == operand.npos ? implied_kind : operand.substr(0, slash);
        const resource_type* type = type_named(built_in_types(), kind);
        const std::string& ns = call.ns.empty() ? default_ns : call.ns;
        objects.push_back({type ? type->kind : kind, type && !type->namespaced ? "" : ns,
                           operand.substr(slash + 1)});
    }
    return objects;
}

std::string objection_to_call(const kubectl_call& call, const std::vector<target>& allowed,
                              const std::string& default_ns) {
    if (risk_of(call) == risk::read)
        return {};
    const std::vector<target> objects = objects_of(call, default_ns);
    if (call.is_broad || objects.empty())
        return "it does not name the objects that it changes";
    for (const target& object : objects) {
        // Creating what a pod lacks changes nothing that exists.
        const bool adds =
            call.verb == "create" && object.ns == default_ns &&
            is_one_of<std::string_view>(object.kind, {"Secret", "ConfigMap", "ServiceAccount"});
        if (!adds && std::ranges::count(allowed, object) == 0)
            return fmt::format("it changes {}, which is not part of the finding",
                               display_name(object));
        if (risk_of(call) == risk::destructive && object.kind != "Pod")
            return fmt::format("it is destructive to {}", display_name(object));
    }
    return {};
}

} // namespace

risk kubectl_risk(std::string_view command) {
    const auto commands = split_commands(command);
    risk worst = commands ? risk::read : risk::unknown;
    for (const command_words& words : commands.value_or(std::vector<command_words>()))
        worst = std::max(worst, is_kubectl(words) ? risk_of(parse_kubectl(words)) : risk::unknown);
    return worst;
}

std::vector<target> objects_named_by(std::string_view command, const std::string& default_ns) {
    std::vector<target> objects;
    for (const command_words& words :
         split_commands(command).value_or(std::vector<command_words>()))
        if (is_kubectl(words))
            std::ranges::move(objects_of(parse_kubectl(words), default_ns),
                              std::back_inserter(objects));
    return objects;
}

std::string objection_to_step(std::string_view command, risk rated,
                              const std::vector<target>& allowed, const std::string& default_ns) {
    if (rated == risk::read)
        return {};
    const auto commands = split_commands(command);
    // A team's own script is allowed, and is labelled `unknown`.
    if (rated == risk::unknown && commands && commands->size() == 1 &&
        !is_kubectl(commands->front()) && !mentions(command, {"kubectl"}))
        return {};
    if (!commands || !std::ranges::all_of(*commands, is_kubectl))
        return "it changes something, and is not a plain kubectl command with real names";
    for (const command_words& words : *commands)
        if (std::string objection = objection_to_call(parse_kubectl(words), allowed, default_ns);
            !objection.empty())
            return objection;
    return rated == risk::destructive && kubectl_risk(command) != risk::destructive
               ? "it is destructive"
               : "";
}

} // namespace belay::kubernetes
