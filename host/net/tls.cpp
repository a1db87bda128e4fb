#include "net/tls.hpp"

#include "net/http_route.hpp"
#include "net/openssl.hpp"
#include "support/secrets/sha256.hpp"

namespace belay::net {
namespace {

constexpr std::size_t max_contexts = 32; // Each renewed client certificate adds one.

using certificate = std::shared_ptr<X509>;

std::shared_ptr<BIO> reader_of(const std::string& pem) {
    return {openssl().BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
            openssl().BIO_free};
}

/// OpenSSL's default callback would ask for a password on the terminal.
int no_passphrase(char*, int, int, void*) {
    return -1;
}

std::vector<certificate> read_certificates(const std::string& pem) {
    const auto reader = reader_of(pem);
    std::vector<certificate> all;
    while (X509* next = openssl().PEM_read_bio_X509(reader.get(), nullptr, no_passphrase, nullptr))
        all.emplace_back(next, openssl().X509_free);
    openssl().ERR_clear_error();
    return all;
}

result<void> set_trust(SSL_CTX* context, const tls_options& options) {
    if (options.insecure)
        return {};
    openssl().SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
    if (options.ca_pem.empty()) {
        openssl().SSL_CTX_set_default_verify_paths(context);
        return {};
    }
    const auto authorities = read_certificates(options.ca_pem);
    if (authorities.empty())
        return fail("the certificate authority holds no certificate in PEM form");
    X509_STORE* store = openssl().SSL_CTX_get_cert_store(context);
    openssl().X509_STORE_set_flags(
        store,
        X509_V_FLAG_PARTIAL_CHAIN); // A trusted certificate need not be a root.
    for (const certificate& authority : authorities)
        openssl().X509_STORE_add_cert(store, authority.get());
    return {};
}

result<void> set_identity(SSL_CTX* context, const tls_options& options) {
    if (options.certificate_pem.empty() && options.key_pem.empty())
        return {};
    const auto chain = read_certificates(options.certificate_pem);
    if (chain.empty())
        return fail("the client certificate is missing or not in PEM form");
    const std::shared_ptr<EVP_PKEY> key(
        openssl().PEM_read_bio_PrivateKey(reader_of(options.key_pem).get(), nullptr, no_passphrase,
                                          nullptr),
        openssl().EVP_PKEY_free);
    if (!key)
        return fail("the client key is missing, encrypted or not in PEM form");
    if (!openssl().SSL_CTX_use_cert_and_key(context, chain.front().get(), key.get(), nullptr, 1))
        return fail("the client certificate and key cannot be used: {}", take_tls_error());
    for (std::size_t index = 1; index < chain.size(); ++index)
        openssl().SSL_CTX_add1_chain_cert(context, chain[index].get());
    return {};
}

result<std::shared_ptr<SSL_CTX>> make_context(const tls_options& options) {
    const std::shared_ptr<SSL_CTX> context(openssl().SSL_CTX_new(openssl().TLS_client_method()),
                                           openssl().SSL_CTX_free);
    if (!context)
        return fail("TLS cannot be set up: {}", take_tls_error());
    openssl().SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
    openssl().SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
    // Many servers close without close_notify; HTTP's own framing finds a body that was cut short.
    openssl().SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
    if (const auto trusted = set_trust(context.get(), options); !trusted)
        return trusted.error();
    if (const auto identified = set_identity(context.get(), options); !identified)
        return identified.error();
    return context;
}

bool expect_name(SSL* session, const std::string& name) {
    if (!address_bytes(name).empty())
        return openssl().X509_VERIFY_PARAM_set1_ip_asc(openssl().SSL_get0_param(session),
                                                       name.c_str());
    openssl().SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return !name.empty() && openssl().SSL_set_tlsext_host_name(session, name.c_str()) &&
           openssl().X509_VERIFY_PARAM_set1_host(openssl().SSL_get0_param(session), name.data(),
                                                 name.size());
}

} // namespace

std::string tls_fingerprint(const tls_options& options) {
    return support::sha256_hex(fmt::format(
        "{} {} {} {}{}{}", options.insecure, options.ca_pem.size(), options.certificate_pem.size(),
        options.ca_pem, options.certificate_pem, options.key_pem));
}

result<tls_session> tls_contexts::new_session(const tls_options& options, const std::string& host) {
    if (!openssl().is_loaded())
        return fail("HTTPS needs libssl.so.3; install Debian's libssl3");
    const std::string fingerprint = tls_fingerprint(options);
    if (!by_fingerprint_.contains(fingerprint)) {
        auto context = make_context(options);
        if (!context)
            return context.error();
        if (by_fingerprint_.size() == max_contexts)
            by_fingerprint_.clear();
        by_fingerprint_[fingerprint] = std::move(*context);
    }
    const tls_session session(openssl().SSL_new(by_fingerprint_[fingerprint].get()),
                              openssl().SSL_free);
    std::string name = options.server_name.empty() ? host : options.server_name;
    if (name.ends_with('.'))
        name.pop_back();
    if (!session || !expect_name(session.get(), name))
        return fail("the server's name cannot be used for TLS: {}", take_tls_error());
    return session;
}

std::string certificate_problem(const SSL& session) {
    const long code = openssl().SSL_get_verify_result(&session);
    if (code == X509_V_OK || openssl().SSL_get_verify_mode(&session) == SSL_VERIFY_NONE)
        return {};
    const char* fix = "if it comes from a private authority, give that authority's certificate";
    if (code == X509_V_ERR_HOSTNAME_MISMATCH || code == X509_V_ERR_IP_ADDRESS_MISMATCH)
        fix = "use a name that the certificate lists";
    if (code == X509_V_ERR_CERT_HAS_EXPIRED || code == X509_V_ERR_CERT_NOT_YET_VALID)
        fix = "renew it, or check this machine's clock";
    return fmt::format("its TLS certificate is not trusted ({}); {}",
                       openssl().X509_verify_cert_error_string(code), fix);
}

std::string take_tls_error() {
    const unsigned long code = openssl().ERR_peek_error();
    openssl().ERR_clear_error();
    if (ERR_GET_REASON(code) == SSL_R_WRONG_VERSION_NUMBER)
        return "the server does not speak TLS; its URL may need http://";
    const char* reason = code ? openssl().ERR_reason_error_string(code) : nullptr;
    return reason ? reason : "no reason was given";
}

} // namespace belay::net
