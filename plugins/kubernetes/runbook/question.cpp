#include "runbook/question.hpp"

#include "cluster/kinds.hpp"
#include "cluster/object.hpp"
#include "support/text/ascii.hpp"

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

/// The first value of each `key: value`, `key=value` or `"key":"value"` that could be a name.
label_map labels_in(re2::StringPiece text) {
    static const RE2 pair(
        R"re(([a-z_]+)["']?[ \t]*[:=][ \t]*["'`]?([a-z0-9](?:[a-z0-9.-]*[a-z0-9])?))re");
    label_map labels;
    for (std::string key, value; RE2::FindAndConsume(&text, pair, &key, &value);)
        labels.emplace(key, value);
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

bool is_article(std::string_view word) {
    return is_one_of(word, {"the", "a", "an", "my", "our", "this", "that", "these", "its", "your"});
}

bool is_filler(std::string_view word) {
    return is_article(word) || is_one_of(word, {"why",        "what",       "which",
                                                "how",        "is",         "are",
                                                "was",        "does",       "do",
                                                "did",        "in",         "on",
                                                "of",         "to",         "with",
                                                "and",        "or",         "not",
                                                "it",         "they",       "there",
                                                "here",       "all",        "any",
                                                "some",       "every",      "each",
                                                "wrong",      "broken",     "broke",
                                                "keep",       "keeps",      "still",
                                                "now",        "general",    "cluster",
                                                "kubernetes", "everything", "anything",
                                                "something",  "nothing",    "crashloopbackoff"});
}

std::string kind_named(std::string_view word) {
    const resource_type* type = type_named(built_in_types(), word);
    return type ? type->kind : "";
}

/// An exporter's own pod and Service are on every alert that comes from its metrics.
bool names_exporter(std::string_view value) {
    return mentions(value, {"kube-state-metrics", "node-exporter", "kubelet"});
}

void read_alert(const label_map& labels, question& asked) {
    for (const auto& [label, kind, is] : object_labels)
        if (const auto found = labels.find(label);
            found != labels.end() && !names_exporter(found->second))
            asked.mentions.push_back({std::string(kind), found->second, is});
}

/// "deploy/web", "shop/web", "shop/deploy/web" or "ns/shop".
void read_path(std::string_view path, question& asked) {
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
    if (kind.empty())
        asked.mentions.push_back({first, name, mention::strength::word}); // Perhaps a custom kind.
    else
        asked.mentions.push_back({kind, name, mention::strength::object});
}

/// A word and its neighbours. `before` skips an article.
struct word_in_context {
    std::string_view before;
    std::string word;
    std::string_view after;
};

void read_word(const word_in_context& at, question& asked) {
    if (is_one_of(at.before, {"-n", "--namespace"})) {
        asked.ns = at.word;
        return;
    }
    if (is_filler(at.word) || at.word.starts_with('-') || at.word == "namespace")
        return;
    const bool beside_namespace =
        is_one_of(at.before, {"namespace", "ns"}) || at.after == "namespace";
    if (beside_namespace || at.before == "in")
        asked.namespace_hints.push_back(at.word);
    if (at.before == "in" ? at.after.empty() || beside_namespace
                          : beside_namespace && at.after.empty())
        asked.likely_namespace = at.word;

    std::string kind = kind_named(at.before);
    if (kind.empty())
        kind = kind_named(at.after);
    mention named{kind, at.word};
    if (!kind_named(at.word).empty()) {
        if (kind.empty())
            return;
    } else if (is_one_of(at.before, {"is", "are", "does", "did", "with", "to", "about"})) {
        // Only a workload does these, while "latency is high" or "login fails" name no object.
        const bool of_workload =
            is_one_of(at.after, {"crashing", "crashlooping", "pending", "restarting"});
        named.is = of_workload ? mention::strength::object : mention::strength::subject;
    }
    asked.mentions.push_back(std::move(named));
}

void read_prose(const std::vector<std::string>& words, question& asked) {
    for (std::size_t index = 0; index < words.size(); ++index) {
        word_in_context at{.word = words[index]};
        if (index > 0)
            at.before = words[index > 1 && is_article(words[index - 1]) ? index - 2 : index - 1];
        if (index + 1 < words.size())
            at.after = words[index + 1];
        if (at.word == "--all-namespaces" ||
            (is_one_of<std::string_view>(at.word, {"all", "every"}) &&
             at.after.starts_with("namespace")))
            asked.all_namespaces = true;
        else if (at.word.find('/') != std::string::npos)
            read_path(at.word, asked);
        else
            read_word(at, asked);
    }
}

} // namespace

question parse_question(std::string_view text) {
    const std::string lower = support::lower_case(text.substr(0, max_question_bytes));
    const label_map labels = labels_in(lower);
    question asked{.is_alert = labels.contains("alertname") || mentions(lower, {"labels: {"})};
    for (const char* label : {"ns", "namespace", "exported_namespace"})
        if (const auto found = labels.find(label); found != labels.end())
            asked.ns = found->second;
    if (asked.is_alert)
        read_alert(labels, asked);
    else
        read_prose(words_in(lower), asked);
    return asked;
}

} // namespace belay::kubernetes
