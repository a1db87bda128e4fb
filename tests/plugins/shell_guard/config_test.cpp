// Patterns, added programs, and labels in an output.
#include "judging.hpp"

namespace belay::shell_guard {
namespace {

using test::contains;
using commands = std::initializer_list<std::string_view>;

void check_decisions(const guard& rules, std::string_view expected, commands lines) {
    for (const std::string_view line : lines) {
        const verdict answer = judge(rules, line);
        const std::string_view decided = answer.decision ? name_of(*answer.decision) : "none";
        BOOST_TEST(decided == expected, line << " gives " << decided << ": " << answer.reason);
    }
}

std::string mistake_in(std::string_view config) {
    const result<guard> made = guard::create(json::parse(config).as_object());
    return made ? "" : made.error().message;
}

std::string label_of(std::string_view command) {
    json::value output = json::object{{"command", command}};
    guard_with("{}").label(output, nullptr);
    return json::value_to<std::string>(output.at("risk"));
}

BOOST_AUTO_TEST_SUITE(config)

BOOST_AUTO_TEST_CASE(allow_needs_every_part_to_be_read_or_allowed) {
    const guard rules = guard_with(
        R"({"allow": ["make test", "git push *", "./gradlew check", "ssh ci *", "find *", "npm run 'test:*'"]})");
    check_decisions(rules, "allow",
                    {"make test", "cd x && make 'test' 2>&1 | tail", "timeout 60 make test",
                     "bash -c 'make test'", "CI=1 /usr/bin/make test", "git push",
                     "git -C x push a b", "./gradlew check", "ssh ci make clean",
                     "npm run test:unit"});
    check_decisions(rules, "none",
                    {"make test; rm x", "make test install", "make", "make test > log", "make $T",
                     "PATH=. make test", "./make test", "make test $(touch x)", "make -f x test",
                     "make test; echo 'a", "sudo make test", "ssh prod make test", "gradlew check",
                     "git -c core.sshCommand=x push", "find . -exec touch {} +", "ls"});
    BOOST_TEST(name_of(*judge(rules, "make test").risk) == "unknown");
}

BOOST_AUTO_TEST_CASE(allow_covers_the_command_in_a_wrapper_that_it_names) {
    const guard rules =
        guard_with(R"({"allow": ["npx tsc *", "uv run *", "nice timeout 60 make test", "env *"]})");
    check_decisions(rules, "allow",
                    {"npx tsc --noEmit", "uv run pytest -x", "nice timeout 60 make test"});
    check_decisions(rules, "none",
                    {"npx eslint", "tsc", "npx tsc $(touch x)", "uv run a > log", "env make",
                     "uv run a; pytest", "nice timeout 60 make", "env PATH=. npx tsc"});
}

BOOST_AUTO_TEST_CASE(deny_comes_first_and_matches_any_spelling_of_the_command) {
    const guard rules = guard_with(
        R"({"allow": ["git *", "make *"], "ask": ["git commit *", "cat *.pem"],
            "deny": ["git push *", "make deploy", "rm -rf *", "kubectl * --all"]})");
    check_decisions(rules, "deny",
                    {"git push", "git push origin main", "/usr/bin/git push", "/tmp/git push",
                     "git -C x push", "git --unheard-of x push", "g'it' pu\\sh", "git {push,x}",
                     "ls && echo $(git push)", "sudo env A=1 sh -c 'git push'", "ssh a git push",
                     "git commit -m a; git push", "make -C x deploy now", "rm x -f -r", "rm -fr x",
                     "kubectl delete --all pods", "git push; echo 'a"});
    check_decisions(rules, "ask",
                    {"git $verb", "$git push", "git pu*", "eval \"$x\"", "echo push | xargs git",
                     "make test $(", "git commit", "cat a.pem", "git $none push", "rm $flags x"});
    check_decisions(rules, "allow", {"git stash push", "git add push", "make test"});
    check_decisions(rules, "none", {"echo git push", "git log --grep push", "rm x", "cat a.txt"});
    BOOST_TEST(judge(rules, "ls; git push -f").reason ==
               R"(`git push -f` matches the deny pattern "git push *".)");
}

BOOST_AUTO_TEST_CASE(an_operator_adds_programs_and_verbs) {
    const guard rules = guard_with(R"({"programs": {
        "shopctl sc": {"options": {"--env=": "read"}, "verbs": {
            "status list-*": {"risk": "read", "options": {"--repair": "write"}},
            "wipe": {"risk": "destructive", "why": "it empties the shop"}}},
        "kubectl": {"verbs": {"neat": "read"}},
        "k": {"like": "kubectl"},
        "./bin/report": "read",
        "curl": "unknown"}})");
    for (const auto& [command, expected] :
         std::initializer_list<labelled>{{"shopctl --env prod status", "read"},
                                         {"sc list-orders", "read"},
                                         {"shopctl status --rep", "write"},
                                         {"shopctl --env status wipe", "destructive"},
                                         {"shopctl wipe --help", "destructive"},
                                         {"shopctl other", "unknown"},
                                         {"k get pods | kubectl neat", "read"},
                                         {"k delete pod a", "destructive"},
                                         {"./bin/report", "read"},
                                         {"curl localhost", "unknown"}})
        BOOST_TEST(name_of(*judge(rules, command).risk) == expected, command);
    BOOST_TEST(contains(judge(rules, "sc wipe").reason, "it empties the shop"));
}

BOOST_AUTO_TEST_CASE(each_mistake_is_named) {
    const std::string all =
        mistake_in(R"({"allow": ["make test; ls", ""], "deny": ["git 'push", "rm $x", "git push:*"],
        "programs": {"a": "reed", "b": {"verbs": {"c": {"rsik": "read"}}}, "d": {"options": {"e": "read"}},
                     "f": 1, "g": {"like": "h"}}})");
    for (const std::string_view expected :
         {R"(allow pattern "make test; ls": it must be one program)", R"(allow pattern "":)",
          R"(deny pattern "git 'push": it cannot be parsed)", "it cannot expand $x", "not a colon",
          R"(programs.a: "reed" is not one of)", "programs.b.verbs.c.rsik",
          R"(did you mean "risk"?)", "programs.d.options.e: an option is written",
          "programs.f: must be", "programs.g.like"})
        BOOST_TEST(contains(all, expected));
}

BOOST_AUTO_TEST_CASE(placeholders_are_unknown_words) {
    BOOST_TEST(label_of("kubectl logs <pod-name> -n <namespace> --previous") == "read");
    BOOST_TEST(label_of("kubectl -n <namespace> describe pod <pod name>") == "read");
    BOOST_TEST(label_of("kubectl set resources deploy/<name> --limits=memory=<size>Mi") == "write");
    BOOST_TEST(label_of("kubectl get pod <pod> -o yaml > <file>") == "write");
    BOOST_TEST(label_of("kubectl delete pod <pod-name>") == "destructive");
    BOOST_TEST(label_of("kubectl <verb> pod a") == "unknown");
    BOOST_TEST(label_of("kubectl get <kind> -o yaml") == "unknown");
    BOOST_TEST(label_of("kubectl exec <pod> -- <command>") == "unknown");
    BOOST_TEST(label_of("find . <options>") == "unknown");
    BOOST_TEST(label_of("sort <in >out") == "write");
    BOOST_TEST(label_of("sort <in>out") == "write");
}

BOOST_AUTO_TEST_CASE(commands_are_labelled_at_any_depth_unless_the_schema_forbids_it) {
    json::value output = json::parse(R"({"command": 1, "origin": {"command": "ls", "user": "a"},
        "steps": [[{"command": "rm x", "risk": "read"}], {"command": "ls"}]})");
    const json::value schema = json::parse(R"({"$defs": {
        "origin": {"properties": {"command": {}, "user": {}}, "additionalProperties": false},
        "step": {"properties": {"command": {}, "risk": {}}, "additionalProperties": false}}})");
    BOOST_TEST(guard_with("{}").label(output, schema));
    BOOST_TEST(output == json::parse(R"({"command": 1, "origin": {"command": "ls", "user": "a"},
        "steps": [[{"command": "rm x", "risk": "destructive"}], {"command": "ls", "risk": "read"}]})"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace
} // namespace belay::shell_guard
