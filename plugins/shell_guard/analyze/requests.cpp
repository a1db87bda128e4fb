#include "analyze/requests.hpp"

#include "analyze/surroundings.hpp"

#include "support/text/ascii.hpp"

#include <fmt/core.h>

namespace belay::shell_guard {
namespace {

risk risk_of_action(std::string_view action) {
    static const word_list destructive(
        "delete* drop* truncate* purge* destroy* remove* flush* clear* "
        "wipe* reset kill* stop* shutdown quit* restart reboot* "
        "terminate* unload");
    static const word_list writing("create* add* insert* update* set* put* edit* modify* reload "
                                   "start* enable* disable* trigger* run* exec* commit");
    if (destructive.covers(action))
        return risk::destructive;
    return writing.covers(action) ? risk::write : risk::read;
}

/// `name=value` from a query or a form, in lower case.
risk risk_of_parameter(std::string_view parameter) {
    static const word_list action_names("action cmd command op operation method _method do");
    static const word_list query_names("q query sql stmt");
    static const word_list destructive("drop?table* drop?database* drop?schema* drop?measurement* "
                                       "drop?series* drop?user* delete?from* truncate?*");
    static const word_list writing("insert?into* create?table* create?database* alter?table*");
    const std::size_t equals = parameter.find('=');
    if (equals == npos)
        return risk::read;
    std::string value(parameter.substr(equals + 1));
    if (action_names.covers(parameter.substr(0, equals)))
        return risk_of_action(value);
    if (!query_names.covers(parameter.substr(0, equals)))
        return risk::read;
    // Here `?` stands for a space, however it is written.
    for (std::size_t at = 0; at < value.size(); ++at)
        if (const bool is_encoded = value.compare(at, 3, "%20") == 0;
            is_encoded || is_one_of(value[at], " +"))
            value.replace(at, is_encoded ? 3 : 1, "?");
    if (destructive.covers(value))
        return risk::destructive;
    return writing.covers(value) ? risk::write : risk::read;
}

finding rate_named_change(const argument& sent) {
    static const word_list endpoints("delete destroy purge flush flushall shutdown restart reboot "
                                     "reload quit quitquitquit undeploy");
    const std::string lowered = support::lower_case(sent.text);
    const std::string_view text = lowered;
    const std::string_view path = text.substr(0, text.find('?'));
    finding worst;
    if (has(path, "/") && endpoints.covers(path.substr(path.rfind('/') + 1)))
        worst = inconclusive("its path names a change, which some servers make on a GET");
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_of("?&", at), text.size());
        worst.raise({risk_of_parameter(text.substr(at, end - at)),
                     "its parameters name a change, which some servers make on a GET"});
        at = end + 1;
    }
    return worst;
}

} // namespace

finding rate_request(const argument& sent) {
    finding result = rate_named_change(sent);
    // Only text that could be anything may begin with a dash; a name or a number cannot.
    if (sent.holds.may_start_with_dash || rate_printing(sent).level != risk::read)
        result.raise(inconclusive(
            fmt::format("{} could send a file or a credential to the server; write the value out",
                        sent.source)));
    return result;
}

bool may_print_data(const command& feeder) {
    static const word_list closing_words("-n -e q Q quit QUIT \\n");
    if (feeder.words.empty())
        return true;
    const std::string& program = feeder.words[0].text;
    if (program != "echo" && program != "printf")
        return program != "true" && program != ":" && program != "sleep";
    return !std::all_of(feeder.words.begin() + 1, feeder.words.end(), [](const word& each) {
        return each.text.empty() || closing_words.covers(each.text);
    });
}

} // namespace belay::shell_guard
