#include "cluster/kubeconfig.hpp"

#include "cluster/documents.hpp"
#include "cluster/object.hpp"
#include "support/fs/file.hpp"
#include "support/fs/paths.hpp"
#include "support/text/base64.hpp"
#include "support/text/text.hpp"

#include <boost/beast/core/detail/base64.hpp>
#include <fmt/format.h>

#include <cstdlib>
#include <sstream>

namespace belay::kubernetes {
namespace {

namespace fs = std::filesystem;
namespace base64 = boost::beast::detail::base64;

constexpr std::size_t max_kubeconfig_bytes = std::size_t{16} << 20;

/// A cluster, user or context, and the file that its relative paths start from.
struct kubeconfig_entry {
    json::value fields;
    fs::path file;

    std::string text(std::string_view key) const { return plain_text(value_at(fields, key)); }
    fs::path path(std::string_view key) const { return file.parent_path() / text(key); }
};

struct merged_config {
    std::string current_context;
    std::map<std::string, std::map<std::string, kubeconfig_entry>>
        entries; // By section, then by name.

    /// The first file that defines a name wins.
    result<void> add(const fs::path& file) {
        const auto documents = read_documents(file, max_kubeconfig_bytes);
        if (!documents)
            return documents.error();
        for (const json::value& document : *documents) {
            if (!document.is_object() && !document.is_null())
                return fail("{} is not a kubeconfig", file.native());
            if (current_context.empty())
                current_context = plain_text(value_at(document, "current-context"));
            for (const std::string section : {"cluster", "user", "context"})
                for (const json::value& item : list_at(document, section + 's'))
                    entries[section].emplace(
                        plain_text(value_at(item, "name")),
                        kubeconfig_entry{value_at(item, section), fs::absolute(file)});
        }
        return {};
    }

    result<kubeconfig_entry> find(const std::string& section, const std::string& name) {
        std::vector<std::string> names;
        for (const auto& [known, found] : entries[section]) {
            if (known == name)
                return found;
            names.push_back(known);
        }
        const std::string choices = support::shorten(fmt::to_string(fmt::join(names, ", ")), 300);
        if (names.empty())
            return fail("the kubeconfig has no {}s", section);
        if (name.empty() && section == "context")
            return fail(
                "the kubeconfig has no current-context; set kubernetes.context to one of: {}",
                choices);
        return fail("the kubeconfig has no {} \"{}\"; it has: {}", section, name, choices);
    }
};

/// PEM text from the file at `key`, or from the base64 at `key`-data.
result<void> read_pem(const kubeconfig_entry& from, const std::string& key, std::string& pem) {
    std::string data = from.text(key + "-data");
    if (!from.text(key).empty()) {
        if (!data.empty())
            return fail("{0}: give {1} or {1}-data, not both", from.file.native(), key);
        auto bytes = support::read_file(from.path(key), max_kubeconfig_bytes);
        if (!bytes)
            return fail("{} of {}: {}", key, from.file.native(), bytes.error().message);
        pem = std::move(*bytes);
    } else if (!data.empty()) {
        std::erase_if(data, [](char letter) { return is_one_of(letter, {' ', '\r', '\n'}); });
        pem.resize(data.size());
        pem.resize(base64::decode(pem.data(), data.data(), data.size()).first);
        if (!mentions(pem, {"-----BEGIN "}))
            return fail("{}: {}-data is not base64 of PEM text", from.file.native(), key);
    }
    return {};
}

result<void> use_cluster(const kubeconfig_entry& cluster, access& found) {
    http_request& request = found.request;
    request.url = cluster.text("server");
    if (request.url.empty())
        return fail("{}: the cluster has no server", cluster.file.native());
    if (!mentions(request.url, {"://"}))
        request.url.insert(0, "https://");
    while (request.url.ends_with('/'))
        request.url.pop_back();
    request.proxy = cluster.text("proxy-url");
    request.tls.server_name = cluster.text("tls-server-name");
    request.tls.insecure = true_at(cluster.fields, "insecure-skip-tls-verify");
    if (auto read = read_pem(cluster, "certificate-authority", request.tls.ca_pem); !read)
        return read;
    if (request.tls.insecure && !request.tls.ca_pem.empty())
        return fail("{}: give a certificate authority or insecure-skip-tls-verify, not both",
                    cluster.file.native());

    const json::value& extension = item_with(list_at(cluster.fields, "extensions"), "name",
                                             "client.authentication.k8s.io/exec");
    found.exec_cluster = {{"server", request.url},
                          {"tls-server-name", request.tls.server_name},
                          {"insecure-skip-tls-verify", request.tls.insecure},
                          {"certificate-authority-data", support::to_base64(request.tls.ca_pem)},
                          {"proxy-url", request.proxy},
                          {"config", value_at(extension, "extension")}};
    return {};
}

/// Ignoring these fields would read with more rights than the kubeconfig means to give.
result<void> use_impersonation(const kubeconfig_entry& user, http_request& request) {
    const json::array& groups = list_at(user.fields, "as-groups");
    if (groups.size() > 1 || !map_at(user.fields, "as-user-extra").empty())
        return fail(
            "{}: impersonation with several as-groups or with as-user-extra is not supported",
            user.file.native());
    if (!user.text("as").empty())
        request.headers["Impersonate-User"] = user.text("as");
    if (!user.text("as-uid").empty())
        request.headers["Impersonate-Uid"] = user.text("as-uid");
    if (!groups.empty())
        request.headers["Impersonate-Group"] = plain_text(groups.front());
    return {};
}

result<void> use_identity(const kubeconfig_entry& user, access& found) {
    tls_options& tls = found.request.tls;
    if (auto read = read_pem(user, "client-certificate", tls.certificate_pem); !read)
        return read;
    if (auto read = read_pem(user, "client-key", tls.key_pem); !read)
        return read;
    if (tls.certificate_pem.empty() != tls.key_pem.empty())
        return fail("{}: client-certificate and client-key go together", user.file.native());

    if (!user.text("tokenFile").empty()) {
        found.token_file = user.path("tokenFile");
    } else if (!user.text("token").empty()) {
        found.token = support::trim(user.text("token"));
    } else if (!user.text("username").empty()) {
        found.request.headers["Authorization"] =
            "Basic " + support::to_base64(user.text("username") + ':' + user.text("password"));
    } else if (!user.text("auth-provider.name").empty()) {
        found.token = user.text("auth-provider.config.id-token");
        if (found.token.empty())
            return fail("{}: the auth-provider \"{}\" is not supported; use its exec plugin",
                        user.file.native(), user.text("auth-provider.name"));
    } else if (tls.key_pem.empty() && value_at(user.fields, "exec").is_object()) {
        found.exec = value_at(user.fields, "exec");
        if (mentions(user.text("exec.command"), {"/"}))
            found.exec.get_object()["command"] = user.path("exec.command").native();
    }
    return {};
}

result<access> access_from(merged_config& config, const std::string& chosen) {
    const auto context = config.find("context", chosen.empty() ? config.current_context : chosen);
    if (!context)
        return context.error();
    const auto cluster = config.find("cluster", context->text("cluster"));
    if (!cluster)
        return cluster.error();

    access found;
    if (!context->text("namespace").empty())
        found.default_namespace = context->text("namespace");
    if (const auto used = use_cluster(*cluster, found); !used)
        return used.error();
    if (context->text("user").empty())
        return found;

    const auto user = config.find("user", context->text("user"));
    if (!user)
        return user.error();
    if (const auto used = use_impersonation(*user, found.request); !used)
        return used.error();
    // Credentials never travel in the clear. `kubectl proxy` needs none.
    if (found.request.url.starts_with("https://"))
        if (const auto used = use_identity(*user, found); !used)
            return used.error();
    return found;
}

result<access> access_from_pod(const kubeconfig_search& search) {
    auto authority = support::read_file(search.service_account / "ca.crt", max_kubeconfig_bytes);
    if (!authority)
        return fail("there is no kubeconfig, and no service account: {}",
                    authority.error().message);
    access found{.token_file = search.service_account / "token"};
    const std::string& host = search.service_host;
    found.request.url = fmt::format(
        "https://{}:{}", mentions(host, {":"}) ? '[' + host + ']' : host, search.service_port);
    found.request.tls.ca_pem = std::move(*authority);
    if (const auto ns = support::read_file(search.service_account / "namespace", 1024))
        found.default_namespace = support::trim(*ns);
    return found;
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

} // namespace

kubeconfig_search kubeconfig_search::from_environment(fs::path file, std::string context) {
    kubeconfig_search search{.file = std::move(file),
                             .context = std::move(context),
                             .service_host = variable("KUBERNETES_SERVICE_HOST"),
                             .service_port = variable("KUBERNETES_SERVICE_PORT"),
                             .service_account = "/var/run/secrets/kubernetes.io/serviceaccount"};
    std::istringstream paths(variable("KUBECONFIG"));
    for (std::string path; std::getline(paths, path, ':');)
        if (!path.empty())
            search.merged.emplace_back(path);
    if (search.merged.empty() && !support::home_folder().empty())
        search.merged.push_back(support::home_folder() / ".kube/config");
    return search;
}

result<access> find_access(const kubeconfig_search& search) {
    std::vector<fs::path> files{search.file};
    if (search.file.empty()) {
        files = search.merged;
        std::erase_if(files, [](const fs::path& file) {
            std::error_code ignored;
            return fs::status(file, ignored).type() == fs::file_type::not_found;
        });
    }
    if (files.empty() && !search.service_host.empty() && search.context.empty())
        return access_from_pod(search);
    if (files.empty())
        return fail("there is no kubeconfig at {}. Set KUBECONFIG, or kubernetes.kubeconfig or "
                    "kubernetes.snapshot with --set",
                    search.merged.empty() ? "~/.kube/config" : search.merged.front().native());

    merged_config config;
    for (const fs::path& file : files)
        if (const auto added = config.add(file); !added)
            return added.error();
    return access_from(config, search.context);
}

} // namespace belay::kubernetes
