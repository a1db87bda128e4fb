#include "runbook/question.hpp"

#include "cluster/kinds.hpp"
#include "cluster/object.hpp"
#include "support/text/ascii.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <map>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_question_bytes = 20'000;
constexpr std::size_t max_question_words = 400;

using label_map = std::map<std::string, std::string, std::less<>>;

struct object_label {
    std::string_view label;
    std::string_view kind;
    mention::strength is;
};

/// The labels of kube-state-metrics, kubelet and Prometheus, most telling first. Prometheus adds
/// "exported_" where a metric's own label clashes with one that describes the scraped target.
constexpr std::array<object_label, 20> object_labels{{
    {"deployment", "Deployment", mention::strength::object},
    {"statefulset", "StatefulSet", mention::strength::object},
    {"daemonset", "DaemonSet", mention::strength::object},
    {"cronjob", "CronJob", mention::strength::object},
    {"job_name", "Job", mention::strength::object},
    {"horizontalpodautoscaler", "HorizontalPodAutoscaler", mention::strength::object},
    {"poddisruptionbudget", "PodDisruptionBudget", mention::strength::object},
    {"persistentvolumeclaim", "PersistentVolumeClaim", mention::strength::object},
    {"ingress", "Ingress", mention::strength::object},
    {"exported_pod", "Pod", mention::strength::object},
    {"exported_service", "Service", mention::strength::object},
    {"pod", "Pod", mention::strength::object},
    {"workload", "", mention::strength::subject},
    {"app", "", mention::strength::word},
    {"app_kubernetes_io_name", "", mention::strength::word},
    {"service", "", mention::strength::word},
    {"node", "Node", mention::strength::object},
    {"container", "", mention::strength::word},
    {"job", "", mention::strength::word},
    {"instance", "Node", mention::strength::word},
}};

/// The Prometheus name of a label of OpenTelemetry, Datadog or Istio: "k8s_pod_name" is "pod".
std::string prometheus_label(const std::string& key) {
    static const RE2 vendor_form(
        R"((?:k8s_|kube_|kubernetes_|destination_(?:workload_|service_)??)?([a-z]+)(?:_name)?)");
    std::string plain;
    if (!RE2::FullMatch(key, vendor_form, &plain))
        return key;
    return plain == "job" && key != plain ? "job_name" : plain;
}

/// The first value of each `key: value`, `key=value` or `"key":"value"` that could be a name.
label_map labels_in(re2::StringPiece text) {
    static const RE2 pair(
        R"re(([a-z][a-z0-9_.]*)["']?[ \t]*[:=][ \t]*["'`]?([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?))re");
    label_map labels;
    label_map renamed;
    for (std::string key, value; RE2::FindAndConsume(&text, pair, &key, &value);) {
        std::ranges::replace(key, '.', '_');
        labels.emplace(key, value);
        renamed.emplace(prometheus_label(key), value);
    }
    labels.merge(renamed);
    return labels;
}

std::vector<std::string> words_in(re2::StringPiece text) {
    static const RE2 word(R"((-{0,2}[a-z0-9](?:[a-z0-9./_'-]*[a-z0-9])?))");
    std::vector<std::string> words;
    for (std::string next;
         words.size() < max_question_words && RE2::FindAndConsume(&text, word, &next);)
        words.push_back(next.ends_with("'s") ? next.substr(0, next.size() - 2) : next);
    return words;
}

/// `list` must have a space before and after each word.
bool is_listed(std::string_view word, std::string_view list) {
    return !word.empty() && mentions(list, {fmt::format(" {} ", word)});
}

constexpr std::string_view articles = " the a an my our this that these its your ";
constexpr std::string_view linking_verbs = " is are was were isn't aren't keep keeps still not ";

constexpr std::string_view negated_verbs = " isn't aren't doesn't can't cannot won't ";

/// The word after one of these is what the sentence is about.
constexpr std::string_view subject_markers = " is are does did with to about ";

/// Words that describe a healthy workload, and not something like logins or a release.
constexpr std::string_view good_states = " ok okay fine healthy up running ready ";
constexpr std::string_view bad_states =
    " down crashing crashlooping crashloopbackoff restarting pending oomkilled unavailable "
    "unreachable unhealthy ";

/// Never taken for a name.
constexpr std::string_view filler_words =
    " why what which how do in on of and or it they there here all any some every each wrong "
    "broken broke now general cluster kubernetes k8s everything anything something nothing else "
    "terminating trouble namespace ";

/// These may be names, but more often describe an application whose name is not given.
constexpr std::string_view generic_nouns =
    " app apps application applications api backend frontend site website web server system "
    "database db workload workloads container containers prod production staging one latency "
    "performance traffic network networking dns storage disk memory cpu ";

bool is_article(std::string_view word) {
    return is_listed(word, articles);
}

bool is_filler(std::string_view word) {
    return std::ranges::any_of(std::array{articles, linking_verbs, negated_verbs, subject_markers,
                                          good_states, bad_states, filler_words},
                               [&](std::string_view list) { return is_listed(word, list); });
}

std::string kind_named(std::string_view word) {
    const resource_type* type = type_named(built_in_types(), word);
    return type ? type->kind : "";
}

/// An exporter's own pod and Service are on every alert that comes from its metrics.
bool names_exporter(std::string_view value) {
    return mentions(value, {"kube-state-metrics", "node-exporter", "kubelet"});
}

/// "KubePodNotReady" does. "HighLatency" and "PendingMessages" do not.
bool speaks_of_status(const std::string& alert_name) {
    static const RE2 status(
        "crashloop|imagepull|jobfailed|(?:kube|pod|container|node|deployment|set).*"
        "(?:notready|unready|unreachable|mismatch|stuck|waiting|pending|notscheduled)");
    return RE2::PartialMatch(alert_name, status);
}

void read_alert(const label_map& labels, question& asked) {
    if (const auto name = labels.find("alertname"); name != labels.end())
        asked.is_about_metrics = !speaks_of_status(name->second);
    for (const auto& [label, kind, is] : object_labels)
        if (const auto found = labels.find(label);
            found != labels.end() && !names_exporter(found->second))
            asked.mentions.push_back({std::string(kind), found->second, is});
}

/// A word and its neighbours.
struct word_in_context {
    std::string word;
    std::string_view before{}; ///< It skips an article.
    bool has_article = false;
    std::string_view after{};
    std::string_view predicate{}; ///< "down" in "the web service is down".
    bool has_linking_verb = false;
    bool is_negated = false;
    bool follows_why = false; ///< As in "why can't web start".
};

word_in_context context_of(const std::vector<std::string>& words, std::size_t index) {
    word_in_context at{.word = words[index]};
    at.has_article = index > 0 && is_article(words[index - 1]);
    if (const std::size_t back = at.has_article ? 2 : 1; index >= back) {
        at.before = words[index - back];
        at.follows_why = index > back && words[index - back - 1] == "why";
    }
    std::size_t next = index + 1;
    if (next < words.size())
        at.after = words[next];
    if (!kind_named(at.after).empty())
        ++next;
    for (; next < words.size() && is_listed(words[next], linking_verbs); ++next) {
        at.has_linking_verb = true;
        at.is_negated |= is_one_of<std::string_view>(words[next], {"not", "isn't", "aren't"});
    }
    if (next < words.size())
        at.predicate = words[next];
    return at;
}

mention::strength strength_of(const word_in_context& at) {
    const bool is_asked_about = is_listed(at.before, subject_markers) ||
                                (at.follows_why && is_listed(at.before, negated_verbs));
    const bool is_good = is_listed(at.predicate, good_states);
    // "web is fine" is not what the question is about, and "is web fine" is.
    if (!is_asked_about && (!at.has_linking_verb || (is_good && !at.is_negated)))
        return mention::strength::word;
    // "The store is down" describes something, while "store is down" and "the store pod" name it.
    const bool is_name =
        !is_listed(at.word, generic_nouns) && (!at.has_article || !kind_named(at.after).empty());
    const bool has_state = is_good || is_listed(at.predicate, bad_states) ||
                           (at.before == "with" && is_one_of(at.after, {"", "in"}));
    return is_name && has_state ? mention::strength::workload : mention::strength::subject;
}

/// "deploy/web", "shop/web", "shop/deploy/web" or "ns/shop".
void read_path(const word_in_context& at, question& asked) {
    const std::string_view path = at.word;
    const std::size_t slash = path.rfind('/');
    const std::string name(path.substr(slash + 1));
    const std::string_view parent = path.substr(0, slash);
    const std::string kind = kind_named(parent.substr(parent.rfind('/') + 1));
    const std::string first(parent.substr(0, parent.find('/')));
    if (kind == "Namespace") {
        asked.ns = name;
        return;
    }
    if (kind.empty() || first != parent)
        asked.namespace_hints.push_back(first);
    if (kind.empty()) // The first part may be a custom kind.
        asked.mentions.push_back(
            {first, name, at.before == "with" ? strength_of(at) : mention::strength::word});
    else
        asked.mentions.push_back({kind, name, mention::strength::object});
}

/// "web.shop" or "web.shop.svc.cluster.local".
void read_service_address(const std::string& word, question& asked) {
    static const RE2 address(R"(([a-z][a-z0-9-]*)\.([a-z0-9-]+)(?:\.svc(?:\..*)?)?)");
    std::string name;
    std::string ns;
    if (!RE2::FullMatch(word, address, &name, &ns))
        return;
    asked.namespace_hints.push_back(ns);
    asked.mentions.push_back({"Service", name});
}

void read_word(const word_in_context& at, question& asked) {
    if (is_one_of(at.before, {"-n", "--namespace"})) {
        asked.ns = at.word;
        return;
    }
    if (is_filler(at.word) || at.word.starts_with('-') ||
        is_one_of(at.before, {"except", "besides"}))
        return;
    const bool beside_namespace =
        is_one_of(at.before, {"namespace", "ns"}) || at.after == "namespace";
    if (beside_namespace || at.before == "in")
        asked.namespace_hints.push_back(at.word);
    const bool ends_question = at.after.empty() && !at.has_article;
    if (at.before == "in" ? ends_question || beside_namespace : ends_question && beside_namespace)
        asked.likely_namespace = at.word;
    read_service_address(at.word, asked);

    std::string kind = kind_named(at.before);
    if (kind.empty())
        kind = kind_named(at.after);
    if (kind_named(at.word).empty())
        asked.mentions.push_back({kind, at.word, strength_of(at)});
    else if (!kind.empty())
        asked.mentions.push_back({kind, at.word});
}

void read_prose(const std::vector<std::string>& words, question& asked) {
    for (std::size_t index = 0; index < words.size(); ++index) {
        const word_in_context at = context_of(words, index);
        if (at.word == "--all-namespaces" ||
            (is_listed(at.word, " all every ") && at.after.starts_with("namespace")))
            asked.all_namespaces = true;
        else if (at.word == "else" && at.before == "what")
            asked.mentions.clear();
        else if (at.word.find('/') != std::string::npos)
            read_path(at, asked);
        else
            read_word(at, asked);
    }
}

question read_names(std::string_view lower) {
    const label_map labels = labels_in({lower.data(), lower.size()});
    question asked{.is_alert = labels.contains("alertname") || mentions(lower, {"labels: {"})};
    for (const char* label : {"ns", "namespace", "exported_namespace"})
        if (const auto found = labels.find(label); found != labels.end())
            asked.ns = found->second;
    if (asked.is_alert)
        read_alert(labels, asked);
    else
        read_prose(words_in({lower.data(), lower.size()}), asked);
    return asked;
}

} // namespace

question parse_question(std::string_view text) {
    const std::string lower = support::lower_case(text.substr(0, max_question_bytes));
    question whole = read_names(lower);
    // Logs that are pasted or piped after a question must not change what it is about.
    const std::string_view opening = std::string_view(lower).substr(0, lower.find("\n\n"));
    question first = read_names(opening);
    const bool names_object = std::ranges::any_of(
        first.mentions, [](const mention& one) { return one.is >= mention::strength::workload; });
    if (!names_object)
        return whole;
    if (first.ns.empty() && first.namespace_hints.empty())
        first.ns = whole.ns;
    // "in namespace staging" is no mere hint: a namesake elsewhere must not stand in.
    if (first.ns.empty() && first.namespace_hints.size() == 1 &&
        opening.find(" in namespace " + first.namespace_hints.front()) != opening.npos)
        first.ns = first.namespace_hints.front();
    return first;
}

} // namespace belay::kubernetes
