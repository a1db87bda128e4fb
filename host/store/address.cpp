#include "store/address.hpp"

#include "store/postgres/libpq.hpp"
#include "support/fs/file.hpp"
#include "support/fs/variable.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <cerrno>
#include <memory>

namespace belay::store {
namespace {

/// The arguments are contiguous in memory from argv[0], and /proc/PID/cmdline shows those bytes.
void erase_from_command_line(std::string_view text) {
    const auto shown = support::read_file("/proc/self/cmdline", SIZE_MAX);
    const std::string_view arguments(program_invocation_name, shown ? shown->size() : 0);
    if (!shown || !shown->starts_with(program_invocation_name))
        return;
    if (const std::size_t at = arguments.find(text); at != arguments.npos)
        std::fill_n(program_invocation_name + at, text.size(), '*');
}

} // namespace

std::map<std::string, std::string> address::secrets() const {
    if (password.empty())
        return {};
    std::map<std::string, std::string> named{{"BELAY_STORE", url}};
    if (password.size() >= 8) // A shorter one would mask ordinary words.
        named.emplace("PGPASSWORD", password);
    return named;
}

result<address> address::parse(std::string_view text) {
    address parsed{std::string(support::trim(text))};
    if (parsed.url.empty() || parsed.url == "files")
        return address();
    if (!parsed.url.starts_with("postgresql://") && !parsed.url.starts_with("postgres://"))
        return fail("--store and BELAY_STORE take `files` or postgresql://USER@HOST/DATABASE");
    if (const result<void> loaded = postgres::load_libpq(); !loaded)
        return loaded.error();

    // libpq's own message would quote the URL.
    const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
        postgres::libpq().conninfoParse(parsed.url.c_str(), nullptr),
        postgres::libpq().conninfoFree);
    std::map<std::string, std::string> parts;
    for (const PQconninfoOption* option = options.get(); option && option->keyword; ++option)
        parts[option->keyword] = option->val ? option->val : "";
    // A bare @ or / in a password makes a part of it the host, port or database, which errors name.
    if (!options || (parts["host"] + parts["port"] + parts["dbname"]).find('@') != text.npos)
        return fail("the store's URL is malformed, or has a parameter that libpq does not know; "
                    "percent-encode special characters in the password, or put it in PGPASSWORD");

    parsed.password = parts["password"];
    if (parsed.password.empty())
        parsed.password = support::variable("PGPASSWORD");
    else
        erase_from_command_line(parsed.url);
    parsed.name = fmt::format("postgresql://{}{}{}/{}", parts["host"],
                              parts["port"].empty() ? "" : ":", parts["port"], parts["dbname"]);
    return parsed;
}

} // namespace belay::store
