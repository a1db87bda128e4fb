// Checks 1 to 3: the file.
#include "conformance/checks.hpp"
#include "conformance/test_instance.hpp"

#include <fmt/format.h>

#include <link.h>

#include <cstring>

namespace belay::conformance {
namespace {

using namespace std::chrono_literals;

/// The sections of a library that has loaded. A read outside the file throws.
class elf_file {
public:
    explicit elf_file(const std::filesystem::path& path) {
        auto read = support::read_file(path, std::size_t{1} << 31);
        if (!read)
            throw check_aborted{rule::of_this_check, read.error().message};
        bytes_ = std::move(*read);
        const auto header = records<ElfW(Ehdr)>(bytes_.substr(0, sizeof(ElfW(Ehdr)))).at(0);
        const auto sections = records<ElfW(Shdr)>(
            std::string_view(bytes_).substr(header.e_shoff, header.e_shnum * sizeof(ElfW(Shdr))));
        for (const auto& section : sections)
            if (section.sh_type != SHT_NOBITS)
                sections_[&bytes_.at(sections.at(header.e_shstrndx).sh_offset + section.sh_name)] =
                    std::string_view(bytes_).substr(section.sh_offset, section.sh_size);
    }

    /// Empty if there is none.
    std::string_view section(std::string_view name) const {
        const auto found = sections_.find(name);
        return found == sections_.end() ? std::string_view() : found->second;
    }

    std::string name_at(std::size_t offset) const {
        const std::string_view rest = section(".dynstr").substr(offset);
        return std::string(rest.substr(0, rest.find('\0')));
    }

    /// Go's runtime exports symbols and starts threads, and an author can stop neither.
    bool is_go() const { return !section(".go.buildinfo").empty(); }

    template <class Record>
    static std::vector<Record> records(std::string_view bytes) {
        std::vector<Record> all(bytes.size() / sizeof(Record));
        bytes.copy(reinterpret_cast<char*>(all.data()), all.size() * sizeof(Record));
        return all;
    }

private:
    std::string bytes_;
    std::map<std::string_view, std::string_view> sections_;
};

std::string first_few(std::vector<std::string> names) {
    constexpr std::size_t most = 5;
    const std::string more =
        names.size() > most ? fmt::format(" and {} more", names.size() - most) : "";
    names.resize(std::min(names.size(), most));
    return fmt::format("{}{}", fmt::join(names, ", "), more);
}

void check_symbols(const elf_file& file, findings& found) {
    const std::set<std::string> allowed{"belay_plugin_entry", "_init", "_fini", "_edata", "_end",
                                        "__bss_start"};
    std::vector<std::string> exported;
    std::vector<std::string> unique;
    for (const auto& symbol : elf_file::records<ElfW(Sym)>(file.section(".dynsym"))) {
        const int binding = ELF64_ST_BIND(symbol.st_info);
        const std::string name = file.name_at(symbol.st_name);
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS && binding != STB_LOCAL &&
            !allowed.contains(name))
            (binding == STB_GNU_UNIQUE ? unique : exported).push_back(name);
    }
    if (!unique.empty())
        found.reject(fail("it has GNU-unique symbols, which every plugin in a process would share: "
                          "{}; build with belay_add_plugin(), which hides them",
                          first_few(unique)));
    if (exported.empty())
        return;
    const failure extra =
        fail("it exports {}; a plugin exports only belay_plugin_entry, so link it "
             "with a version script, as belay_add_plugin() does",
             first_few(exported));
    file.is_go() ? found.warn(extra) : found.reject(extra);
}

void check_needs(const elf_file& file, findings& found) {
    std::vector<std::string> needs;
    for (const auto& entry : elf_file::records<ElfW(Dyn)>(file.section(".dynamic")))
        if (entry.d_tag == DT_NEEDED)
            needs.push_back(file.name_at(entry.d_un.d_val));
    for (const std::string& library : needs)
        if (library.starts_with("libboost_"))
            found.reject(
                fail("it needs {}; link Boost statically, as its shared libraries suit only "
                     "one version",
                     library));

    std::map<std::string, std::string> newest{{"GLIBC_", ""}, {"GLIBCXX_", ""}, {"CXXABI_", ""}};
    for (std::size_t offset = 0; offset < file.section(".dynstr").size(); ++offset) {
        const std::string name = file.name_at(offset);
        offset += name.size();
        const std::size_t number = name.find_first_of("0123456789");
        const auto family = newest.find(name.substr(0, number));
        if (family != newest.end() && ::strverscmp(name.c_str(), family->second.c_str()) > 0)
            family->second = name;
    }
    for (const auto& [family, version] : newest)
        if (!version.empty())
            needs.push_back(version);
    if (!needs.empty())
        found.note(fmt::format("it needs {}", fmt::join(needs, ", ")));
}

} // namespace

std::ptrdiff_t count_entries(const std::filesystem::path& folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
}

void check_loading(fixture& env) {
    env.entry_point();
}

void check_exports(fixture& env) {
    env.entry_point();
    const elf_file file(env.options.library);
    if (file.section(".dynsym").empty())
        return env.found->skip("the file has no section headers");
    check_symbols(file, *env.found);
    check_needs(file, *env.found);
}

void check_describing(fixture& env) {
    const auto threads_at_start = count_entries("/proc/self/task");
    env.entry_point();
    const auto threads_once_loaded = count_entries("/proc/self/task");
    const auto began = clock::now();
    env.library();
    const clock::duration taken = clock::now() - began;

    if (taken > 100ms)
        env.found->warn(fail("it took {:.2f} s to describe itself; every start of Belay waits for "
                             "that, so it should take under 0.1 s",
                             seconds_in(taken)));
    if (elf_file(env.options.library).is_go())
        env.found->warn(fail(
            R"(Go's runtime keeps threads and handles signals; give the plugin "isolation": "process")"));
    else if (count_entries("/proc/self/task") > threads_once_loaded)
        env.found->reject(fail("it started a thread while describing itself; threads belong to an "
                               "instance, from `create` to `destroy`"));
    else if (threads_once_loaded > threads_at_start)
        env.found->warn(fail(
            R"(it starts a thread as it loads; if its runtime does that, give the plugin "isolation": "process")"));
}

} // namespace belay::conformance
