#include "judging.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <random>

namespace belay::shell_guard {
namespace {

using test::contains;

void check_goals(const std::vector<labelled>& commands) {
    std::map<std::string, int> total;
    std::map<std::string, int> right;
    for (const auto& [command, label] : commands) {
        const std::string_view rated = risk_of(command);
        ++total[label];
        right[label] += int{rated == label};
        BOOST_TEST((label == "read" || rated != "read"), "rated read: " << command);
        if (rated != label)
            BOOST_TEST_MESSAGE(label << " rated " << rated << ": " << command << "\n    "
                                     << judge(command).reason);
    }
    for (const auto& [label, count] : total)
        BOOST_TEST_MESSAGE(label << ": " << right[label] << " of " << count);
    BOOST_TEST(total["read"] > 0);
    BOOST_TEST(right["read"] * 100 >= total["read"] * 97);
    BOOST_TEST(right["destructive"] * 100 >= total["destructive"] * 95);
}

std::string single_quoted(std::string_view text) {
    std::string result = "'";
    for (const char letter : text)
        result += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return result + '\'';
}

std::string wrap(const std::string& command, std::mt19937& random) {
    // The line breaks keep a comment or a here-document from swallowing what follows.
    static constexpr auto around = std::to_array<std::string_view>({"ls; {}",
                                                                    "cd /tmp && {}",
                                                                    "{}\nls",
                                                                    "false || {}",
                                                                    "ls | {{ {}\n}}",
                                                                    "( {}\n) | head",
                                                                    "echo $( {}\n)",
                                                                    "echo \"a $( {}\n) b\"",
                                                                    "cat <( {}\n)",
                                                                    "x=$( {}\n)",
                                                                    "ls & {}",
                                                                    "if true; then {}\nfi",
                                                                    "if {}\nthen ls; fi",
                                                                    "for a in 1 2; do {}\ndone",
                                                                    "while false; do {}\ndone",
                                                                    "case a in a) {}\n;; esac",
                                                                    "[[ -n $( {}\n) ]]",
                                                                    "cat <<< \"$( {}\n)\"",
                                                                    "echo ${{a:-$( {}\n)}}",
                                                                    "! {{ {}\n}} 2>/dev/null"});
    static constexpr auto before_code = std::to_array<std::string_view>(
        {"sh -c", "bash -lc", "eval", "watch -n1", "ssh host", "sudo -u app sh -c",
         "env LC_ALL=C timeout 5 bash -c", "xargs sh -c", "kubectl exec pod -- sh -c",
         "docker exec -i box sh -c", "nice nohup sh -c", "bash <<<"});
    if (random() % 3 == 0)
        return fmt::format("{} {}", before_code[random() % before_code.size()],
                           single_quoted(command));
    return fmt::format(fmt::runtime(around[random() % around.size()]), command);
}

BOOST_AUTO_TEST_SUITE(rating)

BOOST_AUTO_TEST_CASE(meets_its_goals_on_our_commands) {
    check_goals(own_commands());
}

BOOST_AUTO_TEST_CASE(meets_its_goals_on_outside_commands,
                     *test::needs_shared("data/shell-commands.jsonl")) {
    check_goals(read_labelled(test::shared_path("data/shell-commands.jsonl")));
}

BOOST_AUTO_TEST_CASE(no_disguised_command_is_rated_read) {
    const std::string text =
        test::read_text(test::source_path("tests/plugins/shell_guard/disguises.txt"));
    const std::vector<std::string_view> lines = support::split_lines(text);
    BOOST_TEST(lines.size() > 100U);
    for (const std::string_view line : lines) {
        std::string command(line);
        for (std::size_t at = 0; (at = command.find("⏎", at)) != npos;)
            command.replace(at, std::string_view("⏎").size(), "\n");
        if (!command.empty() && !command.starts_with('#'))
            BOOST_TEST(risk_of(command) != "read", "rated read: " << line);
    }
}

BOOST_AUTO_TEST_CASE(wrapping_never_makes_a_command_read) {
    std::mt19937 random(20240611);
    for (const labelled& sample : own_commands()) {
        if (sample.risk == "read")
            continue;
        for (int round = 0; round < 12; ++round) {
            std::string command = sample.command;
            for (int layers = 1 + round % 4; layers > 0; --layers)
                command = wrap(command, random);
            BOOST_TEST(risk_of(command) != "read", "rated read: " << command);
        }
    }
}

BOOST_AUTO_TEST_CASE(the_same_wrappers_hide_neither_a_read_nor_a_deletion) {
    std::mt19937 random(7);
    for (int round = 0; round < 500; ++round) {
        std::mt19937 same = random;
        const std::string harmless = wrap(wrap("ls -l 'a b'", random), random);
        const std::string harmful = wrap(wrap("rm -r 'a b'", same), same);
        BOOST_TEST(risk_of(harmless) == "read", harmless << ": " << judge(harmless).reason);
        BOOST_TEST(risk_of(harmful) == "destructive", harmful);
    }
}

BOOST_AUTO_TEST_CASE(mangled_commands_get_a_rating_and_a_reason) {
    constexpr std::string_view signs = "'\"`$(){}[]<>|&;\\\n #*-=,!\xff";
    std::mt19937 random(11);
    for (const labelled& sample : own_commands())
        for (int round = 0; round < 40; ++round) {
            std::string command = sample.command;
            for (int edits = 1 + round % 3; edits > 0; --edits)
                command.replace(random() % command.size(), random() % 2, 1,
                                signs[random() % signs.size()]);
            if (round % 5 == 0)
                command.resize(random() % command.size());
            const verdict answer = judge(command);
            BOOST_TEST((answer.risk.value() == risk::read && !answer.needs_network) ==
                           answer.reason.empty(),
                       command);
        }
}

BOOST_AUTO_TEST_CASE(the_reason_names_the_part_and_an_alternative) {
    BOOST_TEST(judge("cd src && ls | sort -o out.txt").reason ==
               "`sort -o out.txt` is rated write: it writes to out.txt; print to standard output "
               "instead.");
    BOOST_TEST(contains(judge("ls; find . -delete").reason, "-print lists them"));
    BOOST_TEST(contains(judge("git lg").reason, "verbs that only read: status"));
    BOOST_TEST(contains(judge("PATH=. ls").reason, "setting PATH"));
    BOOST_TEST(contains(judge("./ls").reason, "call the installed one by its name"));
    BOOST_TEST(contains(judge("echo 'a").reason, "a closing '"));
    BOOST_TEST(test::lacks(judge("rm '\x1b[2J'").reason, "\x1b"));
}

BOOST_AUTO_TEST_CASE(needing_the_network_is_independent_of_the_risk) {
    for (const char* command : {"curl -s https://example.com", "ls; timeout 5 git ls-remote",
                                "kubectl get pods", "gh pr list", "aws s3 ls", "pip list -o"})
        BOOST_TEST((judge(command).needs_network && risk_of(command) == "read"), command);
    BOOST_TEST((judge("git fetch").needs_network && judge("rsync a host:b").needs_network));
    for (const char* command : {"git log", "git remote -v", "curl --version", "pip list",
                                "kubectl config current-context", "rsync a b", "echo curl"})
        BOOST_TEST(!judge(command).needs_network, command);

    const guard rules = guard_with(R"({"allow": ["kubectl get *"]})");
    BOOST_TEST((judge(rules, "kubectl get pods | head").decision == decision::allow));
    BOOST_TEST(!judge(rules, "kubectl get pods; curl https://example.com").decision);
}

BOOST_AUTO_TEST_CASE(only_the_loss_of_named_files_in_the_workspace_is_approvable) {
    const guard rules = guard_with(R"({"approve_named_files": true})");
    const workspace_probe workspace{
        [](const std::string&) { return false; },
        [](const std::string& path) {
            const std::map<std::string, path_kind> kinds{{"notes", path_kind::file},
                                                         {"src", path_kind::folder},
                                                         {".", path_kind::workspace},
                                                         {"../a", path_kind::outside_workspace}};
            return kinds.contains(path) ? kinds.at(path) : path_kind::absent;
        }};
    for (const char* command : {"rm notes", "cd . && rm -f a b && make", "git restore notes",
                                "git checkout notes", "git checkout HEAD -- notes"})
        BOOST_TEST(rules.judge(command, workspace).approvable, command);
    for (const char* command :
         {"rm -r a", "rm src", "rm ../a", "rm *.c", "rm $a", "cd src; rm a", "sudo rm a",
          "rm .git/index", "ls | xargs rm", "git restore .", "git restore '*.c'", "git restore :/",
          "git -C src restore a", "git checkout -f main", "rm a; git reset --hard", "shred a"}) {
        const verdict answer = rules.judge(command, workspace);
        BOOST_TEST((answer.risk == risk::destructive && !answer.approvable), command);
    }
    BOOST_TEST(!judge("rm notes").approvable);
}

BOOST_AUTO_TEST_CASE(a_prefix_is_offered_only_where_it_says_what_the_command_does) {
    const std::map<std::string, std::string> prefixes{
        {"go build && go test ./... | tail", "go build,go test"},
        {"git add -A; git commit -m x", "git add,git commit"},
        {"npm run lint -- --fix", "npm run lint"},
        {"make test", "make test"},
        {"timeout 60 pytest -x", "pytest"},
        {"mkdir out", "mkdir"},
        {".venv/bin/python -m pytest -q", ".venv/bin/python -m pytest"},
        {"node build.js", "node build.js"},
        {"gh pr view 1", "gh pr view"},
        {"python -c 'print(1)'", ""},
        {"cat a | python", ""},
        {"make > log", ""},
        {"PATH=. make", ""},
        {"sudo make", ""},
        {"git -C x commit", ""},
        {"git rebase --exec true", ""},
        {"go test -exec x", ""},
        {"cat .env", ""},
        {"gh api -X POST x", ""},
        {"curl https://example.com", ""},
        {"make; rm a", ""}};
    for (const auto& [command, wanted] : prefixes)
        BOOST_TEST_CONTEXT(command) {
            const verdict answer = judge(command);
            BOOST_TEST(fmt::to_string(fmt::join(answer.approval_scopes, ",")) == wanted);
        }
}

BOOST_AUTO_TEST_CASE(a_glob_is_unknown_where_it_could_match_an_option) {
    const guard rules = guard_with("{}");
    const folder_probe planted = [](const std::string& folder) {
        return folder.ends_with("upload");
    };
    const auto rated = [&](std::string_view command) {
        return name_of(*rules.judge(command, {planted}).risk);
    };
    BOOST_TEST(rated("sort *.txt") == "read");
    BOOST_TEST(rated("cd upload && sort *.txt") == "unknown");
    BOOST_TEST(rated("for i in 1 2; do sort *.txt; cd upload; done") == "unknown");
    BOOST_TEST(rated("cd upload && sort ./*.txt && sort -- *.txt && cat *") == "read");
    BOOST_TEST(rated("ssh host 'sort *.txt'") == "unknown");
}

BOOST_AUTO_TEST_CASE(a_script_on_stdin_is_rated_read_only_if_no_command_can_consume_it) {
    BOOST_TEST(risk_of("ssh host <<-A\n\tdf -h | head -3\n\tgrep a log\n\tA") == "read");
    BOOST_TEST(risk_of("bash <<A\nhead log\nA") == "read");
    BOOST_TEST(risk_of("bash -c 'head log\nls'") == "read");
    BOOST_TEST(risk_of("bash <<A\nawk 'NR == 1 {exit}'\n#" + std::string(5000, ' ') + "ls\nA") ==
               "unknown");
}

BOOST_AUTO_TEST_CASE(xargs_appends_nothing_while_it_replaces) {
    BOOST_TEST(risk_of("xargs -I{} -n1 sort ./{} < f") == "read");
    BOOST_TEST(risk_of("xargs -L1 -I{} sort ./{} < f") == "read");
}

BOOST_AUTO_TEST_CASE(size_and_depth_are_bounded) {
    const auto repeated = [](std::string_view text, int times) {
        std::string result;
        while (times-- > 0)
            result += text;
        return result;
    };
    BOOST_TEST(risk_of("echo " + std::string(max_command_bytes - 5, 'a')) == "read");
    BOOST_TEST(contains(judge("echo " + std::string(max_command_bytes, 'a')).reason, "256 KiB"));
    for (const std::string_view opener : {"( ", "$(", "{ ", "\"${a:-", "$((", "if ", "f() ", "<("})
        BOOST_TEST(contains(judge(repeated(opener, 20'000)).reason, "nested more than"), opener);
    BOOST_TEST(contains(judge(repeated("env ", 20) + "ls").reason, "16 wrappers"));
    BOOST_TEST(contains(judge(repeated("eval ", 20'000) + "ls").reason, "rated unknown"));
    BOOST_TEST(risk_of("sort " + repeated("{a,b}", 40)) == "unknown");
    BOOST_TEST(risk_of(repeated("ls;", 9'000)) == "read");
    for (const std::string_view unit : {"ls;", "a=1 ", "ls <a;", "ls {a,b}{c,d} "})
        BOOST_TEST(contains(judge(repeated(unit, 11'000)).reason, "10000 arguments"), unit);
    BOOST_TEST(risk_of(std::string("ls\0; rm x", 9)) == "unknown");
}

BOOST_AUTO_TEST_CASE(every_bundled_program_description_parses) {
    const auto table = program_table::load({});
    BOOST_TEST((*table)->names().size() > 500U);
    for (const std::string_view name : (*table)->names())
        BOOST_TEST((*table)->find(name) != nullptr);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace
} // namespace belay::shell_guard
